//! `--checkpoint FILE` and `--save-checkpoint FILE`.

use std::path::PathBuf;

use hq_committee::json;
use hq_scheme::{Checkpoint, Kind};

use crate::{Failure, FileKind, OrFail, Output, read};

// No doc comment: clap would make it the description of each command that flattens this.
#[allow(missing_docs)]
#[derive(Clone, Debug, clap::Args)]
pub struct CheckpointArgs {
    /// BPQS: what the verifier saved from an earlier signature; a shortened one stops there
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// BPQS: save the checkpoint that this signature gives; it may be the same file
    #[arg(long, value_name = "FILE")]
    save_checkpoint: Option<PathBuf>,
    /// Let --save-checkpoint replace a file that is not a checkpoint
    #[arg(long, requires = "save_checkpoint")]
    force: bool,
}

impl CheckpointArgs {
    /// The checkpoint given, for a key of `kind`. Fails now if saving would fail later.
    pub fn load(&self, kind: Kind) -> Result<Option<Checkpoint>, Failure> {
        if kind != Kind::Bpqs && (self.checkpoint.is_some() || self.save_checkpoint.is_some()) {
            return Err(Failure::cannot_run("checkpoints are for keys of kind bpqs"));
        }
        self.output()?;
        let load = |path: &PathBuf| json::text(&read(path)?).parse().or_cannot_run(path.display());
        self.checkpoint.as_ref().map(load).transpose()
    }

    /// Writes `checkpoint`, if that was asked for.
    pub fn save(&self, checkpoint: &Checkpoint) -> Result<(), Failure> {
        self.output()?.map_or(Ok(()), |file| file.write(format!("{checkpoint}\n").as_bytes()))
    }

    fn output(&self) -> Result<Option<Output>, Failure> {
        let path = self.save_checkpoint.as_deref();
        path.map(|path| Output::new(path, FileKind::checkpoint(), self.force)).transpose()
    }
}
