//! `hq-aggregator merge` and `split`.

use std::path::PathBuf;

use hq_console::{Failure, MessageArgs};

use crate::making::{Files, ProofRecipe, Proving};

#[derive(clap::Args)]
pub struct MergeArgs {
    #[command(flatten)]
    files: Files,
    /// A signatures.jsonl file to add; may be repeated
    #[arg(long, value_name = "FILE")]
    signatures: Vec<PathBuf>,
    /// The proofs to merge (`-`: standard input)
    #[arg(required = true, value_name = "PROOF")]
    proofs: Vec<PathBuf>,
    #[command(flatten)]
    proving: Proving,
}

#[derive(clap::Args)]
pub struct SplitArgs {
    #[command(flatten)]
    files: Files,
    /// The slot of the claim to take out
    #[arg(long)]
    slot: u32,
    #[command(flatten)]
    message: MessageArgs,
    /// The proof that holds the claim (`-`: standard input)
    proof: PathBuf,
}

pub fn merge(args: &MergeArgs) -> Result<(), Failure> {
    let MergeArgs { files, signatures, proofs, proving } = args;
    ProofRecipe { signatures, proofs, proving: Some(proving), ..ProofRecipe::default() }.run(files)
}

pub fn split(args: &SplitArgs) -> Result<(), Failure> {
    let only = Some((args.slot, args.message.required()?));
    ProofRecipe { proofs: std::slice::from_ref(&args.proof), only, ..ProofRecipe::default() }
        .run(&args.files)
}
