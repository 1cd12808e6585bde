//! Runs queries on Apache DataFusion Ballista. The client plans them and writes their tables; executors only read.

#[cfg(feature = "cluster")]
mod client;
#[cfg(feature = "cluster")]
mod codec;
#[cfg(feature = "cluster")]
mod files;
#[cfg(feature = "cluster")]
mod log;
#[cfg(feature = "cluster")]
mod servers;
#[cfg(feature = "cluster")]
mod tasks;
#[cfg(feature = "cluster")]
mod windows;

use std::net::SocketAddr;

#[cfg(feature = "cluster")]
pub(crate) use self::client::Cluster;
#[cfg(feature = "cluster")]
pub(crate) use self::servers::{run_executor, run_scheduler};
#[cfg(not(feature = "cluster"))]
mod absent;
#[cfg(not(feature = "cluster"))]
pub(crate) use self::absent::{Cluster, run_executor, run_scheduler};

/// Where a server listens.
#[cfg_attr(not(feature = "cluster"), expect(dead_code))]
pub(crate) struct Address {
    /// Port 0 is any free one.
    pub listen: SocketAddr,
    /// The name by which others reach it, if that is not the address above.
    pub advertise: Option<String>,
}
