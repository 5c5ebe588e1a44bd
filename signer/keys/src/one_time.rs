//! A single Winternitz key of any encoding and hash. It lives in memory, and signing consumes it.

use std::io;

use hq_scheme::Message;
use hq_scheme::winternitz::{ChainHash, Encoding, Winternitz};
use hq_suites::winternitz::{codeword, walk};
use zeroize::Zeroizing;

use crate::seed::Seed;

/// A key that can be neither copied nor stored, and so needs no journal.
///
/// ```
/// use hq_keys::OneTimeKey;
/// use hq_scheme::winternitz::{Checksum, Sha384, Winternitz};
///
/// let scheme = Winternitz::new(Sha384, Checksum::new(4, 384)?)?;
/// let key = OneTimeKey::generate(&scheme)?;
/// let (public_key, message) = (key.public_key(), [7; 32].into());
/// let signature = key.sign(&message);
/// scheme.verify(&public_key, &message, &signature)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct OneTimeKey<'s, H: ChainHash, E> {
    scheme: &'s Winternitz<H, E>,
    seed: Seed,
    par: H::Digest,
    /// Every value of every chain, encoded, or nothing.
    cache: Zeroizing<Vec<u8>>,
}

impl<'s, H: ChainHash, E: Encoding> OneTimeKey<'s, H, E> {
    /// Draws a key from the operating system's randomness.
    pub fn generate(scheme: &'s Winternitz<H, E>) -> io::Result<Self> {
        let seed = Seed::random().map_err(io::Error::other)?;
        let par = scheme.hash().sample(&seed.derive("parameter", &[]));
        Ok(Self::new(scheme, seed, par))
    }

    /// The encoded public key, which takes a walk along every chain.
    pub fn public_key(&self) -> Vec<u8> {
        encode(self.scheme.hash(), [self.root(), self.par])
    }

    /// The encoded signature. It tries one `rho` after another until the encoding takes one.
    pub fn sign(self, message: &Message) -> Vec<u8> {
        self.reveal(message)
    }

    pub(crate) fn new(scheme: &'s Winternitz<H, E>, seed: Seed, par: H::Digest) -> Self {
        Self { scheme, seed, par, cache: Zeroizing::default() }
    }

    pub(crate) fn cache_chains(&mut self) {
        let (hash, chains) = (self.scheme.hash(), self.scheme.encoding().chains());
        // Allocated once, since growing would leave secrets in freed memory.
        let mut cache = Zeroizing::new(Vec::with_capacity(self.offset(chains, 0)));
        for chain in 0..chains {
            let mut value = self.secret("chain", chain as u64);
            hash.encode(&value, &mut cache);
            for position in 0..self.scheme.encoding().chain_end() {
                value = walk(hash, &self.par, chain, position..position + 1, value);
                hash.encode(&value, &mut cache);
            }
        }
        self.cache = cache;
    }

    pub(crate) fn root(&self) -> H::Digest {
        let encoding = self.scheme.encoding();
        let end = |chain| self.value(chain, encoding.chain_end());
        let ends: Vec<_> = (0..encoding.chains()).map(end).collect();
        self.scheme.hash().root(&self.par, &ends)
    }

    /// Signs, and leaves wiping the key for later.
    ///
    /// # Soundness
    /// The caller does this once for a key.
    pub(crate) fn reveal(&self, message: &Message) -> Vec<u8> {
        let attempt = |number: u64| {
            let rho = self.secret("rho", number);
            Some((rho, codeword(self.scheme, &self.par, &rho, message)?))
        };
        let (rho, digits) = (0..).find_map(attempt).expect("the search ends only with a codeword");
        let values = digits.into_iter().enumerate().map(|(chain, digit)| self.value(chain, digit));
        encode(self.scheme.hash(), [rho].into_iter().chain(values))
    }

    fn value(&self, chain: usize, position: u8) -> H::Digest {
        let at = self.offset(chain, position);
        let cached =
            self.cache.get(at..at + H::BYTES).and_then(|bytes| self.scheme.hash().decode(bytes));
        cached.unwrap_or_else(|| {
            walk(
                self.scheme.hash(),
                &self.par,
                chain,
                0..position,
                self.secret("chain", chain as u64),
            )
        })
    }

    /// Where the cache holds a value.
    fn offset(&self, chain: usize, position: u8) -> usize {
        let values = usize::from(self.scheme.encoding().chain_end()) + 1;
        (chain * values + usize::from(position)) * H::BYTES
    }

    fn secret(&self, label: &str, number: u64) -> H::Digest {
        self.scheme.hash().sample(&self.seed.derive(label, &number.to_le_bytes()))
    }
}

pub(crate) fn encode<H: ChainHash>(
    hash: &H,
    digests: impl IntoIterator<Item = H::Digest>,
) -> Vec<u8> {
    let mut out = Vec::new();
    digests.into_iter().for_each(|digest| hash.encode(&digest, &mut out));
    out
}
