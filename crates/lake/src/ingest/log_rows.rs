//! Turns a run's logs into rows of `logs`, `requests` and `crashes`.

use std::ops::ControlFlow;

use tracelode_core::{Error, Result};
use tracelode_formats::Diagnostics;

use super::readers::each_log_line;
use super::recording::{LogFile, LogLine, RequestLine, Run};
use super::tables::Tables;
use crate::row;

pub(super) fn add(tables: &mut Tables, run: &Run, run_id: &str) -> Result<()> {
    run.logs.files.iter().try_for_each(|log| add_file(tables, run, run_id, log))?;
    for LogLine { seq, entry, file, line } in &run.logs.lines {
        tables.push(
            "logs",
            row! {
                run_id: run_id, app: &run.subject.app, seq: *seq, time: entry.time.map(|time| time.0),
                level: entry.level.map(|level| level.into_str()), tag: &entry.tag, pid: entry.pid, tid: entry.tid,
                message: &entry.message, file: file, line: *line,
            },
        )?;
    }
    for RequestLine { seq, request, time } in &run.logs.requests {
        tables.push(
            "requests",
            row! {
                run_id: run_id, app: &run.subject.app, seq: *seq, method: &request.method, url: &request.url,
                status: request.status.map(i32::from), kind: &request.kind, time: *time, duration_ms: request.duration_ms,
            },
        )?;
    }
    for crash in &run.logs.crashes {
        let (found, (app, in_app)) = (&crash.found, run.subject.blame(crash.package.as_deref()));
        tables.push(
            "crashes",
            row! {
                run_id: run_id, app: app, seq: crash.seq, stack_id: found.stack_id, kind: found.kind.into_str(),
                in_app: in_app, in_run: crash.in_run.or(crash.seq.map(|_| true)),
                process: &found.process, pid: found.pid, thread: &found.thread, exception: &found.exception,
                message: &found.message, frame: &found.frame, stack: &found.stack, time: crash.time, file: &crash.file,
                line: found.line,
            },
        )?;
    }
    Ok(())
}

fn add_file(tables: &mut Tables, run: &Run, run_id: &str, log: &LogFile) -> Result<()> {
    let (steps, file, mut stored) = (run.step_finder(&log.clock), log.input.name(), 0);
    // The first reading has reported what is wrong with the file.
    let read = each_log_line(&log.input, &run.subject.secrets, &mut Diagnostics::default(), |line, record| {
        if stored == log.records {
            return ControlFlow::Continue(());
        }
        stored += 1;
        let time = record.time.and_then(|stamp| log.clock.time(stamp));
        let pushed = tables.push(
            "logs",
            row! {
                run_id: run_id, app: &run.subject.app, seq: steps.at(time), time: time, level: record.level,
                tag: record.tag, pid: record.pid, tid: record.tid, message: record.message, file: &file,
            line: line.number,
            },
        );
        pushed.err().map_or(ControlFlow::Continue(()), ControlFlow::Break)
    });
    match read {
        ControlFlow::Break(error) => Err(error),
        _ if stored < log.records => {
            Err(Error::Failed(format!("{}: shrank while it was read; ingest again", log.input.path.display())))
        }
        _ => Ok(()),
    }
}
