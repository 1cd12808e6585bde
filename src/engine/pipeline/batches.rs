//! Deals apps into batches, each of which a stage computes with one query.

use std::collections::BTreeMap;

use tracelode_lake::AppSet;

use crate::engine::memory::{queries_at_once, spillable_bytes};

/// What a row of these tables takes in memory on its way through the stages.
pub(super) const ROW_BYTES: [(&str, u64); 2] = [("steps", 400), ("widgets", 200)];

/// Apps that follow each other by name, so that the range of a page says whether it has any of them.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Batch {
    pub apps: AppSet,
    pub bytes: u64,
}

/// The size at which each query's sorts and joins stay in memory.
pub(super) fn batch_bytes() -> u64 {
    (spillable_bytes() / queries_at_once().max(2) / 2) as u64
}

/// The largest come first, so that the small ones fill the time that they take.
pub(super) fn deal(apps: AppSet, sizes: &BTreeMap<String, u64>, most_bytes: u64) -> Vec<Batch> {
    let mut batches = vec![Batch::default()];
    for app in apps {
        let bytes = sizes.get(&app).copied().unwrap_or(0);
        match batches.last_mut() {
            Some(last) if last.bytes == 0 || last.bytes + bytes <= most_bytes => {
                last.apps.insert(app);
                last.bytes += bytes;
            }
            _ => batches.push(Batch { apps: [app].into(), bytes }),
        }
    }
    batches.sort_by_key(|batch| std::cmp::Reverse(batch.bytes));
    batches
}

/// How many times over the batches together read those row groups that any of them needs.
pub(super) fn times_read(batches: &[Batch], row_groups: &[(u64, [Vec<u8>; 2])]) -> f64 {
    let ends =
        |batch: &Batch| Some((batch.apps.first()?.clone().into_bytes(), batch.apps.last()?.clone().into_bytes()));
    let mut ranges: Vec<(Vec<u8>, Vec<u8>)> = batches.iter().filter_map(ends).collect();
    ranges.sort();
    let (mut read, mut needed) = (0, 0);
    for (rows, [least, greatest]) in row_groups {
        let before = ranges.partition_point(|(_, last)| last < least);
        let readers = ranges.partition_point(|(first, _)| first <= greatest).saturating_sub(before) as u64;
        (read, needed) = (read + rows * readers, needed + rows * readers.min(1));
    }
    read as f64 / needed.max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dealt() -> Vec<Batch> {
        let sizes = [("a", 4), ("b", 5), ("c", 90), ("d", 3), ("f", 8)].map(|(app, bytes)| (app.to_owned(), bytes));
        deal("abcdef".chars().map(String::from).collect(), &sizes.into(), 10)
    }

    #[test]
    fn a_large_app_is_alone_and_first() {
        let names: Vec<String> = dealt().into_iter().map(|batch| batch.apps.into_iter().collect()).collect();
        assert_eq!(names, ["c", "ab", "f", "de"]);
    }

    #[test]
    fn mixed_row_groups_are_read_by_every_batch() {
        let times = |groups: &[[&str; 2]]| {
            times_read(&dealt(), &groups.iter().map(|ends| (10, ends.map(Vec::from))).collect::<Vec<_>>())
        };
        assert_eq!([times(&[["a", "b"], ["c", "d"], ["x", "z"]]), times(&[["a", "f"], ["b", "g"]])], [1.5, 4.0]);
    }
}
