//! Why a value does not parse, and why a signature is refused or cannot be proved.

/// Text or bytes that are not the value asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum ParseError {
    #[error("not hex: {0}")]
    Hex(String),
    #[error("{what} has {found} bytes, expected {expected}")]
    Length { what: &'static str, expected: usize, found: usize },
    #[error(
        "{what} has {found} bytes, the size in leanXMSS, the lean chain's current scheme, which \
         is the `keccak` suite and not this one"
    )]
    LeanXmss { what: &'static str, found: usize },
    #[error("the keccak suite has no BPQS keys; use the kind xmss, or another suite")]
    NoBpqs,
    #[error("{what} holds a value that is not below the field's modulus")]
    NonCanonical { what: &'static str },
    #[error("{what} has a wrong SSZ offset")]
    Offset { what: &'static str },
    #[error("{what} {fault}")]
    Malformed { what: &'static str, fault: &'static str },
    #[error("unknown {what} {found:?}, expected one of: {known}")]
    UnknownName { what: &'static str, found: String, known: String },
}

/// The check that a signature failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum InvalidSignature {
    #[error(transparent)]
    Malformed(#[from] ParseError),
    #[error("the signature is not for this key, slot and message: they hash to no codeword")]
    NoCodeword,
    #[error("the signature's first four bytes name slot {named}, and it is given for slot {slot}")]
    OtherSlot { named: u32, slot: u32 },
    #[error("the signature does not lead to this public key")]
    WrongRoot,
    #[error("the SLH-DSA signature is not for this key, slot and message")]
    SlhDsa,
    #[error("the signature is shortened: it needs the checkpoint that it was made for")]
    NeedsCheckpoint,
    #[error("the checkpoint is for another key")]
    ForeignCheckpoint,
}

/// The highest position in any block of a BPQS signature that a proof takes.
pub const PROVABLE_POSITION: u8 = 64;
/// The most certificates in a BPQS signature that a proof takes.
pub const PROVABLE_CERTIFICATES: u32 = 8;

/// Why no proof can take a signature, valid or not.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Unprovable {
    #[error("an SLH-DSA signature cannot be proved")]
    SlhDsa,
    #[error("a shortened signature cannot be proved; sign again without the checkpoint")]
    Shortened,
    #[error(
        "the signature is too deep to prove: it reaches position {position} and holds \
         {certificates} certificates, and the limits are {PROVABLE_POSITION} and \
         {PROVABLE_CERTIFICATES}"
    )]
    TooDeep { position: u8, certificates: u32 },
    #[error(transparent)]
    Malformed(#[from] ParseError),
}
