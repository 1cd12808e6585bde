//! Explores an app on one device or several, and stores the runs in the lake.

mod folder;
mod fuzzing;
mod image_store;
mod memory;
mod pixel_policy;
mod policy;
mod schedule;
#[cfg(test)]
mod tests;
mod texts;
mod twin;
mod worker;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tracelode_core::text::count;
use tracelode_core::{Error, Progress, Result};
use tracelode_gui::explore::{Avoided, Strategy, Texts};
use tracelode_lake::ingest::Summary;
use tracelode_lake::{Lake, Notes, ingest};

use self::folder::Exploration;
pub use self::fuzzing::Fuzzing;
use self::policy::Policy;
use self::schedule::Schedule;
pub use self::schedule::Totals;
pub use self::texts::{offer_texts, read_texts};
use self::worker::Worker;
use super::{Session, Source, history};

const DEFAULT_EVENTS: u64 = 2000;
const DEFAULT_RUN_LENGTH: usize = 100;

/// What was asked for. Each run's header has a copy, which is all that it takes to resume.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub strategy: Option<Strategy>,
    pub events: Option<u64>,
    pub seconds: Option<f64>,
    pub seed: Option<u64>,
    pub run_length: Option<usize>,
    pub avoid: Vec<String>,
}

pub struct Request {
    pub plan: Plan,
    pub texts: Texts,
    /// The folder of all explorations.
    pub out: PathBuf,
    pub resume: bool,
    /// With this, the strategy chooses only the events between operations.
    pub fuzzing: Option<Fuzzing>,
}

pub struct Explored {
    pub totals: Totals,
    /// This exploration's recordings.
    pub folder: PathBuf,
    /// `None` if there was nothing to store.
    pub stored: Option<Summary>,
    /// Why it ended early. What it had recorded was stored all the same.
    pub failure: Option<Error>,
}

impl Plan {
    /// With what this leaves open taken from an earlier plan.
    fn over(mut self, earlier: Plan) -> Plan {
        if !self.has_budget() {
            (self.events, self.seconds) = (earlier.events, earlier.seconds);
        }
        self.avoid.retain(|name| !earlier.avoid.contains(name));
        self.avoid.extend(earlier.avoid);
        self.strategy = self.strategy.or(earlier.strategy);
        self.run_length = self.run_length.or(earlier.run_length);
        Plan { seed: self.seed.or(earlier.seed), ..self }
    }

    fn has_budget(&self) -> bool {
        self.events.is_some() || self.seconds.is_some()
    }

    fn event_budget(&self) -> Option<u64> {
        if self.has_budget() { self.events } else { Some(DEFAULT_EVENTS) }
    }

    fn time_budget(&self) -> Option<Duration> {
        self.seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
    }
}

/// Drives until the budget is spent or `stop` is set. It holds the lake's write lock only before and after.
pub fn explore(
    lake: &Lake,
    mut sessions: Vec<Session>,
    request: &Request,
    stop: &AtomicBool,
    progress: &dyn Progress,
) -> Result<Explored> {
    let is_foreign = |app: &&str| request.fuzzing.as_ref().is_some_and(|it| !it.spec.is_for(app));
    if let Some(app) = sessions.iter().map(|session| session.app().name.as_str()).find(is_foreign) {
        return Err(Error::Usage(format!("the device runs {app}, which is not among the `apps` of the property file")));
    }
    catch_up(lake, &request.out, progress)?;
    sessions.iter().try_for_each(|session| history::check_is_same_site(&lake.snapshot()?, session.app()))?;

    let apps: Vec<&str> = sessions.iter().map(|session| session.app().name.as_str()).collect();
    let (exploration, plan) = match request.resume.then(|| Exploration::resume(&request.out, &apps)).transpose()? {
        Some(Some((exploration, earlier))) => (exploration, request.plan.clone().over(earlier)),
        Some(None) if !request.plan.has_budget() => {
            let (out, app) = (request.out.display(), apps.first().unwrap_or(&""));
            return Err(Error::Failed(format!("{out}: there is no exploration of {app} to resume")));
        }
        _ => (Exploration::create(&request.out)?, request.plan.clone()),
    };
    let strategy = plan.strategy.unwrap_or(Strategy::Calibrated);
    if let Some(cause) = sessions.iter().find_map(|session| misfit(&plan, strategy, session.source())) {
        exploration.close();
        return Err(Error::Usage(cause));
    }

    progress.status("reading earlier runs");
    for session in &mut sessions {
        session.join_test(history::latest_test(&lake.snapshot()?, &session.app().name)?);
    }
    let mut memory = memory::Memory::new(lake.snapshot()?, strategy);
    let mut workers = Vec::new();
    for mut session in sessions {
        let mut policy =
            Policy::new(strategy, request.texts.clone(), Avoided { names: plan.avoid.clone(), account: None });
        policy.learn(memory.experience(session.app(), session.test(), progress)?);
        if !strategy.reads_trees() {
            session.film();
        }
        workers.push(Worker::new(session, policy, request.fuzzing.clone()));
    }
    // Exploring again must make other choices, whatever the seed.
    let salt = memory.salt();

    let name = if request.fuzzing.is_some() { "fuzz".into() } else { strategy.name() };
    let (totals, failure) = Schedule::new(&plan, name, &exploration, salt, stop, progress).run(workers);
    let folder = exploration.path.clone();
    let stored = exploration.close().then(|| store(lake, std::slice::from_ref(&folder), progress)).transpose();
    let stored = stored.map_err(|error| {
        let also = failure.iter().map(|failure| format!("{failure}\n")).collect::<String>();
        Error::Failed(format!("{also}{error}\nThe recordings are kept in {}.", folder.display()))
    })?;
    Ok(Explored { totals, folder, stored, failure })
}

/// Why a device, as it was asked for, cannot serve a strategy.
fn misfit(plan: &Plan, strategy: Strategy, source: &Source) -> Option<String> {
    Some(match (strategy.reads_trees(), source.keeps_trees) {
        (true, false) => {
            "--no-trees needs a strategy that sees only screenshots, such as `explore --strategy pixels`".into()
        }
        (false, false) if !plan.avoid.is_empty() => {
            "--avoid knows controls by their tree, so it does not go with --no-trees".into()
        }
        (false, _) if source.is_replay() => {
            format!("{} gives no screenshots, which --strategy {} needs", source.url, strategy.name())
        }
        _ => return None,
    })
}

fn store(lake: &Lake, folders: &[PathBuf], progress: &dyn Progress) -> Result<Summary> {
    ingest::ingest(lake, folders, &ingest::Options::default(), progress)
}

/// Stores what a killed exploration left behind. It also shows, before any time is spent, that the lake can be written.
fn catch_up(lake: &Lake, out: &Path, progress: &dyn Progress) -> Result<()> {
    let (mut earlier, forgotten) = (folder::finished(out)?, Notes::Forgotten.read(lake.folder())?);
    let forgotten: HashSet<&Path> = forgotten.iter().filter_map(|source| Path::new(source).parent()).collect();
    earlier.retain(|folder| folder.canonicalize().is_ok_and(|folder| !forgotten.contains(folder.as_path())));
    if earlier.is_empty() {
        return lake.begin(progress).map(drop);
    }
    let summary = store(lake, &earlier, progress)?;
    if let runs @ 1.. = summary.added + summary.replaced {
        progress.note(&format!("Stored {} from {} that the lake lacked.", count(runs, "earlier run"), out.display()));
    }
    Ok(())
}
