//! `hq-aggregator serve`.

use std::process::Command;
use std::{env, io};

use hq_console::Failure;
use hq_service::{Service, ServiceError};

use crate::process::{Log, release_memory};
use crate::settings::Settings;

pub const PROVE_JOB: &str = "prove-job";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    log: Log,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let (mut config, committee) = args.settings.resolve()?;
    config.on_idle = release_memory;
    config.spare_prover = Some(spare_prover);
    args.log.start();

    let service = Service::start(config, committee).map_err(|error| match error {
        ServiceError::OtherRetention { .. } => Failure::cannot_run(format_args!(
            "{error}; to change it, start once with --change-retention"
        )),
        _ => Failure::cannot_run(error),
    })?;
    hq_console::print(format_args!("http://{}", service.address().map_err(Failure::cannot_run)?))?;
    service.run_until_signal().map_err(Failure::cannot_run)
}

pub fn prove_job() -> Result<(), Failure> {
    hq_service::prove_piped_job().map_err(Failure::cannot_run)
}

fn spare_prover() -> io::Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.arg(PROVE_JOB);
    Ok(command)
}
