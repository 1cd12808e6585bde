use std::sync::atomic::Ordering::SeqCst;

use super::*;
use crate::fake::Script;

const ADD: Input = Input::Touch(2);
const IDLE: Input = Input::Touch(3);

/// The kind of each line after the header, read while the run is still open.
fn lines(session: &mut Session, inputs: &[Input]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.jsonl");
    let mut run = session.start(0, Some(&file), &Value::Null).unwrap().unwrap();
    inputs.iter().for_each(|input| drop(run.send(input).unwrap()));
    let text = std::fs::read_to_string(&file).unwrap();
    text.lines().skip(1).map(|line| line.split('"').nth(1).unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_late_change_is_a_further_screen() {
    let (mut session, _) = Script { is_slow: |nth| nth == 2, ..Script::default() }.open();
    assert_eq!(lines(&mut session, &[ADD, ADD, IDLE]), "screen event screen event screen screen event screen");
}

#[test]
fn a_control_that_never_does_anything_soon_gets_no_second_look_nor_a_second_picture() {
    let (mut session, calls) = Script::default().open();
    lines(&mut session, &[const { IDLE }; 10]);
    assert_eq!((calls.looks.load(SeqCst), calls.pictures.load(SeqCst)), (1 + 10 + 3, 1));
}

#[test]
fn an_undelivered_input_is_no_step_and_one_without_an_outcome_is() {
    let input_fails = |nth| (nth == 1).then(|| Fault::Undelivered("covered".into()));
    let look_fails = |nth| (nth == 4).then(|| Fault::Lost("hung".into()));
    let (mut session, calls) = Script { input_fails, look_fails, ..Script::default() }.open();
    assert_eq!(lines(&mut session, &[ADD, ADD, ADD]), "screen event screen event");
    assert_eq!((lines(&mut session, &[ADD]), calls.opens.load(SeqCst)), ("screen event screen".into(), 2));
}
