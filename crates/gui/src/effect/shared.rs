//! Slices that are held once. Most screens of a large app differ from another in one row or one item.

use std::hash::Hash;
use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashSet;

/// The counts of a slice, and its entry in the set.
const SLICE_BYTES: usize = 48;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shared<T>(Arc<[T]>);

impl<T> Deref for Shared<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'a, T> IntoIterator for &'a Shared<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

pub(super) struct Shelf<T> {
    slices: FxHashSet<Arc<[T]>>,
    pub bytes: usize,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Shelf { slices: FxHashSet::default(), bytes: 0 }
    }
}

impl<T: Hash + Eq> Shelf<T> {
    pub fn share(&mut self, slice: Vec<T>) -> Shared<T> {
        if let Some(known) = self.slices.get(&*slice) {
            return Shared(Arc::clone(known));
        }
        self.bytes += SLICE_BYTES + size_of_val(&*slice);
        let slice = Arc::<[T]>::from(slice);
        self.slices.insert(Arc::clone(&slice));
        Shared(slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_equal_slice_costs_nothing_more() {
        let mut shelf = Shelf::default();
        let (first, bytes) = (shelf.share(vec![1_u32, 2]), shelf.bytes);
        assert!(std::ptr::eq(&*first, &*shelf.share(vec![1, 2])));
        assert_eq!(shelf.bytes, bytes);
        assert_eq!(*shelf.share(vec![2]), [2]);
        assert_eq!(shelf.bytes, bytes + SLICE_BYTES + 4);
    }
}
