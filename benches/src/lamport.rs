//! Our circuit on Winterfell against Winterfell's own example.

use crate::failure::Result;
use crate::lab::{Case, Lab};
use crate::page::{row, start};

/// The queries, blowup and grinding of `balanced`, and the quadratic extension of the example's field.
const LAMPORT_OPTIONS: &str = "--queries 76 --blowup 8 --grinding 16 --field_extension 2";

pub fn compare(lab: &Lab<'_>) -> Result<()> {
    start("`goldilocks` against Winterfell's Lamport threshold example");
    for members in [127, 511] {
        let signers = members * 2 / 3;
        let ours = lab.prove(&Case { members, suite: "goldilocks".into(), ..Case::of(signers) })?;
        let theirs = lab.lamport(members, LAMPORT_OPTIONS)?;
        let figures = theirs
            .map_or(String::new(), |one| format!(" ({:.1} s, {:.0} KiB)", one.seconds, one.kib));
        let name = format!(
            "{signers} of {members} ({:.2} s, {:.0} KiB), times as fast as `lamport-t`{figures}",
            ours.seconds, ours.kib
        );
        row(&name, theirs.map(|one| one.seconds / ours.seconds));
    }
    Ok(())
}
