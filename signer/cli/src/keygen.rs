//! `hq-signer keygen`.

use std::path::PathBuf;

use hq_console::Failure;
use hq_keys::{Fallback, KeyOptions, Mode, Signer};
use hq_scheme::{Kind, Suite};

use crate::common::{failure, progress};
use crate::inspect::Report;
use crate::password::PasswordArgs;

#[derive(clap::Args)]
pub struct Keygen {
    /// The new key folder
    #[arg(long, value_name = "KEY")]
    out: PathBuf,
    /// poseidon2, lean, goldilocks or keccak
    #[arg(long, default_value_t)]
    suite: Suite,
    /// xmss, or bpqs in any suite but keccak
    #[arg(long, default_value_t)]
    kind: Kind,
    /// The first slot of an XMSS key, alone or as a fallback [default: 0, or 1 for keccak]
    #[arg(long, value_name = "A")]
    first_slot: Option<u32>,
    /// How many slots it has [default: 65536, or for keccak all that follow]
    #[arg(long, value_name = "N")]
    slots: Option<u64>,
    /// BPQS: few, ext, full, vers1, combined-a, combined-b or combined-c [default: full]
    #[arg(long)]
    mode: Option<Mode>,
    /// BPQS: the length of a block, from 1 to 255 [default: 64 for full, 1 for ext, or else 16]
    #[arg(long, value_name = "H")]
    height: Option<u8>,
    /// BPQS: the other scheme of a vers1 or combined key, xmss or slh-dsa [default: xmss]
    #[arg(long, value_name = "SCHEME")]
    fallback: Option<Fallback>,
    #[command(flatten)]
    password: PasswordArgs,
    #[command(flatten)]
    report: Report,
}

impl Keygen {
    pub fn run(self) -> Result<(), Failure> {
        let mut options = KeyOptions::default();
        (options.suite, options.kind) = (self.suite, self.kind);
        (options.first_slot, options.slots) = (self.first_slot, self.slots);
        (options.mode, options.height, options.fallback) = (self.mode, self.height, self.fallback);
        let signer = Signer::generate(&self.out, &options, &self.password.choose()?, progress());
        self.report.print(signer.map_err(failure)?.folder())
    }
}
