//! Throw-away committees with their signatures, for trials. Anyone can compute these keys.

mod options;

use std::ops::RangeInclusive;
use std::sync::Arc;

use hq_scheme::{Kind, Message, PublicKey, Suite};
use rayon::prelude::*;

pub use self::options::{SAMPLE_SLOTS, SampleError, SampleKind, SampleMessage, SampleOptions};
use crate::seed::Seed;
use crate::shape::{Fallback, Mode, Shape};
use crate::throw_away::{Bpqs, Xmss};
use crate::throw_away_keccak::Bottom;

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
