//! Plays recorded steps on a device whose app may not go exactly as it did then.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use tracelode_core::Result;
use tracelode_core::trace::{Ending, Input};
use tracelode_gui::rerun::{Landmarks, Step};

use super::session::{Run, Sent};

/// The most steps that are passed over because their screen, such as a pop-up, did not come up.
const MAX_DETOUR: usize = 4;
/// The most presses of BACK on the way to a step's screen.
const MAX_BACK_OUTS: usize = 3;
/// After so many steps in a row that could not be played, the app has gone elsewhere for good.
const MAX_MISSES: usize = 5;

enum Played {
    Done,
    /// This many steps are not needed to go on from here.
    Detour(usize),
    Missed(String),
    Lost(String),
}

/// Plays any selection of steps, in order. `None` if `stop` was set first.
pub(crate) fn replay(run: &mut Run<'_>, steps: &[Step], stop: &AtomicBool) -> Result<Option<Ending>> {
    let (mut ending, mut at, mut misses) = (Ending::default(), 0, 0);
    while at < steps.len() && misses < MAX_MISSES {
        if stop.load(Relaxed) {
            return Ok(None);
        }
        let back_outs = if misses == 0 { MAX_BACK_OUTS } else { 0 };
        match play(run, &steps[at], &steps[at + 1..], back_outs)? {
            Played::Done => {
                (at, misses) = (at + 1, 0);
                ending.is_at_end = at == steps.len();
            }
            Played::Detour(length) => at += length,
            Played::Missed(why) => {
                ending.obstacle.get_or_insert_with(|| format!("at step {}, {why}", steps[at].seq));
                (at, misses) = (at + 1, misses + 1);
            }
            // Ctrl-C also reaches the programs that a device runs.
            Played::Lost(_) if stop.load(Relaxed) => return Ok(None),
            Played::Lost(cause) => {
                ending.obstacle = Some(format!("at step {}, the device was lost: {cause}", steps[at].seq));
                break;
            }
        }
    }
    Ok(Some(ending))
}

fn play(run: &mut Run<'_>, step: &Step, later: &[Step], mut back_outs: usize) -> Result<Played> {
    // The last step is the one on trial, and gets no second chance.
    let may_repeat = !later.is_empty();
    let mut played = send(run, step, may_repeat)?;
    if let Played::Missed(_) = played {
        if let Err(cause) = run.wait()? {
            return Ok(Played::Lost(cause));
        }
        played = send(run, step, may_repeat)?;
    }
    while let Played::Missed(_) = played {
        let screen = Landmarks::of(&run.sight());
        if step.is_meant_for(&screen) {
            break;
        }
        let goes_on_here = |next: &Step| next.screen.is_some() && next.is_meant_for(&screen);
        if let Some(nth) = later.iter().take(MAX_DETOUR).position(goes_on_here) {
            return Ok(Played::Detour(nth + 1));
        }
        if back_outs == 0 {
            break;
        }
        // This may be a pop-up that the recording did not meet.
        let back = if screen.is_in_app() { Input::Key("BACK".into(), None) } else { Input::Launch };
        if let Sent::Lost { cause, .. } = run.send(&back)? {
            return Ok(Played::Lost(cause));
        }
        (played, back_outs) = (send(run, step, may_repeat)?, back_outs - 1);
    }
    Ok(played)
}

fn send(run: &mut Run<'_>, step: &Step, may_repeat: bool) -> Result<Played> {
    let before = run.sight();
    let input = match step.aim(&before) {
        Ok(input) => input,
        Err(why) => return Ok(Played::Missed(why)),
    };
    Ok(match run.send(&input)? {
        // The app may not have noticed the event.
        Sent::Done { .. } if may_repeat && step.had_effect && run.screen().layout == before.layout => {
            match send(run, step, false)? {
                lost @ Played::Lost(_) => lost,
                _ => Played::Done,
            }
        }
        Sent::Done { .. } => Played::Done,
        Sent::Refused { fault, .. } => Played::Missed(fault.to_string()),
        Sent::Lost { cause, .. } => Played::Lost(cause),
    })
}
