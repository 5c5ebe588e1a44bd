//! `hq-aggregator backup`.

use std::path::PathBuf;

use hq_console::{Failure, FileKind, OrFail, Output};

#[derive(clap::Args)]
pub struct Args {
    /// The service's folder; the service may be running
    #[arg(long, env = "HQ_DATA", value_name = "DIR")]
    data: PathBuf,
    /// The backup. To restore it, make it aggregator.sqlite in an empty folder
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace a file that is not a backup
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let out = Output::new(&args.out, FileKind::backup(), args.force)?;
    out.write_with(|draft| hq_service::backup(&args.data, draft).or_cannot_run("no backup"))?;
    hq_console::note(format_args!("wrote {}", args.out.display()));
    Ok(())
}
