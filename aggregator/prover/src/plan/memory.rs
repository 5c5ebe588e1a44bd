//! Whether a STARK of some size fits the memory limit.

use hq_circuits::{Committee, Profile, SignatureLine, Suite};
use hq_statement::{MemberSignature, Memory, TraceSize};

use crate::systems::system_for;
use crate::{Options, ProveError};

/// A member's key and its places in the tree and the index.
const BYTES_PER_MEMBER: usize = 400;

#[derive(Clone, Copy)]
pub struct Budget {
    memory: &'static dyn Memory,
    limit: u64,
    held: u64,
}

/// What the smallest merge of two proofs takes, beside its input. `None` without recursion.
pub fn memory_to_merge(suite: Suite) -> Option<u64> {
    let system = system_for(suite);
    Some(system.memory.bytes(system.merger?.largest_size(&[&[], &[]])?))
}

/// The bytes that one STARK over `lines` takes, or `None` if no shape of `profile` holds them.
/// Nothing is hashed. A line of an unknown signer counts for nothing, since it will not be proved.
pub fn memory_for_one_stark<'a>(
    committee: &Committee,
    lines: &'a [SignatureLine],
    profile: Profile,
) -> Option<u64> {
    let read = |line: &'a SignatureLine| {
        let (about, member) = ((line.slot, line.message), committee.signer_of(line).ok()?);
        Some(MemberSignature { about, member, bytes: &line.signature })
    };
    let (system, signatures) =
        (system_for(committee.suite()), Vec::from_iter(lines.iter().filter_map(read)));
    if signatures.len() > system.capacity.max_signatures() {
        return None;
    }
    let size = system.capacity.gauge(committee, &signatures, profile)(0..signatures.len());
    Some(system.memory.bytes(size.ok()?))
}

impl Budget {
    /// `inputs` is the bytes of the signatures and proofs that the process holds.
    pub fn new(
        memory: &'static dyn Memory,
        committee: &Committee,
        inputs: usize,
        options: Options,
    ) -> Self {
        // A quarter more for their maps, and for the parts' proofs until they are merged.
        let held = (inputs * 5 / 4 + committee.members().len() * BYTES_PER_MEMBER) as u64;
        let default = held.saturating_add(memory.default_limit(options.profile));
        Self { memory, limit: options.max_memory.unwrap_or(default), held }
    }

    pub fn admit(self, size: TraceSize) -> Result<(), ProveError> {
        let needed = self.held + self.memory.bytes(size);
        (needed <= self.limit)
            .then_some(())
            .ok_or(ProveError::TooLittleMemory { needed, limit: self.limit })
    }
}
