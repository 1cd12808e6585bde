//! Where a screen shows a secret.

/// The widgets of one screen that show a secret.
#[derive(Clone, Debug, Default)]
pub struct Blackout {
    /// The right edge of the screen's tree.
    pub width: i32,
    pub areas: Vec<[i32; 4]>,
}

impl Blackout {
    /// For a screen whose root has these bounds.
    pub fn on(root: Option<[i32; 4]>) -> Self {
        Blackout { width: root.map_or(0, |[_, _, right, _]| right), areas: Vec::new() }
    }

    pub fn add(&mut self, bounds: [i32; 4]) {
        self.areas.push(bounds);
    }

    pub fn is_empty(&self) -> bool {
        self.areas.is_empty()
    }
}
