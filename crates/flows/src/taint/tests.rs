use proptest::prelude::*;
use tracelode_core::trace::code::{Access, Class, Component, Instruction, Method, Opcode};

use super::*;

const SOURCE: &str = "android.telephony.TelephonyManager.getDeviceId()Ljava/lang/String;";
const SINK: &str = "android.util.Log.i(Ljava/lang/String;Ljava/lang/String;)I";
const PASS: &str = "t.Main.onPass(Ljava/lang/String;)Ljava/lang/String;";

fn library() -> Library {
    let mut library = Library::default();
    let texts = BUILT_IN.into_iter().chain([(Origin::Android, SOURCES_AND_SINKS), (Origin::Mined, MINED)]);
    texts.for_each(|(origin, text)| library.add(origin, text).unwrap());
    library
}

fn instruction(opcode: &str, registers: &[u16], reference: &str) -> Instruction {
    let reference = (!reference.is_empty()).then(|| reference.into());
    Instruction {
        opcode: Opcode::named(opcode).unwrap(),
        registers: registers.into(),
        reference,
        ..Instruction::default()
    }
}

/// An activity with these bodies of `onStart` and `onPass`, each with four registers.
fn activity(bodies: [Vec<Instruction>; 2]) -> Code {
    let signatures = [("onStart", "()V"), ("onPass", "(Ljava/lang/String;)Ljava/lang/String;")];
    let method = |((name, descriptor), mut instructions): ((&str, &str), Vec<Instruction>)| {
        (0..).zip(&mut instructions).for_each(|(pc, instruction)| instruction.pc = pc);
        Method {
            name: name.into(),
            descriptor: descriptor.into(),
            access: Access(Access::PUBLIC),
            registers: 4,
            instructions,
        }
    };
    let methods = signatures.into_iter().zip(bodies).map(method).collect();
    let class =
        Class { name: "t.Main".into(), superclass: Some("android.app.Activity".into()), methods, ..Class::default() };
    let component =
        Component { kind: "activity".into(), class: "t.Main".into(), is_enabled: true, actions: Vec::new() };
    Code { classes: vec![class], components: vec![component], views: Vec::new() }
}

#[test]
fn a_budget_that_runs_out_first_costs_depth_and_then_marks_the_result_partial() {
    let mut start = vec![instruction("invoke-virtual", &[0], SOURCE), instruction("move-result-object", &[0], "")];
    start.push(instruction("invoke-static", &[0, 0], SINK));
    (0..20).for_each(|_| start.push(instruction("invoke-virtual", &[3, 0], PASS)));
    let pass = vec![instruction("invoke-virtual", &[2, 3], PASS), instruction("return-object", &[3], "")];
    let (code, library) = (activity([start, pass]), library());
    let with = |depth, budget| analyse(&code, &library, &Options { depth, budget, libraries: Vec::new() });
    let (deep, flat) = (with(2, 10_000), with(0, 10_000));
    assert_eq!((deep.depth, deep.flows.len(), &deep.shortfall), (2, 1, &None));

    let lowered = with(2, flat.derivations + 1);
    assert_eq!((lowered.depth, &lowered.flows, lowered.shortfall), (0, &deep.flows, None));
    let partial = with(2, flat.derivations - 1);
    assert_eq!((partial.flows, partial.shortfall.as_deref()), (deep.flows, Some("the budget ran out")));
}

fn instructions() -> impl Strategy<Value = Vec<Instruction>> {
    let references =
        [SOURCE, SINK, PASS, "t.Main", "t.Main.f:I", "java.util.List.add(Ljava/lang/Object;)Z", "", "a.(", "é.é(é"];
    let one =
        (any::<u8>(), prop::collection::vec(0..6_u16, 0..4), prop::sample::select(references.to_vec()), 0..40_u32);
    let instruction = |(opcode, registers, reference, target): (u8, Vec<u16>, &str, u32)| Instruction {
        opcode: Opcode(opcode % 0x79),
        registers: registers.into(),
        reference: Some(reference.into()),
        targets: (target < 10).then_some(target).into_iter().collect(),
        handlers: (target > 35).then(|| [target - 35].into()),
        ..Instruction::default()
    };
    prop::collection::vec(one.prop_map(instruction), 0..30)
}

#[test]
fn code_that_no_verifier_would_pass_is_analysed_all_the_same_and_depth_only_removes_flows() {
    let library = library();
    proptest!(tracelode_testkit::seeded(300), |(bodies in [instructions(), instructions()])| {
        let code = activity(bodies);
        let flows = |depth| analyse(&code, &library, &Options { depth, budget: 100_000, libraries: Vec::new() }).flows.len();
        prop_assert!(flows(2) <= flows(0));
    });
}

#[test]
fn a_method_may_have_the_most_registers_that_dex_can_count() {
    let mut start = vec![instruction("invoke-virtual", &[0], SOURCE), instruction("move-result-object", &[0], "")];
    start.push(instruction("invoke-static", &[0, 0], SINK));
    let mut code = activity([start, Vec::new()]);
    code.classes[0].methods[0].registers = u16::MAX;
    assert_eq!(analyse(&code, &library(), &Options { depth: 2, budget: 10_000, libraries: Vec::new() }).flows.len(), 1);
}
