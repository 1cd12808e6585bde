//! The analysis as Datalog: points-to with the call graph (the thesis, section 2.1.2), and then taint (2.1.3).
//!
//! `c` is a context, `m` a method and `o` an object. Every join has two relations, since the engine can then drive it from
//! whichever has the fewer new rows.

use ascent::ascent_run;

use super::facts::{CONTENT, CallId, Callee, Field, INNER, INTENT, TARGET, TypeId, WRITTEN};
use super::program::MethodId;
use super::world::{Context, Node, Object, World, at, cell, whole};

pub(super) struct Solution {
    /// Where taint starts, and each step that it takes from there.
    pub sources: Vec<(Node,)>,
    pub steps: Vec<(Node, Node)>,
    pub reachable: Vec<(Context, MethodId)>,
}

/// What a row that is stored costs, beside one that is only derived again.
const ROW: usize = 4;

#[allow(clippy::just_underscores_and_digits, reason = "the macro names each `_`")]
pub(super) fn solve(world: &World<'_, '_>) -> Solution {
    let w = world;
    let solved = ascent_run! {
        relation reachable(Context, MethodId);
        relation points_to(Node, Object);
        // What the first node holds, the second holds too.
        relation edge(Node, Node);
        relation cast(Node, TypeId, Node);
        relation load(Node, Field, Node);
        relation store(Node, Field, Node);
        relation receiver(Node, Context, CallId);
        relation calls(Context, CallId, Context, MethodId);

        // Statements.
        reachable(0, w.facts.setup);
        reachable(0, *init) <-- reachable(_, m), for init in &w.body(*m).initialisers;
        points_to(at(*c, *to), w.object(*new, *c)) <-- reachable(c, m), for (new, to) in &w.body(*m).allocations;
        edge(at(*c, *from), at(*c, *to)) <-- reachable(c, m), for (from, to) in &w.body(*m).assigns;
        cast(at(*c, *from), *class, at(*c, *to)) <-- reachable(c, m), for (from, class, to) in &w.body(*m).casts;
        load(at(*c, *base), *field, at(*c, *to)) <-- reachable(c, m), for (base, field, to) in &w.body(*m).loads;
        store(at(*c, *base), *field, at(*c, *from)) <-- reachable(c, m), for (from, base, field) in &w.body(*m).stores;

        // Objects follow assignments and fields.
        points_to(*to, *o) <-- points_to(from, o), edge(from, to), if w.spend(1);
        points_to(*to, *o) <-- points_to(from, o), cast(from, class, to), if w.spend(1) && w.fits(*o, *class);
        edge(cell(*o, *field), *to) <-- points_to(base, o), load(base, field, to), if w.spend(ROW);
        edge(*from, cell(*o, *field)) <-- points_to(base, o), store(base, field, from), if w.spend(ROW);

        // The call graph grows with what the receivers point to.
        calls(*c, *call, w.callee_context(*c, *call), callee) <--
            reachable(c, m), for call in &w.body(*m).calls, if let Callee::Known(callee) = w.call(*call).callee;
        receiver(at(*c, this), *c, *call) <--
            reachable(c, m), for call in &w.body(*m).calls,
            if let (Callee::Virtual(..), &[Some(this), ..]) = (&w.call(*call).callee, &w.call(*call).arguments[..]);
        calls(*c, *call, inner, callee), points_to(at(inner, *this), *o) <--
            points_to(node, o), receiver(node, c, call), if w.spend(ROW),
            if let Some(callee) = w.dispatch(*call, *o), if let Some(this) = w.body(callee).parameters.first(),
            let inner = w.callee_context(*c, *call);
        points_to(at(*c, others), *o) <--
            points_to(node, o), receiver(node, c, call),
            if let Some(others) = w.call(*call).others, if w.dispatch(*call, *o).is_none();
        reachable(*inner, *callee) <-- calls(_, _, inner, callee), if w.spend(ROW * w.body(*callee).size());
        edge(at(*c, argument), at(*inner, parameter)) <--
            calls(c, call, inner, callee), for (argument, parameter) in w.call(*call).passed_to(w.body(*callee));
        edge(at(*inner, from), at(*c, to)) <--
            calls(c, call, inner, callee), if let (Some(from), Some(to)) = (w.body(*callee).result, w.call(*call).result);

        // The platform makes components, and calls back what it is given.
        relation made(Object);
        relation given(Node);
        relation escaped(Object);
        relation entered(Object, MethodId);
        made(w.object(*root, 0)) <-- for root in &w.facts.roots;
        given(at(*c, *variable)) <-- reachable(c, m), for variable in &w.body(*m).escapes;
        escaped(*o) <-- made(o);
        escaped(*o) <-- points_to(node, o), given(node);
        entered(*o, *entry) <-- made(o), if let Some(role) = w.role(*o), for entry in &role.constructors;
        entered(*o, *entry) <-- escaped(o), if let Some(role) = w.role(*o), for entry in &role.callbacks;
        reachable(c, *entry), points_to(at(c, w.body(*entry).parameters[0]), *o) <-- entered(o, entry), let c = w.entry_context(*o);

        // Classes by their names.
        relation instantiates(Node, Node);
        relation names(Node, Node);
        instantiates(at(*c, *name), at(*c, *to)) <-- reachable(c, m), for (name, to) in &w.body(*m).instantiates;
        names(at(*c, *from), at(*c, *to)) <-- reachable(c, m), for (from, to) in &w.body(*m).names;
        made(o), points_to(*to, o) <--
            points_to(node, name), instantiates(node, to),
            if let Some(instance) = w.named_role(*name).and_then(|role| role.instance), let o = w.object(instance, 0);
        points_to(*to, w.object(name, 0)) <--
            points_to(node, o), names(node, to), if let Some(name) = w.role(*o).and_then(|role| role.name);

        // Intents reach the components and the registered receivers that they name.
        relation sends(Node, Node);
        relation sent(Node, Object, Node);
        relation addressed(Object, Object);
        relation listens(Node, Node);
        relation listener(Node, Object);
        relation listening(Object, Object);
        relation delivered(Object, Object);
        relation internal(Object);
        sends(at(*c, *intent), at(*c, *leak)) <-- reachable(c, m), for (intent, leak) in &w.body(*m).sends;
        sent(cell(*intent, TARGET), *intent, *leak) <-- points_to(node, intent), sends(node, leak), if !w.allocation(*intent).is_view;
        addressed(*intent, *name) <-- points_to(target, name), sent(target, intent, _);
        listens(at(*c, *actions), at(*c, *who)) <-- reachable(c, m), for (actions, who) in &w.body(*m).listens;
        listener(*who, *name) <-- points_to(actions, name), listens(actions, who);
        listening(*o, *name) <-- points_to(who, o), listener(who, name);
        delivered(*intent, *o) <-- addressed(intent, name), listening(o, name);
        delivered(*intent, o) <-- addressed(intent, name), for o in w.recipients(*name);
        points_to(cell(*o, INTENT), *intent), internal(*intent) <-- delivered(intent, o);
        internal(*intent) <-- addressed(intent, name), if w.named_role(*name).is_some();

        // What a stream is given reaches the one that it wraps.
        edge(cell(outer, CONTENT), cell(*inner, field)) <--
            points_to(node, inner), if let Some((outer, INNER)) = node.cell(), for field in WRITTEN;

        // Taint takes the ways of objects, and those of what is computed from them.
        relation source(Node);
        relation derives(Node, Node);
        relation extracts(Node, Node);
        relation tainted(Node);
        relation step(Node, Node);
        source(at(*c, *variable)) <-- reachable(c, m), for variable in &w.body(*m).sources;
        derives(at(*c, *from), at(*c, *to)) <-- reachable(c, m), for (from, to) in &w.body(*m).derives;
        derives(*from, *to) <-- cast(from, class, to), if w.program.own_class(w.facts.types[*class as usize]).is_none();
        derives(at(*inner, from), at(*c, to)) <--
            calls(c, call, inner, callee), if let (Some(from), Some(to)) = (w.body(*callee).thrown, w.call(*call).thrown);
        extracts(at(*c, *from), at(*c, *to)) <-- reachable(c, m), for (from, to) in &w.body(*m).extracts;
        derives(*from, *to) <-- extracts(from, to);
        derives(whole(*o), *to) <-- points_to(from, o), extracts(from, to);
        derives(whole(*o), whole(holder)) <-- points_to(node, o), if let Some(holder) = w.holder(*node);
        derives(whole(*intent), *leak) <-- sent(_, intent, leak), !internal(intent);

        tainted(*node) <-- source(node);
        step(*from, *to) <-- tainted(from), edge(from, to);
        step(*from, *to) <-- tainted(from), derives(from, to);
        step(*node, whole(holder)) <-- tainted(node), if let Some(holder) = w.holder(*node);
        tainted(*to) <-- step(_, to);
    };
    Solution { sources: solved.source, steps: solved.step, reachable: solved.reachable }
}
