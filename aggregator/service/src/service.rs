//! Starting, running and stopping the service's threads.

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::{io, thread};

use hq_circuits::{Committee, CommitteeId, ThresholdError};
use hq_prover::NoRecursion;
use tokio::sync::{broadcast, watch};

use crate::metrics::Metrics;
use crate::proving::{self, Desk, NewProof};
use crate::store::Store;
use crate::{
    Config, NatsError, SlotClock, Token, Workers, admin_token, committees, http, intake, janitor,
    shares, terms,
};

/// A service that has opened its data and its port.
pub struct Service {
    shared: Arc<Shared>,
    listener: TcpListener,
    workers: Option<Workers>,
    retain_ms: i64,
}

/// Why the service cannot start, go on, or take a committee.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum ServiceError {
    #[error("cannot use {}: {cause}", .file.display())]
    AdminToken { file: PathBuf, cause: io::Error },
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: SocketAddr, cause: io::Error },
    #[error("cannot use {}: {cause}", .folder.display())]
    Data { folder: PathBuf, cause: io::Error },
    #[error("another aggregator is using {}", .0.display())]
    InUse(PathBuf),
    #[error("{} is not an aggregator's data folder", .0.display())]
    NoData(PathBuf),
    #[error(
        "{} holds a backup beside another database's aggregator.sqlite-wal; restore it into an \
         empty folder",
        .0.display()
    )]
    ForeignLog(PathBuf),
    #[error(
        "the data folder is for {}, and this start is for {}; start it as before, or use a new folder",
        mode(*.kept), mode(*.given)
    )]
    OtherClock { kept: Option<SlotClock>, given: Option<SlotClock> },
    #[error(
        "the data folder's votes did not come in their slots by this genesis time and slot length; \
         start it as before, or use a new folder"
    )]
    VotesOfAnotherClock,
    #[error("the data folder keeps a slot for {kept} seconds, and this start asks for {given}")]
    OtherRetention { kept: u64, given: u64 },
    #[error("the database has version {0}, which this release does not read")]
    DataVersion(u32),
    #[error("the database failed: {0}")]
    Database(String),
    #[error(transparent)]
    Threshold(#[from] ThresholdError),
    #[error(
        "the data folder belongs to other committees than {0}; start with one of those and load \
         this one with PUT /v1/admin/committees/{{first_slot}}, or use a new folder"
    )]
    UnknownCommittee(CommitteeId),
    #[error(
        "another committee has voted at slot {slot}; start after it, or pass ?discard=true to delete those votes"
    )]
    VotesOfAnotherCommittee { slot: u32 },
    #[error(transparent)]
    Nats(#[from] NatsError),
    #[error(transparent)]
    NoRecursion(#[from] NoRecursion),
    #[error("the memory limit must allow a merge, which takes {} MiB", .0.div_ceil(1 << 20))]
    TooLittleMemory(u64),
    #[error("the {0} thread crashed")]
    Crashed(&'static str),
    #[error(transparent)]
    Io(#[from] io::Error),
}

fn mode(clock: Option<SlotClock>) -> String {
    clock.map_or("quorum mode".into(), |SlotClock { genesis_time, slot_ms }| {
        format!("a chain with genesis time {genesis_time} and slots of {slot_ms} ms")
    })
}

#[doc(hidden)]
impl From<rusqlite::Error> for ServiceError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error.to_string())
    }
}

/// What the threads and the HTTP tasks have in common.
pub struct Shared {
    pub config: Config,
    pub admin_token: Token,
    pub store: Store,
    pub committees: committees::Cache,
    pub desk: Desk,
    /// Verifies submissions. In the prover's pool they would wait for the end of a proving stage.
    pub checkers: rayon::ThreadPool,
    pub metrics: Metrics,
    pub proofs: broadcast::Sender<NewProof>,
    pub stopping: watch::Sender<bool>,
}

impl Shared {
    /// Completes when the service begins to stop.
    pub async fn stopped(&self) {
        // The sender is `self`'s, so the channel cannot close first.
        let _ = self.stopping.subscribe().wait_for(|stopping| *stopping).await;
    }
}

impl Service {
    /// Opens the data folder and the port. `committee` sits from slot 0 of a new folder.
    pub fn start(config: Config, committee: Committee) -> Result<Self, ServiceError> {
        let address = config.listen;
        committees::check_settings(&config, &committee)?;
        let workers = config.nats.as_ref().map(Workers::connect).transpose()?;
        let metrics = Metrics::new();
        metrics.is_aggregator.set(1);
        let errors = metrics.storage_errors.clone();
        let (store, terms) = Store::open(&config.data, config.max_data_bytes, errors, |db| {
            terms::agree(db, &config)
        })?;
        let admin_token = config.admin_token.clone();
        let shared = Arc::new(Shared {
            admin_token: admin_token.map_or_else(|| admin_token::of_folder(&config.data), Ok)?,
            store,
            committees: committees::Cache::default(),
            desk: Desk::new(&config),
            checkers: rayon::ThreadPoolBuilder::new().build().map_err(io::Error::other)?,
            proofs: broadcast::Sender::new(256),
            stopping: watch::Sender::new(false),
            metrics,
            config,
        });
        shared.seat_at_start(committee)?;
        let listener =
            TcpListener::bind(address).map_err(|cause| ServiceError::Listen { address, cause })?;
        shared.store.write(|db| {
            terms::record(db, &shared.config, terms, shared.store.now())?;
            shares::close_backed(&shared, db)?;
            shared.log_present_committee(db)
        })?;
        Ok(Self { shared, listener, workers, retain_ms: terms.retain_ms })
    }

    /// The address listened on, which tells the port if 0 was asked for.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Serves until SIGTERM, SIGHUP or Ctrl-C, then finishes the requests and the proof under way.
    pub fn run_until_signal(self) -> Result<(), ServiceError> {
        let Self { shared, listener, workers, retain_ms } = self;
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(2)
            .max_blocking_threads(8)
            .enable_all()
            .build()?;
        let (submissions, inbox) = mpsc::sync_channel(intake::MAX_WAITING);
        let (serving, served) = mpsc::channel::<()>();
        let threads = [
            spawn("intake", &shared, move |shared| intake::run(shared, &inbox))?,
            spawn("prover", &shared, move |shared| proving::run(shared, workers.as_ref()))?,
            spawn("janitor", &shared, move |shared| janitor::run(shared, retain_ms, &served))?,
        ];

        let outcome = runtime.block_on(http::serve(listener, shared.clone(), submissions));
        shared.desk.close();
        drop((runtime, serving));
        for (name, thread) in threads {
            thread.join().map_err(|_| ServiceError::Crashed(name))?;
        }
        tracing::info!("stopped");
        Ok(outcome?)
    }
}

/// A thread whose end, even by a panic, stops the service: half a service would look healthy.
fn spawn(
    name: &'static str,
    shared: &Arc<Shared>,
    work: impl FnOnce(&Shared) + Send + 'static,
) -> io::Result<(&'static str, thread::JoinHandle<()>)> {
    struct StopOnDrop(Arc<Shared>);
    impl Drop for StopOnDrop {
        fn drop(&mut self) {
            self.0.stopping.send_replace(true);
        }
    }
    let guard = StopOnDrop(shared.clone());
    Ok((name, thread::Builder::new().name(name.into()).spawn(move || work(&guard.0))?))
}

/// A panic under one of these locks stops the service, which must still be able to wind down.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
