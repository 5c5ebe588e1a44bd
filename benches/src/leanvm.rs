//! The `keccak` suite against leanVM's Python package, in turns and on the same input.
//!
//! docs/performance.md has the method.

use std::ffi::OsStr;
use std::fs;
use std::ops::RangeInclusive;
use std::process::Command;

use serde_json::Value;

use crate::failure::Result;
use crate::lab::{Case, Lab, Run, by_id, in_turns, median, number, run};
use crate::page::{figure, row, start, table, whole};
use crate::signer::served::Host;

/// The first of them needs a new bottom tree.
const SLOTS: RangeInclusive<u32> = 1..=33;

/// One figure of one round.
#[derive(Clone, Copy)]
struct Pair {
    ours: f64,
    theirs: f64,
}

pub fn measure(lab: &Lab<'_>) -> Result<()> {
    print!("\n{}", table("Figure | hashquorum | leanVM | Its figure over ours", []));
    for &count in &lab.args.rivals.leanvm_counts {
        let rounds = lab.repeat(|round| proving(lab, count as usize, round + 1))?;
        let names = ["proving, s", "verifying, ms", "proof, KiB", "peak memory, MiB"];
        print(names.map(|name| format!("{} signatures: {name}", whole(count as usize))), &rounds);
    }
    let names = ["A key from its seed, s", "Its first signature, s", "A later signature, ms"];
    print(names.map(String::from), &lab.repeat(|round| signing(lab, round))?);

    start("`keccak` alone");
    let count = lab.args.rivals.leanvm_counts.iter().max().map_or(1, |&count| count as usize);
    let [few, many] = in_turns([(lab, &keccak(count)), (lab, &keccak(4 * count))])?;
    row(&format!("Proving {} over {}", whole(4 * count), whole(count)), many.seconds / few.seconds);
    Ok(())
}

fn keccak(signers: usize) -> Case {
    Case { suite: "keccak".into(), ..Case::of(signers) }
}

fn print<const N: usize>(names: [String; N], rounds: &[[Pair; N]]) {
    for (at, name) in names.iter().enumerate() {
        let middle = |of: fn(Pair) -> f64| median(rounds.iter().map(|round| of(round[at])));
        let [ours, theirs] = [middle(|pair| pair.ours), middle(|pair| pair.theirs)].map(figure);
        println!("| {name} | {ours} | {theirs} | {:.2} |", middle(|pair| pair.theirs / pair.ours));
    }
}

fn proving(lab: &Lab<'_>, count: usize, slot: usize) -> Result<[Pair; 4]> {
    let case = keccak(count);
    lab.sample(&case, slot)?;
    let (ours, report) = lab.prove_files(&case)?;
    let verify_ms = lab.verify_ms(&case, &by_id(&report)?)?;
    let (process, theirs) = package(lab, [OsStr::new("prove"), lab.folder.path().as_ref()])?;
    if theirs["claims"] != count {
        return Err(format!("leanVM proved {} of {count} signatures", theirs["claims"]).into());
    }
    let kib = |report| number(report, "/proof_bytes").map(|bytes| bytes / 1024.0);
    Ok([
        Pair { ours: ours.seconds, theirs: number(&theirs, "/seconds")? },
        Pair { ours: verify_ms, theirs: number(&theirs, "/verify_seconds")? * 1e3 },
        Pair { ours: kib(&report)?, theirs: kib(&theirs)? },
        Pair { ours: ours.peak_mib, theirs: process.peak_mib },
    ])
}

/// With one seed and message, both have the same luck in each search for `rho`.
fn signing(lab: &Lab<'_>, round: usize) -> Result<[Pair; 3]> {
    let host = Host(lab.folder.path().join(format!("leanvm-{round}")));
    let (seed, message) = (format!("{:064x}", round + 1), "11".repeat(32));
    let mut import =
        host.command(lab, "import seed --out key --no-password --last-used-slot none")?;
    fs::write(host.0.join("seed"), &seed)?;
    let (mut ours, mut signatures) = (vec![run(&mut import)?.seconds], Vec::new());
    for slot in SLOTS {
        let line = format!("sign --key key --slot {slot} --message 0x{message}");
        let signed = run(&mut host.command(lab, &line)?)?;
        ours.push(signed.seconds);
        signatures.push(serde_json::from_str::<Value>(&signed.stdout)?["signature"].take());
    }
    let slots = SLOTS.map(|slot| slot.to_string());
    let (_, mut report) = package(lab, ["sign".into(), seed, message].into_iter().chain(slots))?;
    if report["signatures"] != Value::from(signatures) {
        return Err("leanVM made other signatures from the same seed".into());
    }
    let theirs: Vec<f64> = serde_json::from_value(report["seconds"].take())?;
    let mean_ms = |later: &[f64]| later.iter().sum::<f64>() * 1e3 / later.len() as f64;
    Ok([
        Pair { ours: ours[0], theirs: theirs[0] },
        Pair { ours: ours[1], theirs: theirs[1] },
        Pair { ours: mean_ms(&ours[2..]), theirs: mean_ms(&theirs[2..]) },
    ])
}

fn package(
    lab: &Lab<'_>,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> Result<(Run, Value)> {
    let mut python = Command::new(&lab.args.rivals.leanvm_python);
    let process =
        run(python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/leanvm_timer.py")).args(arguments))?;
    let report = serde_json::from_str(&process.stdout)?;
    Ok((process, report))
}
