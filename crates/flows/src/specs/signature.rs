//! JVM descriptors, and the ways in which models spell types.

/// A JVM method descriptor in the words of Java: `int`, `java.util.Map$Entry[]`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Signature {
    pub parameters: Vec<String>,
    pub result: String,
}

pub(super) const PRIMITIVES: [(char, &str); 8] = [
    ('B', "byte"),
    ('C', "char"),
    ('D', "double"),
    ('F', "float"),
    ('I', "int"),
    ('J', "long"),
    ('S', "short"),
    ('Z', "boolean"),
];

impl Signature {
    /// `None` if the descriptor is not the JVM's.
    pub fn parse(descriptor: &str) -> Option<Signature> {
        let mut rest = descriptor.strip_prefix('(')?;
        let mut parameters = Vec::new();
        while !rest.starts_with(')') {
            parameters.push(take_type(&mut rest)?);
        }
        rest = &rest[1..];
        let result = if rest == "V" { "void".to_owned() } else { take_type(&mut rest).filter(|_| rest.is_empty())? };
        Some(Signature { parameters, result })
    }

    /// The classes that it mentions.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        let elements = self.parameters.iter().chain([&self.result]).map(|name| element(name).0);
        elements.filter(|name| !is_primitive(name) && *name != "void")
    }
}

/// `(int, Map$Entry[])`, for people. A descriptor that is not the JVM's stays as it is.
pub fn short_parameters(descriptor: &str) -> String {
    let Some(signature) = Signature::parse(descriptor) else { return descriptor.to_owned() };
    let names: Vec<&str> = signature.parameters.iter().filter_map(|name| name.rsplit('.').next()).collect();
    format!("({})", names.join(", "))
}

fn take_type(rest: &mut &str) -> Option<String> {
    let element = rest.trim_start_matches('[');
    let dimensions = rest.len() - element.len();
    let (name, after) = match element.strip_prefix('L') {
        Some(class) => class.split_once(';').map(|(name, after)| (name.replace('/', "."), after))?,
        None => PRIMITIVES.iter().find_map(|(code, name)| Some(((*name).to_owned(), element.strip_prefix(*code)?)))?,
    };
    *rest = after;
    Some(name + &"[]".repeat(dimensions))
}

pub(super) fn is_primitive(name: &str) -> bool {
    PRIMITIVES.iter().any(|(_, primitive)| *primitive == name)
}

/// A type without its brackets, and how many pairs of them it had.
pub(super) fn element(name: &str) -> (&str, usize) {
    let element = name.trim_end_matches("[]");
    (element, (name.len() - element.len()) / 2)
}

/// Package and class. The unnamed package is empty.
pub(super) fn split_package(class: &str) -> (&str, &str) {
    class.rsplit_once('.').unwrap_or(("", class))
}

/// Whether a name is free of everything that is syntax in a signature or a path.
pub(super) fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$' | '-'))
}

pub(super) fn is_plain_class(class: &str) -> bool {
    class.split('.').all(is_plain)
}

/// The types of a list as people write it: `java.util.List<T> items, int... rest` gives `java.util.List` and `int[]`.
pub(super) fn parameter_list(text: &str) -> Vec<String> {
    let mut depth = 0_usize;
    let mut erased = String::new();
    for c in text.chars() {
        match c {
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            _ if depth == 0 => erased.push(c),
            _ => {}
        }
    }
    let parameter = |text: &str| {
        let dimensions = text.matches('[').count() + usize::from(text.contains("..."));
        let name = text.split("...").next()?.split([' ', '[']).find(|word| !matches!(*word, "" | "final"))?;
        Some(name.to_owned() + &"[]".repeat(dimensions))
    };
    erased.split(',').filter_map(parameter).collect()
}

/// How far the types in a model are from real ones: 0 if they are spelled out, `None` if they cannot be meant.
pub(super) fn distance(spelled: &[String], real: &[String]) -> Option<usize> {
    (spelled.len() == real.len()).then_some(())?;
    spelled.iter().zip(real).map(|(spelled, real)| type_distance(spelled, real)).sum()
}

fn type_distance(spelled: &str, real: &str) -> Option<usize> {
    let ((spelled, spelled_dimensions), (real, real_dimensions)) = (element(spelled), element(real));
    (spelled_dimensions == real_dimensions).then_some(())?;
    // Source code puts a dot before a nested class.
    let (spelled, real) = (spelled.replace('$', "."), real.replace('$', "."));
    if spelled == real {
        Some(0)
    } else if real.strip_suffix(&spelled).is_some_and(|start| start.ends_with('.')) {
        Some(1)
    } else if matches!(spelled.as_bytes(), [b'A'..=b'Z'] | [b'A'..=b'Z', b'0'..=b'9']) && !is_primitive(&real) {
        // A type variable, whose bound is unknown and mostly absent.
        Some(if real == "java.lang.Object" { 2 } else { 3 })
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn descriptors_become_java_types() {
        let signature = Signature::parse("(I[[JLa/Map$Entry;)[La/B;").unwrap();
        assert_eq!(signature.parameters, ["int", "long[][]", "a.Map$Entry"]);
        assert_eq!(signature.result, "a.B[]");
        for foreign in ["", "(", "()", "(V)V", "(self, x)", "(La)V", "()II", "()[V", "(é)V"] {
            assert_eq!(Signature::parse(foreign), None, "{foreign}");
        }
    }

    #[test]
    fn lists_lose_their_generics_and_names() {
        assert_eq!(parameter_list("Map<K, List<V>> m, final int a[],T... rest"), ["Map", "int[]", "T[]"]);
        assert!(parameter_list(" ").is_empty());
    }

    #[test]
    fn fuller_spellings_are_nearer() {
        let spellings = ["java.util.Map.Entry", "Map$Entry", "Entry", "E", "try", "Entry[]"];
        let distances = spellings.map(|spelled| type_distance(spelled, "java.util.Map$Entry"));
        assert_eq!(distances, [Some(0), Some(1), Some(1), Some(3), None, None]);
        assert_eq!(type_distance("E", "int"), None);
    }
}
