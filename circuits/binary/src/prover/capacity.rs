//! What fits one STARK, and in how much memory. A [`TraceSize`] counts the bytes of its buffers.

use hq_committee::{Committee, MAX_MEMBERS};
use hq_statement::{
    Capacity, Gauge, MemberSignature, Memory, NoRoom, Profile, TraceSize, nodes_above,
};
use hq_suites::roster::depth;

use crate::circuit::tuning;
use crate::field::F;
use crate::whir::Whir;
use crate::{Binary, Circuit, MAX_SIGNATURES, Shape};

/// The program, its threads, and what does not grow with the shape.
const BASE_BYTES: u64 = 32 << 20;

impl Capacity for Binary {
    fn max_signatures(&self) -> usize {
        MAX_SIGNATURES
    }

    fn gauge<'a>(
        &self,
        committee: &'a Committee,
        signatures: &'a [MemberSignature<'a>],
        profile: Profile,
    ) -> Gauge<'a> {
        let depth = depth(committee.members().len());
        Box::new(move |run| size(profile, [run.len().max(1), nodes_above(&signatures[run], depth)]))
    }
}

impl Memory for Binary {
    fn bytes(&self, size: TraceSize) -> u64 {
        // The allocator keeps some of what earlier steps freed.
        BASE_BYTES + size.units + size.units / 4
    }

    /// There is no merge to fall back on, so every statement is allowed.
    fn default_limit(&self, profile: Profile) -> u64 {
        let largest = size(profile, [MAX_SIGNATURES, MAX_SIGNATURES * depth(MAX_MEMBERS)]);
        self.bytes(largest.expect("a shape holds the limit"))
    }
}

/// The peak is in the layers, while the rows, their stack of columns and its encoding all wait.
fn size(profile: Profile, rows: [usize; 2]) -> Result<TraceSize, NoRoom> {
    let shape = Shape::holding(profile, rows).ok_or(NoRoom::Rows)?;
    let Circuit { layout, layers, whir, .. } = Circuit::new(shape);
    let cells = layout.stack(|table| table.outputs().end + table.width).len;
    // Fewer cells may be encoded at a lower rate, and a larger shape must never count as smaller.
    let smaller =
        (0..whir.variables()).map(|log| 1 << log).filter(|&len| len < layout.columns().len);
    let encoding = smaller.map(|len| Whir::new(tuning(profile), len).prover_bytes());
    let encoding = encoding.fold(whir.prover_bytes(), usize::max);
    let buffers = [cells * size_of::<F>(), encoding, layers.memory()];
    Ok(TraceSize { profile, units: buffers.into_iter().map(|bytes| bytes as u64).sum() })
}
