//! The three keyed hashes of a Winternitz scheme, over SHA-2 and over a suite's permutations.

use p3_field::{PrimeCharacteristicRing, PrimeField32};
use sha2::Digest as _;

use crate::koala::encoding::DIVISOR;
use crate::koala::{self, F, Hasher, P, PAR_LEN, bytes, concat};
use crate::{KoalaSuite, Message, Suite};

/// What each hash is for. XMSS and BPQS tags are below these.
const STEP: u8 = 64;
const ROOT: u8 = 65;
const MESSAGE: u8 = 66;

/// A hash family. Each of its three uses must be separate from the others.
pub trait ChainHash {
    /// A chain value, a root, a key parameter or `rho`.
    type Digest: Copy + Eq;
    /// The length of an encoded digest.
    const BYTES: usize;
    /// How many uniform bits [`Self::message`] gives.
    const MESSAGE_BITS: usize;

    /// A digest as uniform as `random` is.
    fn sample(&self, random: &[u8; 128]) -> Self::Digest;
    /// Appends the digest's one encoding.
    fn encode(&self, digest: &Self::Digest, out: &mut Vec<u8>);
    /// The inverse of [`Self::encode`].
    fn decode(&self, bytes: &[u8]) -> Option<Self::Digest>;
    /// The value at `position` of `chain`, from the one before it.
    fn step(
        &self,
        par: &Self::Digest,
        chain: u16,
        position: u8,
        before: &Self::Digest,
    ) -> Self::Digest;
    /// The public root of all chains' ends.
    fn root(&self, par: &Self::Digest, ends: &[Self::Digest]) -> Self::Digest;
    /// The bits that are encoded, or `None` if this `rho` gives none.
    fn message(&self, par: &Self::Digest, rho: &Self::Digest, message: &Message)
    -> Option<Vec<u8>>;
}

macro_rules! sha2_hash {
    ($(#[$doc:meta])* $name:ident, $bytes:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl $name {
            fn hash(parts: [&[u8]; 3]) -> [u8; $bytes] {
                parts.iter().fold(sha2::$name::new(), sha2::$name::chain_update).finalize().into()
            }
        }

        impl ChainHash for $name {
            type Digest = [u8; $bytes];
            const BYTES: usize = $bytes;
            const MESSAGE_BITS: usize = 8 * $bytes;

            fn sample(&self, random: &[u8; 128]) -> Self::Digest {
                concat(&[&random[..$bytes]])
            }

            fn encode(&self, digest: &Self::Digest, out: &mut Vec<u8>) {
                out.extend(digest);
            }

            fn decode(&self, bytes: &[u8]) -> Option<Self::Digest> {
                bytes.try_into().ok()
            }

            fn step(&self, par: &Self::Digest, chain: u16, at: u8, before: &Self::Digest) -> Self::Digest {
                let [low, high] = chain.to_le_bytes();
                Self::hash([par, &[STEP, low, high, at], before])
            }

            fn root(&self, par: &Self::Digest, ends: &[Self::Digest]) -> Self::Digest {
                Self::hash([par, &[ROOT], ends.as_flattened()])
            }

            fn message(&self, par: &Self::Digest, rho: &Self::Digest, of: &Message) -> Option<Vec<u8>> {
                Some(Self::hash([par, &[MESSAGE], &[&rho[..], of.as_bytes()].concat()]).to_vec())
            }
        }
    };
}

sha2_hash! {
    /// SHA-256.
    Sha256, 32
}

sha2_hash! {
    /// SHA-384.
    Sha384, 48
}

/// A suite's permutations, with one call of width 16 for each chain step.
#[derive(Clone, Copy)]
pub struct Poseidon(&'static Hasher);

/// Eight field elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Elements(koala::Digest);

impl Poseidon {
    /// The permutations of `suite`, if it is one of the KoalaBear suites.
    pub fn new(suite: Suite) -> Option<Self> {
        KoalaSuite::of(suite).map(|suite| Self(suite.hasher()))
    }
}

impl ChainHash for Poseidon {
    type Digest = Elements;
    const BYTES: usize = 4 * koala::DIGEST_LEN;
    const MESSAGE_BITS: usize = 24 * koala::DIGEST_LEN;

    fn sample(&self, random: &[u8; 128]) -> Elements {
        Elements(std::array::from_fn(|i| {
            F::from_u128(u128::from_le_bytes(random.as_chunks().0[i]))
        }))
    }

    fn encode(&self, digest: &Elements, out: &mut Vec<u8>) {
        bytes::encode(&digest.0, out);
    }

    fn decode(&self, encoded: &[u8]) -> Option<Elements> {
        bytes::decode(encoded, "a digest").ok().map(Elements)
    }

    fn step(&self, par: &Elements, chain: u16, position: u8, before: &Elements) -> Elements {
        let tweak = [F::from_u16(u16::from_le_bytes([STEP, position])), F::from_u16(chain)];
        Elements(self.0.narrow.compress(&concat(&[&before.0, &par.0[..PAR_LEN], &tweak])))
    }

    fn root(&self, par: &Elements, ends: &[Elements]) -> Elements {
        Elements(ends.iter().enumerate().fold(par.0, |root, (chain, end)| {
            self.0.node(&par.0[..PAR_LEN], &[F::from_u8(ROOT), F::from_usize(chain)], &root, &end.0)
        }))
    }

    fn message(&self, par: &Elements, rho: &Elements, message: &Message) -> Option<Vec<u8>> {
        let (tag, limbs) = ([F::from_u8(MESSAGE)], bytes::limbs_of_bytes(message.as_bytes()));
        let input = concat(&[&par.0[..PAR_LEN], &tag, &rho.0, &limbs]);
        let hash: koala::Digest = self.0.wide.compress(&input);
        let values = hash.map(|element| element.as_canonical_u32());
        // Below p − 1, each quotient is 24 uniform bits.
        let bits =
            values.into_iter().flat_map(|one| (one / DIVISOR).to_le_bytes().into_iter().take(3));
        (!values.contains(&(P - 1))).then(|| bits.collect())
    }
}
