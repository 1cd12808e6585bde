//! Ballista's scheduler and executor, taught our operator, our functions and our files.

use std::net::{IpAddr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use ballista_core::extension::SessionConfigExt;
use ballista_core::registry::BallistaFunctionRegistry;
use ballista_executor::executor_process::{ExecutorProcessConfig, start_executor_process};
use ballista_scheduler::cluster::BallistaCluster;
use ballista_scheduler::config::{SchedulerConfig, TaskDistributionPolicy};
use ballista_scheduler::scheduler_process::{create_scheduler, start_grpc_service_with_listener};
use datafusion::execution::runtime_env::RuntimeEnv;
use datafusion::prelude::{SessionConfig, SessionContext};
use datafusion_proto::protobuf::{LogicalPlanNode, PhysicalPlanNode};
use tokio::net::TcpSocket;
use tracelode_core::text::count;
use tracelode_core::{Context, Progress};

use super::Address;
use super::client::{host_and_port, is_ready};
use super::codec::Codec;
use super::files::Lakes;
use super::tasks::Tasks;
use crate::engine::effort::Effort;
use crate::engine::operator::groups_done;
use crate::engine::with_operators;
use crate::{Error, Result};

const HEARTBEAT_SECONDS: u64 = 3;
/// An executor that is silent for so long is taken for dead, and others do its work again.
const SILENCE_SECONDS: u64 = 20;
/// Shuffle files wait this long for the client to fetch a job's rows.
const RESULT_SECONDS: u64 = 300;
const BACKLOG: u32 = 1024;
const NEWS_INTERVAL: Duration = Duration::from_secs(1);

fn runtime() -> Result<Arc<RuntimeEnv>> {
    Ok(Effort::Spilling.runtime().with_object_store_registry(Arc::new(Lakes::default())).build_arc()?)
}

impl Address {
    /// Ballista's scheduler leaves Nagle's algorithm on, which holds each of its answers back for 40 ms.
    /// No upstream issue is known.
    fn prompt_listener(&self) -> std::io::Result<tokio::net::TcpListener> {
        let socket = if self.listen.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.set_nodelay(true)?;
        socket.bind(self.listen)?;
        socket.listen(BACKLOG)
    }

    fn host(&self) -> Result<String> {
        match (&self.advertise, self.listen.ip()) {
            (Some(name), _) => Ok(name.clone()),
            (None, ip) if ip.is_unspecified() => {
                Err(Error::Usage(format!("others cannot connect to {ip}; give this machine's name with --advertise")))
            }
            (None, ip) => Ok(bracketed(ip)),
        }
    }
}

fn bracketed(ip: IpAddr) -> String {
    if ip.is_ipv6() { format!("[{ip}]") } else { ip.to_string() }
}

/// Runs until it is stopped. `listening` gets its URL.
pub(crate) async fn run_scheduler(address: Address, listening: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    super::log::show();
    let (host, runtime) = (address.host()?, runtime()?);
    let listener = address.prompt_listener().context(address.listen)?;
    let port = listener.local_addr().context(address.listen)?.port();
    let session =
        move |config| Ok(with_operators(SessionContext::new_with_config_rt(config, Arc::clone(&runtime)))?.state());
    let config = SchedulerConfig {
        external_host: host.clone(),
        bind_host: bracketed(address.listen.ip()),
        bind_port: port,
        task_distribution: TaskDistributionPolicy::RoundRobin,
        executor_timeout_seconds: SILENCE_SECONDS,
        no_executors_grace_period_seconds: SILENCE_SECONDS,
        expire_dead_executor_interval_seconds: HEARTBEAT_SECONDS,
        finished_job_data_clean_up_interval_seconds: RESULT_SECONDS,
        finished_job_state_clean_up_interval_seconds: RESULT_SECONDS,
        override_config_producer: Some(Arc::new(SessionConfig::new_with_ballista)),
        override_session_builder: Some(Arc::new(session)),
        override_physical_codec: Some(Arc::new(Codec::default())),
        ..SchedulerConfig::default()
    };
    let cluster = BallistaCluster::new_from_config(&config).await.context("the scheduler")?;
    let scheduler = create_scheduler::<LogicalPlanNode, PhysicalPlanNode>(cluster, Arc::new(config)).await;
    listening(&format!("http://{host}:{port}"))?;
    Ok(start_grpc_service_with_listener(listener, scheduler.context("the scheduler")?)
        .await
        .context("the scheduler")?)
}

/// The port for rows and the one for tasks: the given one and the next, or any two.
fn free_ports(first: SocketAddr) -> Result<[u16; 2]> {
    let second = SocketAddr::new(first.ip(), if first.port() == 0 { 0 } else { first.port().saturating_add(1) });
    let both = [TcpListener::bind(first).context(first)?, TcpListener::bind(second).context(second)?];
    Ok([both[0].local_addr().context(first)?.port(), both[1].local_addr().context(second)?.port()])
}

/// Runs until it is stopped.
pub(crate) async fn run_executor(address: Address, scheduler: &str, progress: &dyn Progress) -> Result<()> {
    super::log::show();
    let (host, (scheduler_host, scheduler_port)) = (address.host()?, host_and_port(scheduler)?);
    is_ready(&scheduler_host, scheduler_port)?;
    let ([port, grpc_port], runtime) = (free_ports(address.listen)?, runtime()?);
    let shuffles = tempfile::tempdir().context("the temporary folder")?;
    let functions = BallistaFunctionRegistry::from(&with_operators(SessionContext::new())?.state());
    let config = ExecutorProcessConfig {
        bind_host: bracketed(address.listen.ip()),
        external_host: Some(host.clone()),
        port,
        grpc_port,
        scheduler_host,
        scheduler_port,
        vcores: rayon::current_num_threads(),
        work_dir: Some(shuffles.path().display().to_string()),
        executor_heartbeat_interval_seconds: HEARTBEAT_SECONDS,
        // None of Ballista's, so that ours counts.
        memory_pool_size: Some(0),
        override_runtime_producer: Some(Arc::new(move |_| Ok(Arc::clone(&runtime)))),
        override_execution_engine: Some(Arc::new(Tasks::default())),
        override_function_registry: Some(Arc::new(functions)),
        override_physical_codec: Some(Arc::new(Codec::default())),
        ..ExecutorProcessConfig::default()
    };
    progress.note(&format!("Executor on {host}, ports {port} and {grpc_port}."));
    let news = async {
        let mut told = 0;
        loop {
            tokio::time::sleep(NEWS_INTERVAL).await;
            if std::mem::replace(&mut told, groups_done()) < told {
                progress.note(&format!("Operators have run on {}.", count(told, "group")));
            }
        }
    };
    tokio::select! {
        ended = start_executor_process(Arc::new(config)) => Ok(ended.context("the executor")?),
        () = news => Ok(()),
    }
}
