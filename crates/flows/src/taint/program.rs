//! The classes of an app: who extends whom, and which method a call reaches.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::code::{Access, Class, Method};

pub(super) type ClassId = u32;
/// A method's place among those of all classes, in their order.
pub type MethodId = u32;

pub(super) const OBJECT: &str = "java.lang.Object";
/// Real hierarchies are a fifth of this; the limit only keeps a made-up one from taking quadratic time.
const MAX_ANCESTORS: usize = 256;

pub(super) struct Program<'a> {
    pub classes: &'a [Class],
    pub methods: Vec<(ClassId, &'a Method)>,
    by_name: FxHashMap<&'a str, ClassId>,
    /// False for a library that counts as platform: its hierarchy is known, and its code is not read.
    is_own: Vec<bool>,
    declared: FxHashMap<(ClassId, &'a str, &'a str), MethodId>,
    /// Each class itself, its superclasses, and then their interfaces.
    ancestors: Vec<Vec<&'a str>>,
    /// The names and descriptors that own code could answer a virtual call with.
    overridable: FxHashSet<(&'a str, &'a str)>,
}

impl<'a> Program<'a> {
    /// Classes whose names start with one of `libraries` count as platform.
    pub fn new(classes: &'a [Class], libraries: &[&str]) -> Self {
        let by_name: FxHashMap<&str, ClassId> = classes.iter().zip(0..).map(|(class, id)| (&*class.name, id)).collect();
        let is_own: Vec<bool> =
            classes.iter().map(|it| !libraries.iter().any(|start| it.name.starts_with(start))).collect();
        let methods: Vec<_> =
            classes.iter().zip(0..).flat_map(|(class, id)| class.methods.iter().map(move |it| (id, it))).collect();
        let declared =
            methods.iter().zip(0..).map(|((class, it), id)| ((*class, &*it.name, &*it.descriptor), id)).collect();
        let own = methods
            .iter()
            .filter(|(class, it)| is_own[*class as usize] && is_virtual(it) && !it.instructions.is_empty());
        let overridable = own.map(|(_, it)| (&*it.name, &*it.descriptor)).collect();
        let find = |name: &str| by_name.get(name).map(|id| &classes[*id as usize]);
        let ancestors = |class: &'a Class| {
            let chain = std::iter::successors(Some(&*class.name), |name| find(name)?.superclass.as_deref());
            let (mut all, mut done): (Vec<&str>, _) = (chain.take(MAX_ANCESTORS).collect(), 0);
            while done < all.len() && all.len() < MAX_ANCESTORS {
                for interface in find(all[done]).into_iter().flat_map(|it| &it.interfaces).take(MAX_ANCESTORS) {
                    all.extend((!all.contains(&&**interface)).then_some(&**interface));
                }
                done += 1;
            }
            all
        };
        let ancestors = classes.iter().map(ancestors).collect();
        Program { classes, methods, by_name, is_own, declared, ancestors, overridable }
    }

    pub fn own_class(&self, name: &str) -> Option<ClassId> {
        self.by_name.get(name).copied().filter(|class| self.is_own(*class))
    }

    pub fn is_own(&self, class: ClassId) -> bool {
        self.is_own[class as usize]
    }

    pub fn ancestors(&self, class: ClassId) -> &[&'a str] {
        &self.ancestors[class as usize]
    }

    /// The class itself if it is the platform's, and those of its ancestors that are.
    pub fn platform_ancestors(&self, name: &'a str) -> Vec<&'a str> {
        let all = self.by_name.get(name).map_or(std::slice::from_ref(&name), |class| self.ancestors(*class));
        all.iter().copied().filter(|ancestor| self.own_class(ancestor).is_none()).collect()
    }

    /// The classes from this one up that the app has, its libraries included.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        self.ancestors(class).iter().filter_map(|name| self.by_name.get(name).copied())
    }

    pub fn declared(&self, class: ClassId, name: &'a str, descriptor: &'a str) -> Option<MethodId> {
        self.declared.get(&(class, name, descriptor)).copied()
    }

    /// The own method that a reference means, with or without a body. `None` if it means the platform's.
    pub fn resolve(&self, class: &str, name: &'a str, descriptor: &'a str) -> Option<MethodId> {
        let found = self.lineage(self.own_class(class)?).find_map(|it| self.declared(it, name, descriptor));
        found.filter(|method| self.is_own(self.methods[*method as usize].0))
    }

    /// The own body that a virtual call on an object of this class runs.
    pub fn dispatch(&self, class: ClassId, name: &'a str, descriptor: &'a str) -> Option<MethodId> {
        let mut found = self.lineage(class).filter_map(|it| self.declared(it, name, descriptor));
        let found = found.find(|id| is_virtual(self.method(*id)) && !self.method(*id).access.has(Access::ABSTRACT));
        found.filter(|method| self.is_own(self.methods[*method as usize].0))
    }

    pub fn is_overridden(&self, name: &'a str, descriptor: &'a str) -> bool {
        self.overridable.contains(&(name, descriptor))
    }

    /// The own class that declares a field, which a reference may name by a subclass.
    pub fn field_owner(&self, class: &str, name: &str, descriptor: &str) -> Option<ClassId> {
        let declares = |it: &ClassId| {
            self.classes[*it as usize]
                .fields
                .iter()
                .any(|field| &*field.name == name && &*field.descriptor == descriptor)
        };
        self.lineage(self.own_class(class)?).find(declares).filter(|owner| self.is_own(*owner))
    }

    /// The static initialisers that using a class runs.
    pub fn initialisers(&self, class: ClassId) -> impl Iterator<Item = MethodId> {
        self.lineage(class).filter(|it| self.is_own(*it)).filter_map(|it| self.declared(it, "<clinit>", "()V"))
    }

    pub fn method(&self, id: MethodId) -> &'a Method {
        self.methods[id as usize].1
    }

    pub fn class_of(&self, method: MethodId) -> &'a Class {
        &self.classes[self.methods[method as usize].0 as usize]
    }
}

pub(super) fn is_virtual(method: &Method) -> bool {
    !method.access.has(Access::STATIC | Access::PRIVATE) && !method.name.starts_with('<')
}
