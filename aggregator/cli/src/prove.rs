//! `hq-aggregator prove`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hq_circuits::{CommitteeId, Profile, Threshold, WeighedClaim, parse_signatures};
use hq_console::{Failure, count, print, warn};
use hq_prover::{Added, Aggregator, ProveError, Proved, Stage};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

#[derive(clap::Args)]
pub struct Args {
    /// The committee.json
    #[arg(long, value_name = "FILE")]
    committee: PathBuf,
    /// Where to write the proof (`-`: standard output, with no report)
    #[arg(long, value_name = "PROOF")]
    out: PathBuf,
    /// Leave out claims with less support: 11, weight:500, 2/3, 67% or over:2/3
    #[arg(long)]
    threshold: Option<Threshold>,
    /// Time against size: fast, balanced or small
    #[arg(long, default_value_t)]
    profile: Profile,
    /// Refuse to prove if any signature is bad or unknown
    #[arg(long)]
    strict: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// signatures.jsonl files (`-`: standard input)
    #[arg(required = true)]
    signatures: Vec<PathBuf>,
}

#[derive(serde::Serialize)]
struct Report {
    committee_id: CommitteeId,
    claims: Vec<WeighedClaim>,
    skipped: Vec<Skipped>,
    repeated: usize,
    below_threshold: Vec<WeighedClaim>,
    proof_bytes: usize,
    security_bits: f64,
    seconds: f64,
    /// The part of `seconds` that went to reading and hashing the committee.
    committee_seconds: f64,
    /// Why there is no proof.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(serde::Serialize)]
struct Skipped {
    file: String,
    line: usize,
    reason: String,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let started = Instant::now();
    check_destination(args)?;
    let committee = hq_console::load_committee(&args.committee)?;
    let quorum = args.threshold.map(|threshold| threshold.quorum(committee.summary()));
    let quorum = quorum.transpose().map_err(Failure::cannot_run)?;

    let mut report = Report::new(committee.id(), started.elapsed().as_secs_f64());
    let mut aggregator = Aggregator::new(&committee);
    collect(&args.signatures, &mut aggregator, &mut report)?;
    if let Some(quorum) = quorum {
        report.below_threshold = aggregator.drop_below(quorum);
        for claim in &report.below_threshold {
            warn(format_args!("left out {claim}; the threshold needs {quorum}"));
        }
    }

    match prove(args, &aggregator, &report) {
        Ok(Proved { proof, claims, security_bits, .. }) => {
            let bytes = proof.to_bytes();
            hq_console::write_atomically(&args.out, &bytes)?;
            report = Report { claims, security_bits, proof_bytes: bytes.len(), ..report };
        }
        Err(Failure::Refused(reason)) => report.reason = Some(reason),
        Err(failure) => return Err(failure),
    }
    report.seconds = started.elapsed().as_secs_f64();
    report.show(args)?;
    report.reason.map_or(Ok(()), |reason| Err(Failure::Refused(reason)))
}

fn check_destination(args: &Args) -> Result<(), Failure> {
    if args.json && hq_console::is_standard_stream(&args.out) {
        return Err(Failure::cannot_run("--json and --out - would both write to standard output"));
    }
    // Signatures cannot be made again, so a slip of the shell must not replace them.
    if let Ok(out) = args.out.canonicalize()
        && let Some(input) = (args.signatures.iter().chain([&args.committee]))
            .find(|input| input.canonicalize().is_ok_and(|input| input == out))
    {
        return Err(Failure::cannot_run(format_args!("--out is the input {}", input.display())));
    }
    hq_console::check_writable(&args.out)
}

/// Checks all files' signatures as one batch, so that one file a signer still fills vector lanes.
fn collect(
    files: &[PathBuf],
    aggregator: &mut Aggregator<'_>,
    report: &mut Report,
) -> Result<(), Failure> {
    let mut lines = Vec::new();
    let mut places: Vec<(&Path, usize, Option<String>)> = Vec::new();
    for file in files {
        for record in parse_signatures(&hq_console::read(file)?) {
            let unreadable = record.value.map(|line| lines.push(line)).err();
            places.push((file, record.line, unreadable.map(|bad| bad.to_string())));
        }
    }
    let verdicts = aggregator.add(lines);
    report.repeated = verdicts.iter().filter(|verdict| **verdict == Ok(Added::Repeated)).count();
    let mut verdicts = verdicts.into_iter();
    for (file, line, unreadable) in places {
        let invalid = || Some(verdicts.next()?.err()?.to_string());
        if let Some(reason) = unreadable.or_else(invalid) {
            let file = file.display().to_string();
            warn(format_args!("{file}:{line}: skipped: {reason}"));
            report.skipped.push(Skipped { file, line, reason });
        }
    }
    Ok(())
}

fn prove(args: &Args, aggregator: &Aggregator<'_>, report: &Report) -> Result<Proved, Failure> {
    if args.strict && !report.skipped.is_empty() {
        let skipped = count(report.skipped.len(), "signature");
        return Err(Failure::refused(format_args!("{skipped} skipped, which --strict forbids")));
    }
    let spinner = spinner();
    let signatures = count(aggregator.signatures(), "signature");
    let proved = aggregator.prove_with_progress(args.profile, |stage| match stage {
        Stage::Verifying => spinner.set_message("verifying the proof"),
        _ => spinner.set_message(format!("proving {signatures}")),
    });
    proved.map_err(|error| match error {
        ProveError::NoSignatures if !report.below_threshold.is_empty() => {
            Failure::refused("no claim reaches the threshold")
        }
        ProveError::Stark(_) | ProveError::SelfCheck(_) => Failure::cannot_run(error),
        _ => Failure::refused(error),
    })
}

/// Draws only on a terminal, and leaves nothing behind.
fn spinner() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{spinner} {msg} ({elapsed})").expect("a valid template");
    let spinner =
        ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}

impl Report {
    const fn new(committee_id: CommitteeId, committee_seconds: f64) -> Self {
        Self {
            committee_id,
            claims: Vec::new(),
            skipped: Vec::new(),
            repeated: 0,
            below_threshold: Vec::new(),
            proof_bytes: 0,
            security_bits: 0.0,
            seconds: 0.0,
            committee_seconds,
            reason: None,
        }
    }

    fn show(&self, args: &Args) -> Result<(), Failure> {
        if args.json {
            return hq_console::print_json(self);
        }
        if self.reason.is_some() || hq_console::is_standard_stream(&args.out) {
            return Ok(());
        }
        let Self { committee_id, proof_bytes, security_bits, seconds, .. } = self;
        let (out, kib) = (hq_console::plain(args.out.display()), *proof_bytes as f64 / 1024.0);
        print(format_args!(
            "wrote {out}: {kib:.1} KiB, {security_bits:.1} proven bits, {seconds:.2} s"
        ))?;
        print(format_args!("committee {committee_id}"))?;
        self.claims.iter().try_for_each(print)
    }
}
