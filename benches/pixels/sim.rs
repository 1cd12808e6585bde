//! The thesis's three experiments (section 4.3.1), on sharp screens, on shifted ones and on grainy ones.

use std::fs;
use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use tracelode_gui::pixels::Picture;

use crate::cost::median;
use crate::player::{Arena, Distortion, Player};

const RUN_LENGTH: usize = 200;
/// Each with its screens, and the thesis's budget.
const APPS: [(&str, usize, usize); 3] = [("chain", 50, 500), ("pairs", 12, 2000), ("tree", 255, 5000)];
/// In which the thesis's agent finds all pairs.
const PAIRS_WITHIN: f64 = 400.0;
/// Either way, in pixels, of squares that have 16; and in levels of each colour, of 255.
const MOST_SHIFT: u32 = 6;
const MOST_GRAIN: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Screens {
    Sharp,
    Shifted,
    Grainy,
}

/// The actions after which each screen was first reached.
type Arrivals = Vec<usize>;

fn shifted(frame: &Picture, random: &mut ChaCha8Rng) -> (Picture, (i32, i32)) {
    let [right, down] = [(); 2].map(|()| (random.next_u32() % (2 * MOST_SHIFT + 1)) as i32 - MOST_SHIFT as i32);
    let ((width, height), (pixels, _)) = (frame.size(), frame.bytes().as_chunks::<4>());
    let source = |at: usize, shift: i32, length: usize| (at as i32 - shift).clamp(0, length as i32 - 1) as usize;
    let mut moved = Vec::with_capacity(pixels.len());
    for row in (0..height).map(|y| &pixels[source(y, down, height) * width..][..width]) {
        moved.extend((0..width).map(|x| row[source(x, right, width)]));
    }
    (Picture::new(width, height, moved.into_flattened()).expect("it has the same size"), (right, down))
}

/// `grain` is longer than a frame, and each frame takes another stretch of it.
fn grainy(frame: &Picture, grain: &[i8], random: &mut ChaCha8Rng) -> (Picture, (i32, i32)) {
    let grain = &grain[random.next_u32() as usize % (grain.len() - frame.bytes().len())..];
    let bytes = frame.bytes().iter().zip(grain).map(|(byte, grain)| byte.saturating_add_signed(*grain)).collect();
    (Picture::new(frame.size().0, frame.size().1, bytes).expect("it has the same size"), (0, 0))
}

/// The thesis draws the button that leads to the next pair at random, so each seed has an app of its own.
fn open(app: &str, copy: &Path, random: &mut ChaCha8Rng) -> Arena {
    let text = fs::read_to_string(format!("{}/data/apps/pixels/{app}.toml", env!("CARGO_MANIFEST_DIR")));
    let exits = format!("exits = [{}-1]", (0..5).map(|_| format!("{}, ", random.next_u32() % 8)).collect::<String>());
    let text = text.expect("the app can be read");
    let lines: Vec<&str> = text.lines().map(|line| if line.starts_with("exits = ") { &exits } else { line }).collect();
    fs::write(copy, lines.join("\n")).expect("the app can be copied");
    Arena::open(&format!("sim:{}", copy.display())).expect("the app opens")
}

fn play((app, screens, budget): (&str, usize, usize), strategy: &str, look: Screens, seeds: u64) -> Vec<Arrivals> {
    let folder = tempfile::tempdir().expect("a folder can be made");
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let level = |_| (random.next_u32() % u32::from(2 * MOST_GRAIN + 1)) as i8 - MOST_GRAIN as i8;
    let grain: Vec<i8> = (0..if look == Screens::Grainy { 1 << 21 } else { 0 }).map(level).collect();
    let one = |seed: u64| {
        let mut random = ChaCha8Rng::seed_from_u64(!seed);
        let mut arena = open(app, &folder.path().join(format!("{seed}.toml")), &mut random);
        let mut distort = |frame: &Picture| match look {
            Screens::Grainy => grainy(frame, &grain, &mut random),
            _ => shifted(frame, &mut random),
        };
        let distortion = (look != Screens::Sharp).then_some(&mut distort as Distortion<'_>);
        let mut player = Player::new(strategy, seed).expect("the strategy is known");
        arena.play(&mut player, [budget, RUN_LENGTH, screens], seed, distortion).expect("the app runs")
    };
    (0..seeds).into_par_iter().map(one).collect()
}

/// The medians of the screens reached, and of the actions that reaching all took. Never is infinite.
fn typical(tries: &[Arrivals], screens: usize) -> (f64, f64) {
    (median(tries.iter().map(|it| it.len() as f64)), median(tries.iter().map(|it| actions_to(it, screens))))
}

fn actions_to(arrivals: &Arrivals, screens: usize) -> f64 {
    arrivals.get(screens - 1).map_or(f64::INFINITY, |actions| *actions as f64)
}

fn in_words((screens, actions): (f64, f64)) -> String {
    if actions.is_finite() { format!("all, in {actions:.0}") } else { format!("{screens:.0}") }
}

pub fn run(seeds: u64) -> bool {
    println!("| app | screens | budget | thesis's agent | improved | random | improved's share of the actions |");
    let mut is_met = true;
    for app @ (name, screens, budget) in APPS {
        let random = in_words(typical(&play(app, "taps", Screens::Sharp, seeds), screens));
        for look in [Screens::Sharp, Screens::Shifted, Screens::Grainy] {
            let [plain, improved] = ["pixels-plain", "pixels"].map(|strategy| play(app, strategy, look, seeds));
            // To get as far as the thesis's agent got with the same seed.
            let shares =
                plain.iter().zip(&improved).map(|(it, own)| actions_to(own, it.len()) / actions_to(it, it.len()));
            let (share, plain, improved) = (median(shares), typical(&plain, screens), typical(&improved, screens));
            println!(
                "| {name} | {look:?} | {budget} | {} | {} | {random} | {share:.2} |",
                in_words(plain),
                in_words(improved)
            );
            is_met &= improved.0 >= plain.0 && share <= if look == Screens::Sharp { 1.0 } else { 0.5 };
            is_met &= (name, look) != ("pairs", Screens::Sharp) || plain.1 <= PAIRS_WITHIN;
        }
    }
    is_met
}
