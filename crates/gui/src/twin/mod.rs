//! Two builds of an app that get the same events: which widget of one is which of the other, and where they part.
//!
//! ```text
//! screens ──► view ──► align ──► difference ──► noise, agreement ──► parting ──► finding ──► sentence, assertion
//!                        └─► aim, for a device
//! ```
//!
//! Releases that lie years apart differ on every screen. So a difference counts only if a step brings it about, and only
//! as far as the builds are seen to agree on the same thing at other times.

mod again;
mod agreement;
mod aim;
mod align;
mod assertion;
mod difference;
mod finding;
mod history;
mod noise;
mod parting;
mod runs;
mod sentence;
mod shared_texts;
#[cfg(test)]
mod tests;
mod text;
mod view;

pub use self::aim::{are_apart, mirror};
pub use self::difference::Kind;
pub use self::finding::{Finding, Place};
pub use self::runs::{Failure, Round, Step, Twins};
pub use self::shared_texts::SharedTexts;
pub use self::view::ScreenId;
