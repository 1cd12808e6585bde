//! Which fingers are on a panel, in each of the kernel's three ways to say so.

use std::collections::BTreeMap;

use super::line::Signal;
use crate::gesture::Position;

/// The fingers at the end of a frame.
pub struct Frame {
    pub fingers: Vec<Position>,
    /// Whether none of them was down in the frame before.
    pub are_all_new: bool,
    /// Whether the frame says that a finger was lifted.
    pub has_lift: bool,
}

#[derive(Default)]
pub struct Contacts {
    /// Protocol B: the last values of each slot, which outlast its touches.
    positions: BTreeMap<i32, Position>,
    /// Protocol B: the tracking id of each slot in use, and whether it came in this frame.
    tracked: BTreeMap<i32, (i32, bool)>,
    slot: i32,
    has_tracking_ids: bool,
    /// Protocol A: the contacts that this frame has listed, once the device is known to list them.
    listed: Option<Vec<Position>>,
    /// Protocol A: the contact that is being listed.
    contact: Position,
    /// Protocol A: some drivers lift a finger by listing it with no pressure or size. Others never measure these.
    measures_force: [bool; 2],
    is_weightless: bool,
    single: Position,
    touching: Option<bool>,
    has_lift: bool,
}

impl Contacts {
    pub fn take(&mut self, signal: &Signal) {
        match *signal {
            Signal::Slot(slot) => self.slot = slot,
            Signal::TrackingId(id) => {
                self.has_tracking_ids = true;
                if id < 0 {
                    self.tracked.remove(&self.slot);
                    (self.has_lift, self.is_weightless) = (true, true);
                } else if self.tracked.get(&self.slot).is_none_or(|&(known, _)| known != id) {
                    self.tracked.insert(self.slot, (id, true));
                }
            }
            Signal::Position(axis, value) => {
                self.positions.entry(self.slot).or_default()[axis] = Some(value);
                self.contact[axis] = Some(value);
            }
            Signal::SinglePosition(axis, value) => self.single[axis] = Some(value),
            Signal::Force(measure, 0) => self.is_weightless |= self.measures_force[measure],
            Signal::Force(measure, _) => self.measures_force[measure] = true,
            Signal::Touching(is_touching) => {
                self.touching = Some(is_touching);
                self.has_lift |= !is_touching;
            }
            Signal::EndOfContact => {
                let (contact, is_weightless) = (std::mem::take(&mut self.contact), self.is_weightless);
                self.listed.get_or_insert_default().extend((contact != [None; 2] && !is_weightless).then_some(contact));
                self.is_weightless = false;
            }
            _ => {}
        }
    }

    pub fn end_frame(&mut self) -> Frame {
        let position = |slot| self.positions.get(slot).copied();
        let mut are_all_new = false;
        let mut fingers = if let Some(listed) = &mut self.listed {
            std::mem::take(listed)
        } else if self.has_tracking_ids {
            are_all_new = self.tracked.values().all(|&(_, is_new)| is_new);
            self.tracked.keys().map(|slot| position(slot).unwrap_or_default()).collect()
        } else {
            Vec::from_iter((self.touching == Some(true)).then(|| position(&self.slot).unwrap_or(self.single)))
        };
        // A pen or finger that hovers has a position too.
        if self.touching == Some(false) {
            fingers.clear();
        }
        self.tracked.values_mut().for_each(|(_, is_new)| *is_new = false);
        (self.contact, self.is_weightless) = ([None; 2], false);
        Frame { fingers, are_all_new, has_lift: std::mem::take(&mut self.has_lift) }
    }

    /// After a loss, any remembered value may be stale.
    pub fn forget(&mut self) {
        *self = Contacts {
            slot: self.slot,
            has_tracking_ids: self.has_tracking_ids,
            listed: self.listed.as_ref().map(|_| Vec::new()),
            measures_force: self.measures_force,
            ..Contacts::default()
        };
    }
}
