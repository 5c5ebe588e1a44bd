//! What a sample is to hold.

use hq_scheme::{Kind, Message, ParseError, Suite};
use serde::Serialize;
use strum::{VariantArray, VariantNames};

/// A sampled committee signs at the slots below this.
pub const SAMPLE_SLOTS: u32 = 16;
const MAX_MEMBERS: usize = 1 << 20;

/// What to sample. The committee depends on `suite`, `members`, `kind` and `seed` alone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SampleOptions {
    /// The suite of every key.
    pub suite: Suite,
    /// The size of the committee.
    pub members: usize,
    /// The positions of the members who sign; `None` for all.
    pub signers: Option<Vec<usize>>,
    /// The kinds of the keys.
    pub kind: SampleKind,
    /// The slot signed at, below [`SAMPLE_SLOTS`].
    pub slot: u32,
    /// What is signed.
    pub message: SampleMessage,
    /// Another number gives other keys.
    pub seed: u64,
}

/// The kinds of key in a sampled committee.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum SampleKind {
    /// XMSS keys.
    #[default]
    Xmss = 0,
    /// BPQS keys of every mode, which sign at several depths, all provable.
    Bpqs = 1,
    /// XMSS keys at the even positions and BPQS keys at the odd ones.
    Mixed = 2,
}

hq_suites::names_and_codes!(SampleKind, "kind");

/// What the members of a sample sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SampleMessage {
    /// All sign this.
    Same(Message),
    /// Each signs a message of its own.
    Distinct,
}

/// Options that no sample fits.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum SampleError {
    #[error("a committee has 1 to {MAX_MEMBERS} members, not {0}")]
    Members(usize),
    #[error("member {signer} cannot sign: the committee has only {members} members")]
    Signer { signer: usize, members: usize },
    #[error("sampled keys sign at slots 0 to {}, not at {found}", SAMPLE_SLOTS - 1)]
    Slot { found: u32 },
    #[error("{}", ParseError::NoBpqs)]
    NoBpqs,
}

impl SampleOptions {
    /// `members` XMSS keys of the default suite, which all sign 32 bytes of `0x11` at slot 0.
    pub fn new(members: usize) -> Self {
        Self {
            suite: Suite::default(),
            members,
            signers: None,
            kind: SampleKind::default(),
            slot: 0,
            message: SampleMessage::Same(Message::from([0x11; 32])),
            seed: 0,
        }
    }

    /// Only the first `count` members sign.
    #[must_use]
    pub fn first_signers(self, count: usize) -> Self {
        // One past the committee is enough for `sample` to refuse.
        let count = count.min(self.members.min(MAX_MEMBERS) + 1);
        Self { signers: Some((0..count).collect()), ..self }
    }

    /// Whether [`sample`](super::sample) will take these options.
    pub fn check(&self) -> Result<(), SampleError> {
        let members = self.members;
        if !(1..=MAX_MEMBERS).contains(&members) {
            return Err(SampleError::Members(members));
        }
        if let Some(&signer) = self.signers.iter().flatten().find(|&&signer| signer >= members) {
            return Err(SampleError::Signer { signer, members });
        }
        if self.kind != SampleKind::Xmss && !self.suite.kinds().contains(&Kind::Bpqs) {
            return Err(SampleError::NoBpqs);
        }
        if self.slot >= SAMPLE_SLOTS {
            return Err(SampleError::Slot { found: self.slot });
        }
        Ok(())
    }
}
