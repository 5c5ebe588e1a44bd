//! From a message hash to a position on each chain, so that no codeword lies wholly above another.

use super::ParameterError;

/// A map from hashes to codewords.
///
/// # Soundness
/// Of two different codewords, each must be the lower on some chain.
pub trait Encoding {
    /// How many bits of the message hash it reads.
    fn message_bits(&self) -> usize;
    /// How many chains a key has, at most 65,536.
    fn chains(&self) -> usize;
    /// The position of a chain's public end.
    fn chain_end(&self) -> u8;
    /// A position for each chain, or `None` if the signer must try another `rho`.
    fn encode(&self, hash: &[u8]) -> Option<Vec<u8>>;
}

/// The hash's chunks, then those of their distance from the chains' ends. Every hash encodes.
#[derive(Clone, Copy, Debug)]
pub struct Checksum(Chunks);

/// The hash's chunks, if they add up to their mean sum, rounded up. It needs no checksum chains,
/// and every verification costs the same.
#[derive(Clone, Copy, Debug)]
pub struct TargetSum(Chunks);

#[derive(Clone, Copy, Debug)]
struct Chunks {
    bits: usize,
    count: usize,
}

impl Checksum {
    /// Encodes at least `message_bits`, in chunks of 1, 2, 4 or 8 bits.
    pub fn new(chunk_bits: usize, message_bits: usize) -> Result<Self, ParameterError> {
        Chunks::new(chunk_bits, message_bits).map(Self)
    }

    fn checksum_chunks(&self) -> Chunks {
        let bits = self.0.highest_sum().ilog2() as usize + 1;
        Chunks { count: bits.div_ceil(self.0.bits), ..self.0 }
    }
}

impl TargetSum {
    /// Encodes at least `message_bits`, in chunks of 1, 2, 4 or 8 bits.
    pub fn new(chunk_bits: usize, message_bits: usize) -> Result<Self, ParameterError> {
        Chunks::new(chunk_bits, message_bits).map(Self)
    }
}

impl Encoding for Checksum {
    fn message_bits(&self) -> usize {
        self.0.bits * self.0.count
    }

    fn chains(&self) -> usize {
        self.0.count + self.checksum_chunks().count
    }

    fn chain_end(&self) -> u8 {
        self.0.highest()
    }

    fn encode(&self, hash: &[u8]) -> Option<Vec<u8>> {
        let mut digits = self.0.split(hash)?;
        let checksum = self.0.highest_sum() - sum(&digits);
        digits.extend(self.checksum_chunks().split(&checksum.to_le_bytes())?);
        Some(digits)
    }
}

impl Encoding for TargetSum {
    fn message_bits(&self) -> usize {
        self.0.bits * self.0.count
    }

    fn chains(&self) -> usize {
        self.0.count
    }

    fn chain_end(&self) -> u8 {
        self.0.highest()
    }

    fn encode(&self, hash: &[u8]) -> Option<Vec<u8>> {
        self.0.split(hash).filter(|digits| sum(digits) == self.0.highest_sum().div_ceil(2))
    }
}

impl Chunks {
    fn new(bits: usize, message_bits: usize) -> Result<Self, ParameterError> {
        if ![1, 2, 4, 8].contains(&bits) {
            return Err(ParameterError::ChunkBits(bits));
        }
        if !(128..=512).contains(&message_bits) {
            return Err(ParameterError::MessageBits(message_bits));
        }
        Ok(Self { bits, count: message_bits.div_ceil(bits) })
    }

    fn highest(&self) -> u8 {
        u8::MAX >> (8 - self.bits)
    }

    fn highest_sum(&self) -> usize {
        self.count * usize::from(self.highest())
    }

    /// Least significant first.
    fn split(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let chunk = |bit: usize| Some(bytes.get(bit / 8)? >> (bit % 8) & self.highest());
        (0..self.count).map(|at| chunk(at * self.bits)).collect()
    }
}

fn sum(digits: &[u8]) -> usize {
    digits.iter().copied().map(usize::from).sum()
}
