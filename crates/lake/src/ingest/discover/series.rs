//! Puts numbered screen dumps in order, and gives each its screenshot.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use itertools::Itertools;

use super::kind::Kind;
use crate::ingest::input::{Folder, Input};
use crate::ingest::readers::{Frame, Series, TreeFormat};

/// A file's name up to its last ending, not counting that of gzip or zstd.
pub(super) fn stem(path: &Path) -> String {
    let path = if path.extension().is_some_and(|ending| ending == "gz" || ending == "zst") {
        &path.with_extension("")
    } else {
        path
    };
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn numbers(stem: &str) -> Vec<u128> {
    stem.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// What comes before the number that counts. That is the first, but in `test2_step5` it is the last.
fn prefix(file: &Input, counts_last: bool) -> Option<String> {
    let stem = stem(&file.path);
    let first = stem.find(|c: char| c.is_ascii_digit())?;
    let before_last = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    Some(if counts_last && before_last.len() < stem.len() { before_last } else { &stem[..first] }.to_owned())
}

/// Whether the names have a number, a word and a number, and that last number starts again.
fn counts_last(dumps: &[Input]) -> bool {
    let last_number = |file: &Input| {
        let stem = stem(&file.path);
        let parts: Vec<&str> = stem.split(|c: char| c.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
        let is_word = parts.last()?.chars().filter(char::is_ascii_alphabetic).count() > 1;
        let numbers = numbers(&stem);
        (is_word && numbers.len() > 1 && stem.ends_with(|c: char| c.is_ascii_digit()))
            .then(|| (parts.concat(), numbers[numbers.len() - 1]))
    };
    let Some(last) = dumps.iter().map(last_number).collect::<Option<BTreeSet<_>>>() else { return false };
    last.len() < dumps.len() && last.len() > 1 && last.first().map(|it| &it.0) == last.last().map(|it| &it.0)
}

fn sort(files: &mut [Input]) {
    files.sort_by_cached_key(|file| (numbers(&stem(&file.path)), file.path.clone()));
}

pub(super) fn is_for_pictures(folder: &Folder) -> bool {
    ["screenshots", "screenshot", "screens", "images", "img", "png"].contains(&folder.name.to_lowercase().as_str())
}

fn of_trees(format: TreeFormat, trees: Vec<Input>) -> Series {
    Series { format, frames: trees.into_iter().map(|tree| Frame { tree: Some(tree), ..Frame::default() }).collect() }
}

/// Rico's numbers are ids in one big collection, not places in a run.
pub(super) fn of_one_rico_screen(tree: Input) -> Series {
    of_trees(TreeFormat::Rico, vec![tree])
}

pub(super) fn of_pictures(mut pictures: Vec<Input>) -> Series {
    sort(&mut pictures);
    let frames = pictures.into_iter().map(|picture| Frame { picture: Some(picture), ..Frame::default() });
    Series { format: TreeFormat::Xml, frames: frames.collect() }
}

/// Dumps that are named alike up to a number are one series. A file of `others` that is named like them is a
/// damaged dump, and moves into it.
pub(super) fn of_dumps(dumps: Vec<Input>, others: &mut Vec<(Kind, Input)>) -> Vec<Series> {
    let ending = |file: &Input| file.name().rsplit_once('.').map(|(_, ending)| ending.to_owned());
    let counts_last = counts_last(&dumps);
    let prefix = |file: &Input| prefix(file, counts_last);
    let names: BTreeSet<_> = dumps.iter().filter_map(|dump| Some((prefix(dump)?, ending(dump)))).collect();
    let endings: BTreeSet<_> = names.iter().map(|(_, ending)| ending.clone()).collect();
    let damaged = others.extract_if(.., |(kind, file)| {
        let is_alike =
            |prefix| names.contains(&(prefix, ending(file))) || file.bytes == 0 && endings.contains(&ending(file));
        *kind == Kind::Unknown && prefix(file).is_some_and(is_alike)
    });
    let all = dumps.into_iter().chain(damaged.map(|(_, file)| file));
    let (mut numbered, plain): (Vec<Input>, Vec<Input>) = all.partition(|file| prefix(file).is_some());
    let mut groups: Vec<Vec<Input>> = plain.into_iter().map(|dump| vec![dump]).collect();

    // `login_1`, `cart_2`, `cart_3` are a series too.
    sort(&mut numbered);
    let number = |file: &Input| numbers(&stem(&file.path)).first().copied();
    let follow =
        |a: &Input, b: &Input| number(a).and_then(|it| it.checked_add(1)).is_some_and(|next| Some(next) == number(b));
    let is_one_count = numbered.iter().tuple_windows().all(|(a, b)| follow(a, b));
    let mut by_prefix: BTreeMap<Option<String>, Vec<Input>> = BTreeMap::new();
    numbered
        .into_iter()
        .for_each(|dump| by_prefix.entry(prefix(&dump).filter(|_| !is_one_count)).or_default().push(dump));
    let (singles, several): (Vec<_>, Vec<_>) = by_prefix.into_values().partition(|group| group.len() == 1);
    let mut singles: Vec<Input> = singles.into_iter().flatten().collect();
    sort(&mut singles);
    groups.extend(singles.chunk_by(follow).map(<[Input]>::to_vec).chain(several));
    groups.iter_mut().for_each(|group| sort(group));
    groups.sort_by(|a, b| a[0].path.cmp(&b[0].path));
    groups.into_iter().map(|group| of_trees(TreeFormat::Xml, group)).collect()
}

/// Gives each frame the picture with its name, or else with its numbers. Returns the pictures that are left.
pub(super) fn pair(series: &mut [Series], pictures: Vec<Input>) -> Vec<Input> {
    let mut frames: Vec<&mut Frame> = series.iter_mut().flat_map(|series| &mut series.frames).collect();
    let is_one_pair = frames.len() == 1 && pictures.len() == 1;
    let keys: [&dyn Fn(&str) -> _; 4] = [
        &|stem| Some(stem.to_owned()),
        &|stem| Some(numbers(stem)).filter(|numbers| !numbers.is_empty()).map(|numbers| format!("{numbers:?}")),
        &|stem| numbers(stem).first().map(u128::to_string),
        &|stem| (is_one_pair && numbers(stem).is_empty()).then(String::new),
    ];
    let mut pictures: Vec<Option<Input>> = pictures.into_iter().map(Some).collect();
    for key in keys {
        let key = |file: Option<&Input>| key(&stem(&file?.path));
        let mut places: BTreeMap<String, (Vec<usize>, Vec<usize>)> = BTreeMap::new();
        for (at, frame) in frames.iter().enumerate() {
            if let Some(key) = key(frame.tree.as_ref()) {
                places.entry(key).or_default().0.push(at);
            }
        }
        for (at, picture) in pictures.iter().enumerate() {
            if let Some(key) = key(picture.as_ref()) {
                places.entry(key).or_default().1.push(at);
            }
        }
        // A key that several share, such as a date, pairs nothing.
        for (trees, candidates) in places.into_values() {
            if let ([frame], [picture]) = (trees.as_slice(), candidates.as_slice())
                && frames[*frame].picture.is_none()
            {
                frames[*frame].picture = pictures[*picture].take();
            }
        }
    }
    pictures.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(names: &str) -> Vec<Input> {
        names.split_whitespace().map(|name| Input::on_disk(name.into())).collect()
    }

    fn arranged(dumps: &str, pictures: &str) -> Vec<String> {
        let mut series = of_dumps(files(dumps), &mut Vec::new());
        pair(&mut series, files(pictures));
        let frame = |frame: &Frame| [&frame.tree, &frame.picture].into_iter().flatten().map(Input::name).join("+");
        series.iter().map(|series| series.frames.iter().map(frame).join(" ")).collect()
    }

    #[test]
    fn numbers_order_a_series_and_names_part_two() {
        assert_eq!(
            arranged("a10.xml a9.xml b1.xml b2.xml.gz home.xml", ""),
            ["a9.xml a10.xml", "b1.xml b2.xml", "home.xml"]
        );
        assert_eq!(arranged("02_cart.xml 01_login.xml", ""), ["01_login.xml 02_cart.xml"]);
        assert_eq!(arranged("cart_2.xml login_1.xml shop_8.xml", ""), ["login_1.xml cart_2.xml", "shop_8.xml"]);
        assert_eq!(arranged("a_1.xml b_2.xml b_3.xml a_4.xml", ""), ["a_1.xml b_2.xml b_3.xml a_4.xml"]);
        assert_eq!(arranged("t1_step1 t1_step2 t2_step1", ""), ["t1_step1 t1_step2", "t2_step1"]);
        assert_eq!(arranged("1_page1 2_page1 3_cart1", ""), ["1_page1 2_page1 3_cart1"]);
    }

    #[test]
    fn a_picture_goes_with_the_one_dump_that_it_fits() {
        assert_eq!(arranged("ui_1.xml ui_2.xml", "shot_02.png shot_3.png"), ["ui_1.xml ui_2.xml+shot_02.png"]);
        assert_eq!(arranged("window.xml", "screen.png"), ["window.xml+screen.png"]);
        assert_eq!(arranged("2026_1.xml 2026_2.xml", "2026_3.png"), ["2026_1.xml 2026_2.xml"]);
    }
}
