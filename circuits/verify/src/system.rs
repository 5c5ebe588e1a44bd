//! The one place where a suite and a circuit version pick their proof system.
//!
//! For the workspace's crates, and not a stable API.

pub use hq_statement::ProofFile;
use hq_statement::{MAX_SIGNERS, StarkError, StarkShape, Verifier};
use hq_suites::{Family, KoalaSuite, Suite};

pub use crate::verify::verify_by;

#[cfg(not(any(
    feature = "binary",
    feature = "layered",
    feature = "plonky3",
    feature = "winterfell"
)))]
compile_error!(
    "enable the feature `binary`, `layered`, `plonky3` or `winterfell`, or no proof can be verified"
);

/// The circuit version of new `poseidon2` and `lean` proofs. Their proofs of version 1 verify too,
/// and `goldilocks` and `keccak` have only version 1.
pub const CIRCUIT_VERSION: u16 = 2;
/// The most signatures in one STARK of `poseidon2` or `lean`. One of `goldilocks` or `keccak`
/// holds 4,096. A BPQS signature takes the room of one more for each certificate.
pub const MAX_SIGNATURES: usize = 16_384;

/// Every proof system of this release, whether or not its cargo feature is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// The crate `hq-binary`.
    Binary,
    /// The crate `hq-layered`.
    Layered,
    /// The crate `hq-plonky3`, which only verifies.
    Plonky3,
    /// The crate `hq-winterfell`.
    Winterfell,
}

impl System {
    /// `None` if `suite` has no circuit of that version.
    pub const fn of(suite: Suite, circuit_version: u16) -> Option<Self> {
        // No wildcard on the suite: a new one must not compile until it has an arm here.
        match (Family::of(suite), circuit_version) {
            (Family::Koala(KoalaSuite::Poseidon2 | KoalaSuite::Lean), 1) => Some(Self::Plonky3),
            (Family::Koala(KoalaSuite::Poseidon2 | KoalaSuite::Lean), 2) => Some(Self::Layered),
            (Family::Goldilocks, 1) => Some(Self::Winterfell),
            (Family::Keccak, 1) => Some(Self::Binary),
            (Family::Koala(_), 0 | 3..) | (Family::Goldilocks | Family::Keccak, 0 | 2..) => None,
        }
    }

    /// The most signers in a proof. A build that lacks the system still reads its files.
    pub const fn max_signers(self) -> usize {
        match self {
            Self::Layered | Self::Plonky3 => MAX_SIGNERS,
            Self::Binary | Self::Winterfell => 4096,
        }
    }

    /// Its verifier, or the cargo feature that this build lacks.
    const fn verifier(self) -> Result<&'static dyn Verifier, &'static str> {
        match self {
            Self::Binary => cfg_select! {
                feature = "binary" => { Ok(&hq_binary::Binary) }
                _ => { Err("binary") }
            },
            Self::Layered => cfg_select! {
                feature = "layered" => { Ok(&hq_layered::Layered) }
                _ => { Err("layered") }
            },
            Self::Plonky3 => cfg_select! {
                feature = "plonky3" => { Ok(&hq_plonky3::Plonky3) }
                _ => { Err("plonky3") }
            },
            Self::Winterfell => cfg_select! {
                feature = "winterfell" => { Ok(&hq_winterfell::Winterfell) }
                _ => { Err("winterfell") }
            },
        }
    }
}

/// The verifier of the circuit that `file` names.
pub fn verifier(file: &ProofFile) -> Result<&'static dyn Verifier, StarkError> {
    let (suite, version) = (file.committee().suite(), file.circuit_version());
    let system = System::of(suite, version).ok_or(StarkError::UnknownCircuit { suite, version })?;
    system.verifier().map_err(|feature| StarkError::LeftOut { suite, version, feature })
}

/// The shape that the STARK in `file` names.
pub fn shape_of(file: &ProofFile) -> Result<StarkShape, StarkError> {
    verifier(file)?.shape(file.stark())
}
