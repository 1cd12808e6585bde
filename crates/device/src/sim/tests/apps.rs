//! The apps in `data/apps` and in the manual, under random inputs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tracelode_core::trace::{Action, Direction, Id};
use tracelode_testkit::repo;

use super::*;
use crate::sim::language::Program;

/// One letter lets a search find something.
const TEXTS: [&str; 9] = ["milk", "e", "two words", "42", "3.50", "-1", "", " ", "Ünï <b>/\"'"];
const EVENTS_PER_RUN: usize = 60;

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// The observations of one run. The inputs are the same for every `seed`, as long as the screens are.
fn walk(device: &mut dyn Device, run: u64, seed: u64) -> Vec<Observation> {
    let mut luck = Id::of("walk").then(run);
    let mut pick = |choices: usize| {
        luck = luck.then(0);
        (luck.0 % choices as u64) as usize
    };
    device.reset(seed).unwrap();
    let mut seen = vec![device.observe().unwrap()];
    for step in 0..EVENTS_PER_RUN {
        let layout = &seen[step].layout;
        let mut inputs = vec![Input::Key("BACK".into(), None)];
        for (idx, widget) in layout.widgets().iter().enumerate() {
            let [left, top, right, bottom] = widget.bounds;
            assert!(0 <= left && left < right && right <= 360 && 0 <= top && top <= bottom && bottom <= 640);
            inputs.extend(layout.screen().actions(idx).map(|action| match action {
                Action::Touch => Input::Touch(idx),
                Action::RightClick | Action::Drag => unreachable!("the simulator has no mouse"),
                Action::LongTouch => Input::LongTouch(idx),
                Action::DoubleTouch => Input::DoubleTouch(idx),
                Action::Scroll => Input::Scroll(idx, Direction::ALL[pick(2)]),
                Action::SetText if pick(5) == 0 => Input::Key("ENTER".into(), Some(idx)),
                Action::SetText => Input::SetText(idx, TEXTS[pick(TEXTS.len())].into()),
            }));
        }
        let is_outside = seen[step].package != device.app().package;
        device.perform(if is_outside { &Input::Launch } else { &inputs[pick(inputs.len())] }).unwrap();
        seen.push(device.observe().unwrap());
    }
    seen
}

#[test]
fn every_app_can_be_walked_and_every_fault_strikes() {
    let files = files_under(&repo("data/apps"));
    assert!(files.len() >= 20);
    let mut idle = BTreeSet::new();
    for file in files {
        let mut device = open(file.to_str().unwrap(), &Options::default()).unwrap();
        let mut unseen = BTreeSet::from_iter(Program::load(&file).unwrap().faults);
        let is_sound = unseen.is_empty();
        for run in 0..5000 {
            if run >= 10 && unseen.is_empty() {
                break;
            }
            for seen in walk(&mut *device, run, run) {
                assert!(!is_sound || seen.crashes.is_empty(), "{} crashed", file.display());
                for line in seen.logs.iter().filter(|line| line.tag.as_deref() == Some("fault")) {
                    unseen.remove(&line.message);
                }
            }
        }
        idle.extend(unseen);
        assert!(device.screenshot().unwrap().is_some());
    }
    assert!(idle.is_empty(), "{idle:?} never struck");
}

#[test]
fn the_seed_alone_decides_the_noise_and_faults_that_are_off_change_nothing() {
    let device = |address| open(repo(address).to_str().unwrap(), &Options::default()).unwrap();
    let mut sound = device("data/apps/news.toml");
    let first = walk(&mut *sound, 0, 1);
    assert!(first != walk(&mut *sound, 0, 2));
    assert!(first == walk(&mut *sound, 0, 1));
    assert!(first == walk(&mut *device("data/apps/first/news.toml?faults="), 0, 1));
}

#[test]
fn the_manuals_example_does_what_it_says() {
    let manual = fs::read_to_string(repo("docs/reference/simulator.md")).unwrap();
    let blocks: Vec<&str> = manual.split("```").filter_map(|block| block.strip_prefix("toml\n")).collect();
    let mut phone = Phone::new(open_among(&[("pantry.toml", blocks[0]), ("f.toml", blocks[1])], "f.toml").unwrap());
    assert_eq!(phone.enter("draft", "Oil").tap("add").text("name"), "Rice Salt Oil");
    let hold = Input::LongTouch(phone.all("item")[0]);
    phone.input(hold.clone()).tap("cancel");
    assert_eq!(phone.enter("draft", "Tea").tap("add").faults(), ["pantry-add-dead"]);
    assert_eq!(phone.tap("hide").input(hold).tap("ok").faults(), ["pantry-count-stale"]);
    assert_eq!([phone.text("name"), phone.text("count")], ["Oil", "2 items to buy"]);
}
