//! `tracelode cluster`.

use std::net::SocketAddr;

use tracelode_core::Result;

use super::args::ClusterCommand;
use super::status::Notes;
use super::terminal::{Exit, print, warn};
use crate::engine::cluster::{Address, run_executor, run_scheduler};

fn address(listen: SocketAddr, advertise: Option<&String>) -> Address {
    if !listen.ip().is_loopback() {
        warn(
            "the cluster has no login and no encryption; whoever reaches its ports can read any lake that its executors can",
        );
    }
    Address { listen, advertise: advertise.cloned() }
}

pub(super) async fn run(command: &ClusterCommand) -> Result<Exit> {
    match command {
        ClusterCommand::Scheduler { listen, advertise } => {
            run_scheduler(address(*listen, advertise.as_ref()), |line| Ok(print(line)?)).await
        }
        ClusterCommand::Executor { scheduler, listen, advertise } => {
            run_executor(address(*listen, advertise.as_ref()), scheduler, &Notes).await
        }
    }?;
    Ok(Exit::Done)
}
