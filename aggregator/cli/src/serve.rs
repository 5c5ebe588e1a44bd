//! `hq-aggregator serve`.

use std::io::{self, IsTerminal};

use hq_console::Failure;
use hq_service::{Service, ServiceError};
use tracing::Level;

use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    settings: Settings,
    /// The least that is logged: error, warn or info
    #[arg(long, env = "HQ_LOG", value_name = "LEVEL", default_value = "info")]
    log: Level,
}

pub fn run(args: Args) -> Result<(), Failure> {
    use tracing_subscriber::prelude::*;

    let (mut config, committee) = args.settings.resolve()?;
    config.on_idle = release_memory;
    // Only our own events: recording the prover's spans would slow it.
    let ours = tracing_subscriber::filter::Targets::new().with_target("hq_service", args.log);
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false);
    let lines = lines.with_ansi(io::stderr().is_terminal()).log_internal_errors(false);
    tracing_subscriber::registry().with(ours).with(lines).init();

    let service = Service::start(config, committee).map_err(|error| match error {
        ServiceError::TokenNeeded(_) => {
            Failure::cannot_run(format_args!("{error}; give --admin-token-file"))
        }
        _ => Failure::cannot_run(error),
    })?;
    hq_console::print(format_args!("http://{}", service.address().map_err(Failure::cannot_run)?))?;
    service.run_until_signal().map_err(Failure::cannot_run)
}

/// mimalloc returns freed pages only in the course of later allocations, and each thread its own.
#[allow(unsafe_code, reason = "mimalloc has no safe wrapper for this")]
fn release_memory() {
    // SAFETY: `mi_collect` takes no pointer, and may be called at any time from any thread.
    let collect = || unsafe { libmimalloc_sys::mi_collect(true) };
    rayon::broadcast(|_| collect());
    collect();
}
