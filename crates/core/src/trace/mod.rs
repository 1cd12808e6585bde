//! The vocabulary of a recording: widgets, layouts, events, instructions and the names they go by.

mod action;
mod base_model;
pub mod code;
mod event;
mod goal;
mod id;
mod input;
mod instruction;
mod layout;
mod loading;
mod outline;
mod packed;
mod port;
mod rerun;
mod screen;
mod selector;
mod turn;
mod wording;

pub use action::{Action, receiver, widget_at};
pub use base_model::{BaseModel, Relation};
pub use event::{Event, Gap, Lifecycle, Step};
pub use goal::{Goal, Outcome, Sign};
pub use id::{Digest, Id};
pub use input::{Direction, Input, Point};
pub use instruction::{Entry, Execution, Instruction, MAX_DEPTH, MAX_SITES, Member, MethodName, VALUE, unescape};
pub use layout::{Flags, Layout, LayoutError, Widget};
pub use loading::is_indicator;
pub use outline::Outline;
pub use packed::{PackedLayout, WidgetRef};
pub use port::{Port, Ports};
pub use rerun::{Ending, Judge, Reproduced, Rerun};
pub use screen::Screen;
pub use selector::{is_in_row, is_list_class, rows, selectors};
pub use turn::{Change, Turn};
pub use wording::{Target, event_text, label, quoted, short_class, short_id, widget_name};
