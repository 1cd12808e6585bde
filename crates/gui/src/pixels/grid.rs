//! The screen as squares, each with a hash of its patch.

use tracelode_core::trace::Point;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::picture::{Picture, cell_side};

/// Whole squares only: a rest at the right or the bottom belongs to the last of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Grid {
    side: usize,
    columns: usize,
    rows: usize,
}

impl Grid {
    pub fn over(size: (usize, usize)) -> Self {
        let side = cell_side(size);
        Grid { side, columns: size.0 / side, rows: size.1 / side }
    }

    pub fn cells(self) -> usize {
        self.columns * self.rows
    }

    pub fn bounds(self, cell: usize) -> [i32; 4] {
        let (x, y) = (cell % self.columns * self.side, cell / self.columns * self.side);
        [x, y, x + self.side, y + self.side].map(|it| it as i32)
    }

    pub fn centre(self, cell: usize) -> Point {
        let [left, top, right, bottom] = self.bounds(cell);
        ((left + right) / 2, (top + bottom) / 2)
    }

    /// The nearest cell, for a point that is outside.
    pub fn cell_at(self, (x, y): Point) -> usize {
        let along = |at: i32, count: usize| (at.max(0) as usize / self.side).min(count - 1);
        along(y, self.rows) * self.columns + along(x, self.columns)
    }

    pub fn cells_under(self, [left, top, right, bottom]: [i32; 4]) -> impl Iterator<Item = usize> {
        let (first, last) = (self.cell_at((left, top)), self.cell_at((right - 1, bottom - 1)));
        let columns = first % self.columns..=last % self.columns;
        (first / self.columns..=last / self.columns)
            .flat_map(move |row| columns.clone().map(move |column| row * self.columns + column))
    }

    /// A hash of each cell's pixels.
    pub fn patches(self, picture: &Picture) -> Vec<u64> {
        let mut patches = vec![0; self.cells()];
        for (row, hashes) in patches.chunks_exact_mut(self.columns).enumerate() {
            for y in row * self.side..(row + 1) * self.side {
                for (hash, line) in hashes.iter_mut().zip(picture.row(y).chunks_exact(self.side * 4)) {
                    *hash = xxh3_64_with_seed(line, *hash);
                }
            }
        }
        patches
    }

    /// The cell, and all that are joined to it, side by side, by the same patch.
    pub fn flood(self, patches: &[u64], start: usize) -> Vec<usize> {
        let (mut cells, mut is_reached) = (vec![start], vec![false; patches.len()]);
        is_reached[start] = true;
        let mut done = 0;
        while let Some(&cell) = cells.get(done) {
            done += 1;
            let column = cell % self.columns;
            let neighbours = [
                (column > 0).then(|| cell - 1),
                (column + 1 < self.columns).then_some(cell + 1),
                cell.checked_sub(self.columns),
                Some(cell + self.columns),
            ];
            for next in neighbours.into_iter().flatten().filter(|&next| patches.get(next) == Some(&patches[start])) {
                if !std::mem::replace(&mut is_reached[next], true) {
                    cells.push(next);
                }
            }
        }
        cells
    }
}
