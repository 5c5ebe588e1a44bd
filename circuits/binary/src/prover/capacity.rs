//! What fits one STARK, and in how much memory.
//!
//! A [`TraceSize`] has the height of the signature table in its high half, and the roster's below.

use hq_committee::{Committee, MAX_MEMBERS};
use hq_statement::{
    Capacity, Gauge, MemberSignature, Memory, NoRoom, Profile, TraceSize, nodes_above,
};
use hq_suites::roster::depth;

use crate::field::F;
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
    /// The peak is in the layers, while the rows, their stack of columns and its encoding all wait.
    fn bytes(&self, TraceSize { profile, units }: TraceSize) -> u64 {
        let heights = [units >> u32::BITS, units & u64::from(u32::MAX)].map(|rows| rows as usize);
        let shape = Shape::holding(profile, heights).expect("the gauge gave this size");
        let Circuit { layout, layers, whir, .. } = Circuit::new(shape);
        let cells = layout.stack(|table| table.outputs().end + table.width).len;
        let buffers = (cells * size_of::<F>() + whir.prover_bytes() + layers.memory()) as u64;
        // The allocator keeps some of what earlier steps freed.
        BASE_BYTES + buffers + buffers / 4
    }

    /// There is no merge to fall back on, so every statement is allowed.
    fn default_limit(&self, profile: Profile) -> u64 {
        let largest = size(profile, [MAX_SIGNATURES, MAX_SIGNATURES * depth(MAX_MEMBERS)]);
        self.bytes(largest.expect("a shape holds the limit"))
    }
}

fn size(profile: Profile, rows: [usize; 2]) -> Result<TraceSize, NoRoom> {
    let [signatures, nodes] = Shape::holding(profile, rows).ok_or(NoRoom::Rows)?.heights();
    Ok(TraceSize { profile, units: (signatures as u64) << u32::BITS | nodes as u64 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_limit_allows_every_shape() {
        for shape in Shape::all() {
            let bytes = Binary.bytes(size(shape.profile, shape.heights()).unwrap());
            assert!(bytes <= Binary.default_limit(shape.profile), "{shape}");
        }
    }
}
