//! Keeps passwords out of the lake.
//!
//! Screens stream to the lake before their run's steps are known. So from its first password field on, a recording is
//! only searched for its passwords, and is then read again with those concealed.

mod pictures;
mod search;
mod stored;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::Arc;

use tracelode_core::Result;
use tracelode_core::secrets::Secrets;

use self::search::Search;
pub(super) use self::stored::{Found, conceal_after_ingest};
pub use self::stored::{conceal_passwords, holds_passwords};
use super::Options;
use super::identity::Identity;
use super::readers::{Reading, Recording, Sink};
use super::recording::Piece;

/// Gives the passwords that it found, since another file may repeat them.
pub(super) fn read(recording: &Recording, options: &Options, sink: Sink<'_>) -> Result<Option<Found>> {
    let search = RefCell::new(Search::new(&options.secrets));
    let (mut found, sent) = (Found::default(), Cell::new(0_usize));
    // The readings that were held back, each as the id and the app of its run.
    let held = RefCell::new(VecDeque::new());
    let pieces = &|pieces: Vec<Piece>| {
        let mut search = search.borrow_mut();
        pieces.iter().for_each(|piece| search.piece(piece));
        if search.secrets.has_fields() { Ok(()) } else { (sink.pieces)(pieces) }
    };
    let readings = &|reading: Reading| {
        let mut search = search.borrow_mut();
        reading.run.iter().for_each(|run| search.run(run));
        if search.secrets.has_fields() {
            held.borrow_mut().push_back(reading.run.map(|run| (Identity::of(&run).run_id, run.subject.app.clone())));
            return Ok(());
        }
        sent.set(sent.get() + 1);
        (sink.readings)(concealed(reading, &options.secrets))
    };
    recording.read(options, &options.secrets, Sink { pieces, readings, ..sink })?;
    let secrets = Arc::new(search.into_inner().secrets);
    if !secrets.has_fields() {
        return Ok(None);
    }

    held.borrow().iter().flatten().for_each(|(_, app)| found.add(app, &secrets));
    let readings = &|reading: Reading| {
        if sent.replace(sent.get().saturating_sub(1)) > 0 {
            return Ok(());
        }
        let unconcealed_id = held.borrow_mut().pop_front().flatten().map(|(run_id, _)| run_id);
        (sink.readings)(concealed(Reading { unconcealed_id, ..reading }, &secrets))
    };
    recording.read(options, &secrets, Sink { readings, reruns: &|_| Ok(()), ..sink })?;
    Ok((!secrets.is_empty()).then_some(found))
}

/// An issue may quote a damaged line, and goes to the terminal and the memo too.
fn concealed(mut reading: Reading, secrets: &Secrets) -> Reading {
    reading.issues.iter_mut().for_each(|issue| _ = secrets.conceal_in(&mut issue.message));
    reading
}
