//! Throw-away committees with their signatures, for trials. Anyone can compute these keys.

use std::ops::RangeInclusive;
use std::sync::Arc;

use hq_scheme::{Kind, Message, ParseError, PublicKey, Suite};
use rayon::prelude::*;
use serde::Serialize;
use strum::{VariantArray, VariantNames};

use crate::seed::Seed;
use crate::shape::{Fallback, Mode, Shape};
use crate::throw_away::{Bpqs, Xmss};
use crate::throw_away_keccak::Bottom;

/// A sampled committee signs at the slots below this.
pub const SAMPLE_SLOTS: u32 = 16;
const MAX_MEMBERS: usize = 1 << 20;
/// So many members of the `keccak` suite have nothing in common. The others take those members'
/// parameters and bottom trees in turn, under top trees of their own, which spares each of them two
/// searches of a million hashes. Verifying and proving take the same hashes either way.
const KECCAK_BOTTOMS: usize = 32;

/// The mode and height of each BPQS member in turn, and the one-time key that it signs with.
/// An index past the mode's last stands for the XMSS key inside.
const BPQS_MEMBERS: [(Mode, u8, u32); 12] = [
    (Mode::Full, 4, 0),
    (Mode::Ext, 1, 2),
    (Mode::Few, 7, 3),
    (Mode::Vers1, 3, 3),
    (Mode::CombinedA, 3, 1),
    (Mode::CombinedB, 3, 4),
    (Mode::Full, 3, 7),
    (Mode::CombinedC, 2, 3),
    (Mode::Few, 5, 5),
    (Mode::Vers1, 4, 1),
    (Mode::CombinedB, 2, 2),
    (Mode::Full, 15, 14),
];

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

/// A committee and some of its members' signatures.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// The committee, in order.
    pub members: Vec<(Kind, PublicKey)>,
    /// One for each signer, in the order of the committee.
    pub signatures: Vec<SampleSignature>,
}

/// One member's signature.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SampleSignature {
    /// The signer's position in the committee.
    pub member: usize,
    /// The slot signed at.
    pub slot: u32,
    /// The message signed.
    pub message: Message,
    /// The encoded signature.
    pub bytes: Vec<u8>,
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

    /// Whether [`sample`] will take these options.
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

/// Makes a committee of throw-away keys and has members sign, on all cores.
pub fn sample(options: &SampleOptions) -> Result<Sample, SampleError> {
    options.check()?;
    let (mut signs, slot) = (vec![options.signers.is_none(); options.members], options.slot);
    options.signers.iter().flatten().for_each(|&signer| signs[signer] = true);
    let bottoms = shared_bottoms(options, &signs);
    let one = |(member, signs): (usize, bool)| {
        let seed = member_seed(options.seed, member);
        let message = signs.then(|| match options.message {
            SampleMessage::Same(message) => message,
            SampleMessage::Distinct => Message::from(*seed.derive("message", &slot.to_le_bytes())),
        });
        let (key, bytes) = match (options.kind, message.as_ref()) {
            (SampleKind::Bpqs, message) => bpqs_member(options, &seed, member, message),
            (SampleKind::Mixed, message) if member % 2 == 1 => {
                bpqs_member(options, &seed, member / 2, message)
            }
            (_, message) => {
                let key = match bottoms.get(member % KECCAK_BOTTOMS) {
                    Some(bottom) => Xmss::over(bottom.clone(), &seed),
                    None => Xmss::from_seed(options.suite, &seed, slots_around(slot)),
                };
                ((Kind::Xmss, key.public_key()), message.map(|message| key.sign(slot, message)))
            }
        };
        let signed = message.zip(bytes);
        (key, signed.map(|(message, bytes)| SampleSignature { member, slot, message, bytes }))
    };
    let (members, signatures): (_, Vec<_>) = signs.into_par_iter().enumerate().map(one).unzip();
    Ok(Sample { members, signatures: signatures.into_iter().flatten().collect() })
}

/// The XMSS key of one sampled member, kept in memory to sign again and again with no journal.
pub struct SampleKey(Xmss);

impl SampleKey {
    /// The key for the [`SAMPLE_SLOTS`] slots around `slot`. For the first of those runs it is the
    /// key that [`sample`] gives `member`.
    pub fn new(suite: Suite, seed: u64, member: usize, slot: u32) -> Self {
        let own = member_seed(seed, member);
        Self(match suite {
            Suite::Keccak => Xmss::over(keccak_bottom(seed, member, slot), &own),
            _ => Xmss::from_seed(suite, &own, slots_around(slot)),
        })
    }

    /// The key that its signatures lead to.
    pub fn public_key(&self) -> PublicKey {
        self.0.public_key()
    }

    /// `slot` is one of the key's.
    pub fn sign(&self, slot: u32, message: &Message) -> Vec<u8> {
        self.0.sign(slot, message)
    }
}

type Member = ((Kind, PublicKey), Option<Vec<u8>>);

fn member_seed(seed: u64, member: usize) -> Seed {
    Seed::throw_away(seed).child("member", &(member as u64).to_le_bytes())
}

fn slots_around(slot: u32) -> RangeInclusive<u32> {
    slot - slot % SAMPLE_SLOTS..=slot | (SAMPLE_SLOTS - 1)
}

fn keccak_bottom(seed: u64, member: usize, slot: u32) -> Arc<Bottom> {
    Arc::new(Bottom::new(&member_seed(seed, member % KECCAK_BOTTOMS), slots_around(slot)))
}

/// The bottom trees of a `keccak` sample, with the searches done that their members share.
fn shared_bottoms(options: &SampleOptions, signs: &[bool]) -> Vec<Arc<Bottom>> {
    let count = if options.suite == Suite::Keccak { KECCAK_BOTTOMS.min(signs.len()) } else { 0 };
    let one = |first: usize| {
        let bottom = keccak_bottom(options.seed, first, options.slot);
        if signs[first..].iter().step_by(KECCAK_BOTTOMS).any(|&signs| signs) {
            bottom.codeword_of_root();
            if let SampleMessage::Same(message) = &options.message {
                bottom.sign(options.slot, message);
            }
        }
        bottom
    };
    (0..count).into_par_iter().map(one).collect()
}

fn bpqs_member(
    options: &SampleOptions,
    seed: &Seed,
    turn: usize,
    message: Option<&Message>,
) -> Member {
    let (mode, height, index) = BPQS_MEMBERS[turn % BPQS_MEMBERS.len()];
    let (shape, slots) = (Shape { mode, height }, 0..=SAMPLE_SLOTS - 1);
    let mut key = Bpqs::from_seed(options.suite, seed, shape, Fallback::Xmss, slots);
    let signature = message.map(|message| key.sign(index, options.slot, message));
    ((Kind::Bpqs, key.public_key()), signature)
}
