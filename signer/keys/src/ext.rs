//! A BPQS-EXT key of any encoding and hash. It lives in memory, and counts its own signatures.

use std::io;

use hq_scheme::Message;
use hq_scheme::winternitz::{ChainHash, EXT_SIGNATURES, Encoding, Winternitz};
use hq_suites::winternitz::{LevelPars, certified};

use crate::one_time::{OneTimeKey, encode};
use crate::seed::Seed;

/// A key that can be neither copied nor stored, and so needs no journal. Each signature is longer
/// than the one before by the length of the first.
///
/// ```
/// use hq_keys::ExtKey;
/// use hq_scheme::winternitz::{Checksum, Sha256, Winternitz};
///
/// let scheme = Winternitz::new(Sha256, Checksum::new(4, 256)?)?;
/// let (mut key, message) = (ExtKey::generate_cached(&scheme)?, [7; 32].into());
/// let signature = key.sign(&message).ok_or("the key is spent")?;
/// scheme.verify_ext(&key.public_key(), &message, &signature)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ExtKey<'s, H: ChainHash, E> {
    source: Source<'s, H, E>,
    root: H::Digest,
    level: Level<'s, H, E>,
    signed: u16,
    /// The encoded links from `level` back to the root.
    certificates: Vec<u8>,
}

/// What every level is made from.
struct Source<'s, H: ChainHash, E> {
    scheme: &'s Winternitz<H, E>,
    seed: Seed,
    par: H::Digest,
    cached: bool,
}

struct Level<'s, H: ChainHash, E> {
    message: OneTimeKey<'s, H, E>,
    fallback: OneTimeKey<'s, H, E>,
    /// Of those two keys.
    roots: [H::Digest; 2],
    node: H::Digest,
}

impl<'s, H: ChainHash, E: Encoding> ExtKey<'s, H, E> {
    /// Draws a key from the operating system's randomness.
    pub fn generate(scheme: &'s Winternitz<H, E>) -> io::Result<Self> {
        Self::new(scheme, false)
    }

    /// As [`Self::generate`], but keeps every value of the first signature's chains, so that this
    /// signature hashes only its message. The values are wiped with the key or at its next signature.
    pub fn generate_cached(scheme: &'s Winternitz<H, E>) -> io::Result<Self> {
        Self::new(scheme, true)
    }

    /// The encoded public key.
    pub fn public_key(&self) -> Vec<u8> {
        encode(self.source.scheme.hash(), [self.root, self.source.par])
    }

    /// The next encoded signature, or `None` after [`EXT_SIGNATURES`]. Each but the first makes a
    /// new level, which takes as long as making the key.
    pub fn sign(&mut self, message: &Message) -> Option<Vec<u8>> {
        // The key counts as spent until the end, in case a user's hash panics on the way.
        let number = std::mem::replace(&mut self.signed, EXT_SIGNATURES);
        if number == EXT_SIGNATURES {
            return None;
        }
        let scheme = self.source.scheme;
        if number > 0 {
            let spent = std::mem::replace(&mut self.level, self.source.level(number));
            let mut link = spent.fallback.sign(&certified(scheme.hash(), &self.level.node));
            scheme.hash().encode(&spent.roots[0], &mut link);
            self.certificates.splice(..0, link);
        }
        let mut signature = self.level.message.reveal(message);
        scheme.hash().encode(&self.level.roots[1], &mut signature);
        signature.extend(&self.certificates);
        self.signed = number + 1;
        Some(signature)
    }

    fn new(scheme: &'s Winternitz<H, E>, cached: bool) -> io::Result<Self> {
        let seed = Seed::random().map_err(io::Error::other)?;
        let par = scheme.hash().sample(&seed.derive("parameter", &[]));
        let source = Source { scheme, seed, par, cached };
        let level = source.level(0);
        Ok(Self { source, root: level.node, level, signed: 0, certificates: Vec::new() })
    }
}

impl<'s, H: ChainHash, E: Encoding> Source<'s, H, E> {
    fn level(&self, number: u16) -> Level<'s, H, E> {
        let pars = LevelPars::new(self.scheme.hash(), &self.par, number);
        let key = |role, par| {
            OneTimeKey::new(self.scheme, self.seed.child(role, &number.to_le_bytes()), par)
        };
        let (mut message, fallback) =
            (key("message", pars.message), key("fallback", pars.fallback));
        if self.cached && number == 0 {
            message.cache_chains();
        }
        let roots = [message.root(), fallback.root()];
        Level { message, fallback, roots, node: self.scheme.hash().root(&pars.node, &roots) }
    }
}
