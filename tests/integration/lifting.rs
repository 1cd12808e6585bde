//! Lifting flow specifications: the worked examples of the thesis, then each rule of `docs/guides/flow-specifications.md`.

use crate::support::{Sandbox, assert_same_tables};
use crate::tlog::{Log, template};

/// A sandbox whose lake has a text trace of these lines.
pub fn traced(lines: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.trace", format!("tracelode-trace 1\n{lines}\n"));
    sandbox.ok(&["ingest", "in", "--strict"]);
    sandbox
}

/// Lifts with these settings, and gives `Class.method: flow, flow` for each method, or `Class.method: none`.
#[track_caller]
fn lift(sandbox: &Sandbox, settings: &[&str]) -> Vec<String> {
    let settings = settings.iter().flat_map(|setting| ["--set", setting]);
    sandbox.ok(&["run", "modelgen"].into_iter().chain(settings).collect::<Vec<_>>());
    sandbox.rows(
        "WITH flows AS (
             SELECT m.class || '.' || m.method AS name, source || ' -> ' || sink AS flow
             FROM spec_methods m LEFT JOIN flow_specs USING (class, method, descriptor)
         )
         SELECT name || ': ' || coalesce(string_agg(flow, ', ' ORDER BY flow), 'none')
         FROM flows GROUP BY name ORDER BY name",
    )
}

#[track_caller]
fn assert_both_rule_sets_give(lines: &str, specs: &[&str]) -> Sandbox {
    let sandbox = traced(lines);
    assert_eq!(lift(&sandbox, &["colour_graph=true"]), specs, "with the colour graph");
    assert_eq!(lift(&sandbox, &[]), specs);
    sandbox
}

fn add_models(sandbox: &Sandbox, file: &str, lines: &str) {
    sandbox.write(file, lines);
    sandbox.ok(&["ingest", file, "--strict"]);
}

fn bases(sandbox: &Sandbox) -> Vec<String> {
    sandbox.rows("SELECT method, source, sink, basis FROM flow_specs ORDER BY 1, 2, 3")
}

fn outcomes(sandbox: &Sandbox) -> Vec<String> {
    sandbox.rows(
        "SELECT DISTINCT method, outcome FROM lifted_invocations JOIN methods USING (recording_id, method_id)
         ORDER BY 1, 2",
    )
}

const MAX_OF_5_AND_7: &str = "enter t.Math.max(II)I a b\n op less a b\n branch less\n return b\n";
const MAX_OF_9_AND_2: &str = "enter t.Math.max(II)I a b\n op less a b\n branch more\n return a\n";

mod thesis {
    use super::*;

    #[test]
    fn max_gives_the_larger_argument_and_its_specification_is_the_union() {
        let alone = MAX_OF_5_AND_7.replace("max", "max_5_7") + &MAX_OF_9_AND_2.replace("max", "max_9_2");
        assert_both_rule_sets_give(
            &format!("{alone}{MAX_OF_5_AND_7}{MAX_OF_9_AND_2}"),
            &[
                "t.Math.max: arg#1 -> return, arg#2 -> return",
                "t.Math.max_5_7: arg#2 -> return",
                "t.Math.max_9_2: arg#1 -> return",
            ],
        );
    }

    #[test]
    fn the_counter_of_section_2_4_2_flows_only_from_its_own_object() {
        let increment = "load y x f\n literal z\n op w y z\n store x f w";
        assert_both_rule_sets_give(
            &format!(
                "enter t.Counter.bump(LT;)V x@1\n {increment}\n return
                 enter t.Counter.next(LT;)I x@1\n {increment}\n load r x f\n return r"
            ),
            &["t.Counter.bump: none", "t.Counter.next: arg#1 -> return"],
        );
    }

    #[test]
    fn loads_spread_a_colour_and_stores_connect_arguments_as_in_figures_2_8_and_2_9() {
        assert_both_rule_sets_give(
            "enter t.Heap.a_load(LT;LT;)LT; a@1 b@2
               load x a f @3
               return x
             enter t.Heap.b_loads(LT;LT;)I a@1 b@2
               load x a f @3
               load other b f @4
               load y x g @5
               load z y h
               return z
             enter t.Heap.c_store(LT;LT;)V a@1 b@2
               store b f a
               return
             enter t.Heap.connect(LT;LT;)V a@1 b@2
               load x a f @3
               load y b f @4
               load z y g @6
               store z h x
               return
             enter t.Heap.overwritten(LT;I)I a@1 n
               store a count n
               load x a count
               return x",
            &[
                "t.Heap.a_load: arg#1 -> return",
                "t.Heap.b_loads: arg#1 -> return",
                "t.Heap.c_store: arg#1 -> arg#2",
                "t.Heap.connect: arg#1 -> arg#2",
                "t.Heap.overwritten: arg#2 -> arg#1, arg#2 -> return",
            ],
        );
    }

    #[test]
    fn put_and_encode_have_the_specifications_of_table_2_2() {
        assert_both_rule_sets_give(
            "enter t.CharBuffer.put(Ljava/lang/String;II)LT; this@1 text start end
               op more start end
               branch more
               call java.lang.String.charAt(I)C text start
               result c
               load chars this chars @2
               load at this position
               store chars [at] c #0
               literal one
               op at at one
               store this position at
               return this
             enter t.CharsetEncoder.encode(LT;)LT; this@3 in@1
               new out @4
               new bytes @5
               store out bytes bytes
               load chars in chars @2
               literal at
               load c chars [at] #0
               op b c
               store bytes [at] b #0
               return out",
            &[
                "t.CharBuffer.put: arg#1 -> return, arg#1 -> this, this -> return",
                "t.CharsetEncoder.encode: arg#1 -> return",
            ],
        );
    }

    /// The stub's `set` returns what it stored, which its annotation leaves to the points-to analysis.
    #[test]
    fn the_list_stub_of_section_2_1_5_gives_its_annotations() {
        assert_both_rule_sets_give(
            "enter t.ArrayList.set(ILT;)LT; this@1 index object@2
               store this f object
               load r this f @2
               return r
             enter t.ArrayList.get(I)LT; this@1 index
               load r this f @2
               return r",
            &["t.ArrayList.get: this -> return", "t.ArrayList.set: arg#2 -> return, arg#2 -> this"],
        );
    }

    #[test]
    fn a_caller_has_the_flows_of_every_implementation_that_it_reached() {
        let call = "enter t.Any.do(LT;LT;)V a@1 b@2\n call t.Any.doImpl(LT;)V a b";
        assert_both_rule_sets_give(
            &format!(
                "{call}\n enter t.Keeper.doImpl(LT;)V this@1 b@2\n store this f b\n return\n return
                 {call}\n enter t.Giver.doImpl(LT;)V this@1 b@2\n load x this n\n store b n x\n return\n return"
            ),
            &[
                "t.Any.do: arg#1 -> arg#2, arg#2 -> arg#1",
                "t.Giver.doImpl: this -> arg#1",
                "t.Keeper.doImpl: arg#1 -> this",
            ],
        );
    }

    #[test]
    fn an_unrecorded_override_that_calls_the_recorded_method_is_still_a_hole() {
        let caller = |name: &str, start: &str| {
            format!(
                "enter t.Use.{name}(LT;I)I a@1 n\n call t.A.m(I)I a n
                   {start} t.A.m(I)I this@1 n\n literal zero\n return zero
                 result r\n return r\n"
            )
        };
        assert_both_rule_sets_give(
            &(caller("on_a", "enter") + &caller("on_b", "callback")),
            &["t.A.m: none", "t.Use.on_a: none", "t.Use.on_b: arg#1 -> return, arg#2 -> arg#1, arg#2 -> return"],
        );
    }

    #[test]
    fn a_table_look_up_is_a_flow_only_with_implicit() {
        let sandbox = assert_both_rule_sets_give(
            "enter t.Base64.encode([B)[B input@1
               new output @2
               load table - t.Base64.TABLE @3
               load byte input [] #0
               op sextet byte
               load digit table [sextet] #17
               store output [] digit #0
               return output",
            &["t.Base64.encode: none"],
        );
        assert_eq!(lift(&sandbox, &["implicit=true", "colour_graph=true"]), ["t.Base64.encode: arg#1 -> return"]);
        lift(&sandbox, &["implicit=true"]);
        assert_eq!(bases(&sandbox), ["encode|arg#1|return|implicit"]);
    }
}

#[test]
fn the_colour_graph_adds_two_kinds_of_flows_and_says_so() {
    let sandbox = traced(
        "enter t.List.set(LT;)LT; this@1 x@2\n load old this f @3\n store this f x\n return old
         enter t.List.contains(LT;)Z this@1 x@2\n load y this f @2\n literal yes\n return yes",
    );
    assert_eq!(lift(&sandbox, &[]), ["t.List.contains: none", "t.List.set: arg#1 -> this, this -> return"]);
    lift(&sandbox, &["colour_graph=true"]);
    assert_eq!(
        bases(&sandbox),
        [
            "contains|this|arg#1|colour_graph",
            "set|arg#1|return|colour_graph",
            "set|arg#1|this|observed",
            "set|this|return|observed"
        ]
    );
}

#[test]
fn parameters_that_are_one_object_do_not_flow_into_each_other() {
    let add_all = |name: &str, other: u64| {
        format!("enter t.List.{name}(LT;)V this@1 other@{other}\n load x other f\n store this f x\n return\n")
    };
    let sandbox = traced(&(add_all("itself", 1) + &add_all("other", 2)));
    assert_eq!(lift(&sandbox, &[]), ["t.List.itself: none", "t.List.other: arg#1 -> this"]);
}

#[test]
fn statics_and_elements_carry_colours_within_one_invocation() {
    assert_both_rule_sets_give(
        "enter t.Static.relay(I)I a\n store - t.S.x a\n load r - t.S.x\n return r
         enter t.Static.later(I)I a\n load r - t.S.x\n return r
         enter t.Static.other(I)I a\n store - t.S.x a\n load r - t.S.y\n return r
         enter t.Array.pick(III)I a b i
           new cells @1
           store cells [i] a #0
           store cells [i] b #1
           load r cells [i] #1
           return r",
        &[
            "t.Array.pick: arg#2 -> return",
            "t.Static.later: none",
            "t.Static.other: none",
            "t.Static.relay: arg#1 -> return",
        ],
    );
}

#[test]
fn colours_go_with_an_exception_unless_the_runtime_threw_it() {
    assert_both_rule_sets_give(
        "enter t.E.catcher(LT;I)I log@1 n
           call t.E.passer(LT;I)I - log n
           enter t.E.passer(LT;I)I log@1 n
             store log last n
             call t.E.thrower(I)I - n
             enter t.E.thrower(I)I n
               new e @2
               store e code n
               throw e
               unwind
             unwind
           catch e @2
           load r e code
           return r
         enter t.E.divide(II)LT; a b
           op q a b
           catch e @3
           return e",
        &[
            "t.E.catcher: arg#2 -> arg#1, arg#2 -> return",
            "t.E.divide: none",
            "t.E.passer: arg#2 -> arg#1",
            "t.E.thrower: none",
        ],
    );
}

#[test]
fn what_another_thread_writes_looks_as_if_it_had_always_been_there() {
    let sandbox = traced(
        "thread reader\n enter t.T.read(I)I this@1 n\n store - t.T.shared n
         thread writer\n enter t.T.write()V this@1\n load x - t.T.shared\n store this f x
         thread reader\n load r this f\n return r
         thread writer\n return",
    );
    assert_eq!(lift(&sandbox, &[]), ["t.T.read: this -> return", "t.T.write: none"]);
}

#[test]
fn a_hole_follows_its_built_in_model_or_else_the_worst_case() {
    let sandbox = traced(
        "enter t.H.copy([I[II)V from@1 to@2 n
           call java.lang.System.arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V - from n to n n
           return
         enter t.H.unknown(LT;I)I a@1 n
           call ext.Native.run(LT;I)I - a n
           result r
           return r
         enter t.H.string([C)LT; chars@3
           new s
           call java.lang.String.<init>([C)V s chars
           result s
           return s",
    );
    lift(&sandbox, &[]);
    assert_eq!(
        bases(&sandbox),
        [
            "copy|arg#1|arg#2|modelled",
            "string|arg#1|return|modelled",
            "unknown|arg#1|return|assumed",
            "unknown|arg#2|arg#1|assumed",
            "unknown|arg#2|return|assumed",
        ]
    );
}

const CALLS_MATH: &str = "enter t.H.f(II)I a b\n call java.lang.Math.max(II)I - a b\n result r\n return r";

#[test]
fn a_users_model_overrules_the_built_in_one_until_its_file_is_changed_or_emptied() {
    let sandbox = traced(CALLS_MATH);
    add_models(&sandbox, "my.models", "java.lang.Math.*(*  none\njava.lang.Math.min|max(*  arg#1 -> return\n");
    assert_eq!(lift(&sandbox, &[]), ["t.H.f: arg#1 -> return"]);
    add_models(&sandbox, "my.models", "java.lang.Math.max(II)I  last -> return\n");
    assert_eq!(lift(&sandbox, &[]), ["t.H.f: arg#2 -> return"]);
    add_models(&sandbox, "my.models", "");
    assert_eq!(lift(&sandbox, &[]), ["t.H.f: arg#1 -> return, arg#2 -> return"]);
}

#[test]
fn the_last_file_by_path_counts_and_only_for_holes() {
    let sandbox = traced(&format!(
        "{CALLS_MATH}\n enter t.H.g(II)I a b\n call t.Math.max(II)I - a b\n {MAX_OF_9_AND_2} result r\n return r"
    ));
    add_models(&sandbox, "b.models", "*.max(*  arg#2 -> return\n");
    add_models(&sandbox, "a.models", "*.max(*  none\n");
    assert_eq!(
        lift(&sandbox, &[]),
        ["t.H.f: arg#2 -> return", "t.H.g: arg#1 -> return", "t.Math.max: arg#1 -> return"]
    );
}

#[test]
fn a_damaged_file_of_models_is_skipped_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("my.models", "*.min(*  none\n*.max(*  arg#1 >> return\n");
    sandbox.fails(&["ingest", "my.models", "--strict"], 3, "line 2");
    assert_eq!(sandbox.value("SELECT count(*) FROM base_models"), "0");
}

#[test]
fn holds_lets_a_later_store_reach_the_holder_and_rules_read_before_they_write() {
    let fill = |name: &str| {
        format!("enter t.H.{name}(I)V this@1 n\n call ext.Ref.{name}()LT; this\n result x @2\n store x f n\n return\n")
    };
    let shift = "enter t.H.shift(LT;LT;)V this@1 a@2 b@3\n call ext.Ref.shift(LT;LT;)V this a b\n return";
    let sandbox = traced(&(fill("view") + &fill("copy") + shift));
    add_models(
        &sandbox,
        "my.models",
        "ext.Ref.view(*  this -> return, this holds return
         ext.Ref.copy(*  this -> return
         ext.Ref.shift(*  this -> arg#1, arg#1 -> arg#2\n",
    );
    assert_eq!(
        lift(&sandbox, &[]),
        ["t.H.copy: none", "t.H.shift: arg#1 -> arg#2, this -> arg#1", "t.H.view: arg#1 -> this"]
    );
}

#[test]
fn a_callback_gets_its_operands_or_the_pool_and_gives_where_the_rules_lead() {
    let sandbox = traced(
        "enter t.C.each(LT;LT;)V list@1 sink@2
           call ext.List.each(LT;)V list sink
             callback t.Sink.accept(LT;)V this@2 item@3
               store this last item
               return
           return
         enter t.C.map(LT;LT;)LT; list@1 function@2
           call ext.List.map(LT;)LT; list function
             callback t.Function.apply()I this@2
               load k this captured
               return k
           result r @4
           return r
         enter t.C.fail(LT;LT;)LT; list@1 other@2
           call ext.List.map(LT;)LT; list other
           catch e @5
           return e",
    );
    add_models(&sandbox, "my.models", "ext.List.*(*  this -> this\next.List.map(*  this -> return\n");
    assert_eq!(
        lift(&sandbox, &[])[..3],
        ["t.C.each: arg#1 -> arg#2", "t.C.fail: arg#1 -> return", "t.C.map: arg#1 -> return, arg#2 -> return"]
    );
}

#[test]
fn a_lambda_reads_what_it_captured_and_is_no_hole() {
    let sandbox = assert_both_rule_sets_give(
        "enter t.L.run(IIII)I a b c d
           new f @1
           store f #0 a
           store f #1 b
           call ext.Function.apply(II)I f c d
           forward t.L.lambda(IIII)I a b c d
             op r b c
             return r
           result r
           return r",
        &["t.L.lambda: arg#2 -> return, arg#3 -> return", "t.L.run: arg#2 -> return, arg#3 -> return"],
    );
    assert_eq!(sandbox.value("SELECT DISTINCT basis FROM flow_specs"), "observed");
}

#[test]
fn a_flow_has_its_support_and_the_shortest_witness_of_its_firmest_basis() {
    let sandbox = traced(
        "thread a
         enter t.W.f(I)I n\n call ext.Native.run(I)I - n\n result r\n return r
         enter t.W.f(I)I n\n op n n\n op n n\n op n n\n op n n\n op n n\n return n
         thread b
         enter t.W.f(I)I n\n literal r\n return r
         enter t.W.f(I)I n\n op n n\n op n n\n op n n\n return n",
    );
    lift(&sandbox, &[]);
    assert_eq!(
        sandbox.value(
            "SELECT basis, support, invocations, name, witness_seq, witness_events
             FROM flow_specs JOIN call_threads ON thread_id = witness_thread"
        ),
        "observed|3|4|b|4|6"
    );
}

#[test]
fn paths_name_the_fields_of_each_branch_up_to_two_steps() {
    let put = |field| format!("enter t.P.put(I)V this@1 n\n branch {field}\n store this {field} n\n return\n");
    let sandbox = traced(&format!(
        "{}{}
         enter t.P.add(I)V this@1 n\n load items this items @2\n store items [] n #3\n return
         enter t.P.far()I this@1\n load x this a @3\n load x x b @4\n load x x c\n return x",
        put("left"),
        put("right")
    ));
    lift(&sandbox, &[]);
    assert_eq!(
        sandbox.rows("SELECT method, source_path, sink_path FROM flow_paths ORDER BY 1, 2, 3"),
        ["add|arg#1|this.items[]", "far|this.a.b|return", "put|arg#1|this.left", "put|arg#1|this.right"]
    );
}

#[test]
fn branch_gaps_lists_the_lines_of_ways_that_no_thread_took() {
    let sandbox = Sandbox::new();
    let lines = "\
method t.B.partly()V public static
0 - log enter
1 7 log branch 0+
2 7 log branch 0-
3 9 log branch 1+
4 9 log branch 1-
5 11 log branch 2+
6 11 log branch 2-
7 12 log return
method t.B.fully()V public static
8 - log enter
9 20 log branch 0+
10 20 log branch 0-
11 21 log return
method t.B.never()V public static
12 - log enter
13 30 log branch 0+
";
    sandbox.write("in/a.template", template(lines));
    sandbox.write("in/a.tlog", Log::new("a").chunk(&[&[0], &[1], &[3], &[7], &[8], &[9], &[11]]).ended());
    sandbox.write("in/b.tlog", Log::new("b").chunk(&[&[0], &[2], &[7], &[8], &[10], &[11]]).ended());
    sandbox.ok(&["ingest", "in", "--strict"]);
    lift(&sandbox, &[]);
    assert_eq!(sandbox.value("SELECT method, branches, unseen, unseen_lines FROM branch_gaps"), "partly|6|3|9 11");
}

#[test]
fn a_rare_flow_takes_many_draws_to_converge() {
    let steady = MAX_OF_5_AND_7.replace("max", "steady").repeat(40);
    let sandbox = traced(&(steady + &MAX_OF_5_AND_7.repeat(39) + MAX_OF_9_AND_2));
    lift(&sandbox, &["trials=2000"]);
    assert_eq!(
        sandbox.rows(
            "SELECT method, invocations, flows, rarest_support, max_draws > 100 FROM spec_convergence ORDER BY 1"
        ),
        ["max|40|2|1|true", "steady|40|1|40|false"]
    );
    // Draws are put back, so the one rare invocation of 40 takes 40 of them on average.
    let mean: f64 = sandbox.value("SELECT mean_draws FROM spec_convergence WHERE method = 'max'").parse().unwrap();
    assert!((37.0..43.0).contains(&mean), "{mean}");
}

#[test]
fn invocations_that_are_too_long_or_unfinished_are_skipped_but_not_those_inside() {
    let calls_max =
        |name| format!("enter t.S.{name}(II)I a b\n call t.Math.max(II)I - a b\n{MAX_OF_5_AND_7}result r\n");
    let sandbox = traced(&format!("{} return r\n{}", calls_max("long"), calls_max("open")));
    assert_eq!(lift(&sandbox, &["max_events=12"])[1], "t.S.long: arg#2 -> return");
    assert_eq!(lift(&sandbox, &["max_events=11"]), ["t.Math.max: arg#2 -> return", "t.S.long: none", "t.S.open: none"]);
    assert_eq!(outcomes(&sandbox), ["long|too_long", "max|lifted", "open|unfinished"]);
    assert_eq!(
        sandbox.rows("SELECT method, invocations, skipped FROM spec_methods ORDER BY 1"),
        ["long|0|1", "max|2|0", "open|0|1"]
    );
}

#[test]
fn deep_recursion_gives_what_a_shallow_one_does() {
    let recursion = |name: &str, depth: usize| {
        let enter = format!("enter t.R.{name}(III)I this@1 kept returned unused\n");
        let down = format!("{enter} call t.R.{name}(III)I this kept returned unused\n").repeat(depth - 1);
        format!("{down}{enter} store this f kept\n return returned\n{}", "result r\n return r\n".repeat(depth - 1))
    };
    let sandbox = traced(&(recursion("deep", 40) + &recursion("shallow", 2)));
    assert_eq!(
        lift(&sandbox, &[]),
        ["t.R.deep: arg#1 -> this, arg#2 -> return", "t.R.shallow: arg#1 -> this, arg#2 -> return"]
    );
    assert_eq!(sandbox.rows("SELECT support FROM flow_specs ORDER BY 1"), ["2", "2", "40", "40"]);
}

#[test]
fn a_method_with_more_than_64_parameters_is_skipped_and_still_passes_colours_to_its_caller() {
    let wide = |count: usize| {
        let (method, last) = (format!("t.W.of{count}({})I", "I".repeat(count)), count - 1);
        let names: Vec<_> = (0..count).map(|nth| format!("p{nth}")).collect();
        format!(
            "enter t.W.calls{count}(II)I a b\n call {method} - {}b
             enter {method} {}\n return p{last}\n result r\n return r\n",
            "a ".repeat(last),
            names.join(" ")
        )
    };
    let sandbox = traced(&(wide(64) + &wide(65)));
    assert_eq!(
        lift(&sandbox, &[]),
        [
            "t.W.calls64: arg#2 -> return",
            "t.W.calls65: arg#2 -> return",
            "t.W.of64: arg#64 -> return",
            "t.W.of65: none"
        ]
    );
    assert_eq!(outcomes(&sandbox)[3], "of65|too_many_parameters");
}

/// Threads of different lengths, with more events together than one batch has.
fn many_threads() -> Sandbox {
    let thread = |nth| format!("thread t{nth}\n{}{}", MAX_OF_5_AND_7.repeat(20 * nth), MAX_OF_9_AND_2.repeat(nth));
    traced(&(1..=16).map(thread).collect::<String>())
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let [one, four] = ["1", "4"].map(|threads| {
        let sandbox = many_threads();
        sandbox.ok(&["run", "modelgen", "--threads", threads]);
        assert_eq!(sandbox.rows("SELECT support FROM flow_specs ORDER BY 1"), ["136", "2720"]);
        let mut tables = sandbox.tables(&[]);
        // These name the sandbox's own folder.
        tables.retain(|name, _| !name.starts_with("call_"));
        tables
    });
    assert_same_tables(&one, &four);
}

#[test]
fn events_stream_from_their_files_into_the_operator_without_a_sort_or_a_repartition() {
    let plans = many_threads().ok(&["run", "modelgen", "--explain", "--threads", "4"]).out;
    let plan: Vec<_> = plans.lines().skip_while(|line| *line != "-- lifted_invocations").map(str::trim).collect();
    assert!(plan[1].starts_with("GroupwiseExec: lift_flows"), "{plans}");
    assert!(plan[2].starts_with("DataSourceExec") && plan[2].contains("exec_events/"), "{plans}");
}

#[test]
fn shuffled_events_give_the_same_flows_and_events_with_gaps_are_refused() {
    let sandbox = many_threads();
    let query = |events: &str| {
        format!(
            "SELECT source, sum(invocations) FROM lift_flows(
                 (SELECT * FROM exec_events {events}), (SELECT * FROM call_threads), (SELECT * FROM methods),
                 (SELECT * FROM sites), (SELECT * FROM base_models),
                 implicit => false, colour_graph => false, max_events => 100)
             GROUP BY 1 ORDER BY 1"
        )
    };
    assert_eq!(sandbox.rows(&query("ORDER BY seq * 7919 % 101 LIMIT 1000000")), ["arg#1|136", "arg#2|2720"]);
    // Each of the 16 threads loses its first invocation, and the rest still stands alone.
    assert_eq!(sandbox.rows(&query("WHERE seq >= 6")), ["arg#1|136", "arg#2|2704"]);
    // Without an `op` the events still nest, so only their numbers can tell.
    sandbox.fails(&["sql", &query("WHERE seq <> 3")], 3, "events are missing or repeated");
}
