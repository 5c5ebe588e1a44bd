//! A signature's bytes: the slot, then each layer's `rho`, chain values and siblings.

use super::address::HEIGHT;
use super::hash::{CHAINS, Keccak, Word};
use crate::value::check_length;
use crate::{ParseError, wots};

const LAYER_WORDS: usize = 1 + CHAINS + HEIGHT;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The leaf index. A signature is valid at this slot alone.
    pub slot: u32,
    /// The bottom layer, then the top.
    pub layers: [LayerSignature; 2],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayerSignature {
    pub wots: wots::Signature<Keccak>,
    /// Siblings, the leaf's first.
    pub path: [Word; HEIGHT],
}

impl Signature {
    pub const BYTES: usize = 4 + 2 * LAYER_WORDS * size_of::<Word>();

    /// Any bytes of the right length are a signature, valid or not.
    pub fn decode(encoded: &[u8]) -> Result<Self, ParseError> {
        check_length(encoded, Self::BYTES, "the signature")?;
        let (slot, words) = (std::array::from_fn(|at| encoded[at]), encoded[4..].as_chunks().0);
        let layer = |words: &[Word]| LayerSignature {
            wots: wots::Signature {
                rho: words[0],
                values: std::array::from_fn(|at| words[1 + at]),
            },
            path: std::array::from_fn(|level| words[1 + CHAINS + level]),
        };
        let layers = [layer(words), layer(&words[LAYER_WORDS..])];
        Ok(Self { slot: u32::from_le_bytes(slot), layers })
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(Self::BYTES);
        out.extend(self.slot.to_le_bytes());
        for LayerSignature { wots, path } in &self.layers {
            out.extend(
                wots.rho.iter().chain(wots.values.as_flattened()).chain(path.as_flattened()),
            );
        }
        out
    }
}
