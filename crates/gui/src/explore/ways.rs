//! The shortest ways from the events on offer to all others.
//!
//! A way goes from event to event, each of which has brought up the next before. It needs no states, of which an app
//! with panels and menus that open independently has too many.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::focus::Focus;
use super::knowledge::{Here, Knowledge, Tries};

/// Tries without success that are added to those of each event, since one success proves little.
const PSEUDO_COUNT: f64 = 0.3;
/// Above 1, because an event that goes astray costs the way back as well as another try.
const RISK_EXPONENT: f64 = 1.3;
/// In steps. A restart is often the shortest way home, but it wipes the history that many faults need.
const RESTART_COST: f64 = 3.0;
const FORM_COST: f64 = 3.0;
/// What it is worth to go round an event that will get no verdict.
const DETOUR: f64 = 4.0;
const MAX_COST: f64 = 30.0;

#[derive(Clone, Copy)]
pub(super) struct Way {
    /// The expected number of steps until the event is on offer.
    pub cost: f64,
    /// The event to send now, and which of its members if that matters.
    pub first: (usize, Option<usize>),
}

/// For each event that can be reached. The search ends at `goal`.
pub(super) fn ways(known: &Knowledge, here: &[Here<'_>], focus: Focus, goal: Option<usize>) -> Vec<Option<Way>> {
    let events = &known.events;
    let (mut ways, mut queue) = (vec![None; events.len()], BinaryHeap::new());
    for &Here { event, .. } in here {
        ways[event] = Some(Way { cost: 0.0, first: (event, None) });
        queue.push(Reverse((0, event)));
    }
    // The bits of positive numbers sort as the numbers do.
    while let Some(Reverse((bits, number))) = queue.pop().filter(|Reverse((_, number))| Some(*number) != goal) {
        let event = &events[number];
        let Some(way) = ways[number].filter(|way: &Way| way.cost.to_bits() == bits && event.weight > 0.0) else {
            continue;
        };
        let toll =
            if event.is_restart { RESTART_COST } else { 0.0 } + if event.form.is_some() { FORM_COST } else { 0.0 };
        let toll = toll + DETOUR * (1.0 - focus.on(event));
        let mut follow = |tries: &Tries, presence: f64, member: Option<usize>| {
            for (&next, &times) in &tries.opens {
                let share = presence * f64::from(times) / (f64::from(tries.count) + PSEUDO_COUNT);
                let cost = way.cost + toll + share.powf(-RISK_EXPONENT);
                if cost <= MAX_COST && ways[next].is_none_or(|best: Way| cost < best.cost) {
                    ways[next] = Some(Way { cost, first: if bits == 0 { (number, member) } else { way.first } });
                    queue.push(Reverse((cost.to_bits(), next)));
                }
            }
        };
        follow(&event.tries, 1.0, None);
        let present = here.iter().find(|it| bits == 0 && it.event == number).map(|it| &it.members);
        for (nth, member) in event.members.iter().enumerate() {
            // The way off a new page is a link that it shares with others.
            let own = (event.outcomes.len() > 1).then_some(&member.tries);
            let Some(tries) = known.tries_elsewhere(event, member).or(own) else { continue };
            let usually = (f64::from(member.sightings + 1) / f64::from(event.sightings + 1)).min(1.0);
            let presence = present.map_or(usually, |members| f64::from(members.contains(&nth)));
            if presence > 0.1 {
                follow(tries, presence, Some(nth));
            }
        }
    }
    ways
}
