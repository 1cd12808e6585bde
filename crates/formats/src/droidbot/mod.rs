//! The state and event files of DroidBot, and of its forks Kea and Genie.

pub mod event;
pub mod scan;
pub mod state_file;
pub mod target;
pub mod view;
