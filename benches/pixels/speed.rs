//! A whole turn of an agent on a decoded screenshot of 1080 by 1920, beside one hash of its bytes.

use std::hint::black_box;
use std::time::Instant;

use tracelode_gui::pixels::Picture;
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::cost::median;
use crate::peer::corpus;
use crate::player::Player;

const SIZE: (usize, usize) = (1080, 1920);
const FRAMES: usize = 100;
const ROUNDS: usize = 10;
const MAX_RATIO: f64 = 3.0;

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

pub fn run() -> bool {
    let files =
        WalkDir::new(corpus("droidbot")).sort_by_file_name().into_iter().flatten().map(|entry| entry.into_path());
    let files: Vec<_> = files.filter(|path| path.extension().is_some_and(|it| it == "png" || it == "jpg")).collect();
    let files: Vec<_> = files
        .iter()
        .filter(|it| {
            image::image_dimensions(it)
                .is_ok_and(|(width, height)| width as usize == SIZE.0 && height as usize >= SIZE.1)
        })
        .collect();
    let spread = files.iter().step_by(files.len().div_ceil(FRAMES).max(1));
    let cut = |frame: Picture| Picture::new(SIZE.0, SIZE.1, frame.bytes()[..4 * SIZE.0 * SIZE.1].to_vec());
    let frames: Vec<Picture> =
        spread.filter_map(|path| cut(Picture::decode(&std::fs::read(path).ok()?).ok()?)).collect();
    println!("{} real screenshots\n| strategy | hash | turn | ratio | slowest tenth |", frames.len());
    let meets_target = |strategy: &&str| {
        let (mut player, mut hashes, mut turns) =
            (Player::new(strategy, 0).expect("it is known"), Vec::new(), Vec::new());
        for frame in frames.iter().cycle().take(ROUNDS * frames.len()) {
            // Each gets its own fresh copy, as from a decoder, so that neither warms the cache for the other.
            let copy = frame.clone();
            hashes.push(seconds(|| xxh3_64(copy.bytes())));
            let copy = frame.clone();
            turns.push(seconds(|| player.turn(&copy)));
        }
        turns.sort_by(f64::total_cmp);
        let (slow, hash, turn) = (turns[turns.len() * 9 / 10], median(hashes), median(turns));
        println!(
            "| {strategy} | {:.2} ms | {:.2} ms | {:.2} | {:.2} |",
            hash * 1e3,
            turn * 1e3,
            turn / hash,
            slow / hash
        );
        turn <= MAX_RATIO * hash
    };
    ["pixels-plain", "pixels"].into_iter().filter(meets_target).count() == 2
}
