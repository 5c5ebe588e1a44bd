//! Cuts signatures into runs that each fit one STARK.

use std::ops::Range;

use hq_circuits::Committee;
use hq_statement::{MemberSignature, Merger, ProofSystem};

use super::memory::Budget;
use crate::{NoRecursion, Options, ProveError};

/// For one prover the runs are as long as fit: they pad nothing, and need the fewest merges.
/// A system without recursion has one run, or an error that says why it does not fit.
pub fn cut(
    system: ProofSystem,
    committee: &Committee,
    signatures: &[MemberSignature<'_>],
    options: Options,
    budget: Budget,
    provers: usize,
) -> Result<Vec<Range<usize>>, ProveError> {
    let (count, most) = (signatures.len(), system.capacity.max_signatures());
    let gauge = system.capacity.gauge(committee, signatures, options.profile);
    let admit =
        |run| budget.admit(gauge(run).map_err(|lack| ProveError::no_room(lack, options.profile))?);
    let Some(merger) = system.merger else {
        let wants_parts = options.part_size.is_some_and(|size| size.get() < count);
        return if count > most {
            Err(ProveError::TooManySignatures(count))
        } else if wants_parts {
            Err(NoRecursion(committee.suite()).into())
        } else {
            admit(0..count).map(|()| Vec::from_iter(std::iter::once(0..count)))
        };
    };
    let runs_of = |most: usize| {
        let (mut runs, mut start) = (Vec::new(), 0);
        while start < count {
            let mut end = count.min(start + most);
            if admit(start..end).is_err() {
                admit(start..start + 1)?;
                let ends: Vec<_> = (start + 2..end).collect();
                end = start + 1 + ends.partition_point(|&end| admit(start..end).is_ok());
            }
            runs.push(start..end);
            start = end;
        }
        Ok(runs)
    };
    let fewest = runs_of(options.part_size.map_or(most, |size| size.get().min(most)))?;
    if provers <= 1 || fewest.is_empty() {
        return Ok(fewest);
    }
    let parts =
        (fewest.len()..fewest.len() + provers).min_by_key(|&n| time(merger, count, n, provers));
    runs_of(count.div_ceil(parts.unwrap_or(1)))
}

/// How long `provers` take over equal parts and their merges, in signatures.
fn time(merger: &dyn Merger, signatures: usize, parts: usize, provers: usize) -> usize {
    let (mut time, mut proofs) = (parts.div_ceil(provers) * signatures.div_ceil(parts), parts);
    while proofs > 1 {
        let merges = proofs.div_ceil(merger.max_children());
        time += merges.div_ceil(provers) * proofs.div_ceil(merges) * merger.signatures_per_child();
        proofs = merges;
    }
    time
}
