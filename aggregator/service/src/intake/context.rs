//! What the intake of votes and of proofs works with.

use std::sync::Arc;

use crate::committees::Committees;
use crate::config::Config;
use crate::metrics::Metrics;
use crate::scheduling::Scheduler;
use crate::store::Store;

pub struct Intake {
    pub config: Arc<Config>,
    pub store: Arc<Store>,
    pub committees: Arc<Committees>,
    pub scheduler: Arc<Scheduler>,
    pub metrics: Arc<Metrics>,
    /// Verifies submissions. In the prover's pool they would wait for the end of a proving stage.
    pub checkers: rayon::ThreadPool,
}
