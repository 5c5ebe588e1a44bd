//! `hq-verify proof`.

use std::path::PathBuf;
use std::time::Instant;

use clap::ArgGroup;
use hq_circuits::{
    Accepted, Claim, Committee, CommitteeId, Policy, Proof, Rejection, Threshold, Trusted,
    VerifyError, WeighedClaim,
};
use hq_console::{Failure, MessageArgs, OrFail, quoted, show};

/// A longer list of names would bury the verdict. `--json` has every signer.
const MAX_NAMED: usize = 16;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("trust").required(true)))]
#[command(group(ArgGroup::new("asked").required(true).args(["message", "file", "any_message"])))]
pub struct Args {
    /// The proof file (`-`: standard input)
    proof: PathBuf,
    /// The committee.json to trust
    #[arg(long, value_name = "FILE", group = "trust")]
    committee: Option<PathBuf>,
    /// The committee id to trust; enough except to weigh members of unequal weight
    #[arg(long, value_name = "HEX", group = "trust")]
    committee_id: Option<CommitteeId>,
    /// The support needed: 11, weight:500, 2/3, 67% or over:2/3
    #[arg(long)]
    threshold: Threshold,
    #[command(flatten)]
    message: MessageArgs,
    /// Accept whatever was signed, if every claim reaches the threshold
    #[arg(long)]
    any_message: bool,
    /// Look only at this slot's claims
    #[arg(long)]
    slot: Option<u32>,
    /// Print the verdict as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Verdict<'a> {
    accepted: bool,
    reason: Option<String>,
    committee_id: CommitteeId,
    claims: &'a [WeighedClaim],
    security_bits: f64,
    seconds: f64,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let started = Instant::now();
    // Handing the whole check to a new thread, with a new heap, would cost it about 5%.
    rayon::ThreadPoolBuilder::new()
        .use_current_thread()
        .build_global()
        .map_err(Failure::cannot_run)?;
    let committee = args.committee.as_deref().map(hq_console::load_committee).transpose()?;
    let trusted = match &committee {
        Some(committee) => {
            // A threshold that nobody can reach is a usage error whatever the proof holds.
            args.threshold.quorum(committee.summary()).map_err(Failure::cannot_run)?;
            Trusted::from(committee)
        }
        None => args.committee_id.expect("clap requires one of the two").into(),
    };
    let outcome = judge(args, trusted)?;
    if args.json {
        hq_console::print_json(&Verdict {
            accepted: outcome.is_ok(),
            reason: outcome.as_ref().err().map(Rejection::to_string),
            committee_id: trusted.id(),
            claims: outcome.as_ref().map_or(&[], |accepted| &accepted.claims),
            security_bits: outcome.as_ref().map_or(0.0, |accepted| accepted.security_bits),
            seconds: started.elapsed().as_secs_f64(),
        })?;
    } else if let Ok(Accepted { claims, security_bits, .. }) = &outcome {
        show(format_args!("accepted: committee {}, {security_bits:.1} proven bits", trusted.id()))?;
        for weighed in claims {
            show(weighed)?;
            if let Some(names) = committee.as_ref().and_then(|all| names(all, &weighed.claim)) {
                show(format_args!("  signed by {names}"))?;
            }
        }
    }
    outcome.map(drop).map_err(Failure::refused)
}

/// The signers of an accepted claim, if they are few and each has a name.
fn names(committee: &Committee, claim: &Claim) -> Option<String> {
    let signers = Some(claim.signers()).filter(|signers| signers.len() <= MAX_NAMED)?;
    let name = |&signer: &u32| committee.members()[signer as usize].name.as_deref().map(quoted);
    Some(signers.iter().map(name).collect::<Option<Vec<_>>>()?.join(", "))
}

fn judge(args: &Args, trusted: Trusted<'_>) -> Result<Result<Accepted, Rejection>, Failure> {
    let policy = if args.any_message {
        Policy::any_message(args.threshold)
    } else {
        Policy::message(args.threshold, args.message.required()?)
    };
    let policy = args.slot.map_or(policy, |slot| policy.at_slot(slot));
    let proof =
        match Proof::read(hq_console::open(&args.proof)?).or_cannot_run(args.proof.display())? {
            Ok(proof) => proof,
            Err(malformed) => return Ok(Err(malformed.into())),
        };
    match proof.verify(trusted, &policy) {
        Ok(accepted) => Ok(Ok(accepted)),
        Err(VerifyError::Rejected(rejection)) => Ok(Err(rejection)),
        Err(error @ VerifyError::WeightsUnknown) => Err(Failure::cannot_run(format_args!(
            "{error}; pass --committee, or a count of members as --threshold"
        ))),
        Err(error) => Err(Failure::cannot_run(error)),
    }
}
