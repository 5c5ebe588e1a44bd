//! The two proof systems side by side, and ours on Winterfell against Winterfell's own example.

use crate::lab::{Case, Lab};
use crate::targets::Target::{AtLeast, AtMost};
use crate::targets::{row, start};
use crate::{Result, heading};

/// The queries, blowup and grinding of `balanced`, and the quadratic extension of the example's field.
const LAMPORT_OPTIONS: &str = "--queries 76 --blowup 8 --grinding 16 --field_extension 2";
const MOST_SIGNATURES: usize = 1024;

fn goldilocks(signers: usize) -> Case {
    Case { suite: "goldilocks".into(), ..Case::of(signers) }
}

pub fn compare(lab: &mut Lab<'_>) -> Result<()> {
    println!("\nBoth proof systems, profile `balanced`\n");
    heading("Signatures | Suite | Prove | Proof | Peak memory | Verify | Proven bits");
    for &count in lab.args.counts.iter().filter(|&&count| count <= MOST_SIGNATURES) {
        for case in [Case::of(count), goldilocks(count)] {
            let ours = lab.prove(&case)?;
            let (suite, verify_ms) = (case.suite, ours.verify_seconds * 1e3);
            println!(
                "| {count} | `{suite}` | {:.2} s | {:.0} KiB | {:.0} MiB | {verify_ms:.1} ms | {:.1} |",
                ours.seconds, ours.kib, ours.peak_mib, ours.bits
            );
        }
    }

    start("Targets for `goldilocks`");
    for members in [127, 511] {
        let signers = members * 2 / 3;
        let ours = lab.prove(&Case { members, ..goldilocks(signers) })?;
        let theirs = lab.lamport(members, LAMPORT_OPTIONS)?;
        let figures = theirs
            .map_or(String::new(), |one| format!(" ({:.1} s, {:.0} KiB)", one.seconds, one.kib));
        let name = format!(
            "{signers} of {members} ({:.2} s, {:.0} KiB), times as fast as `lamport-t`{figures}",
            ours.seconds, ours.kib
        );
        row(&name, theirs.map(|one| one.seconds / ours.seconds), AtLeast(2.0));
    }
    let most = lab.prove(&goldilocks(MOST_SIGNATURES))?;
    row(&format!("{MOST_SIGNATURES}: peak memory, MiB"), most.peak_mib, AtMost(8192.0));
    row(&format!("{MOST_SIGNATURES}: proven bits"), most.bits, AtLeast(120.0));
    Ok(())
}
