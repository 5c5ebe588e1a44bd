//! The lean chain's secret key in SSZ, checked against itself.

use std::ops::RangeInclusive;

use hq_suites::KoalaSuite;
use hq_suites::koala::xmss::HEIGHT;
use hq_suites::koala::{Digest, Hasher, bytes};
use ssz::Decode;
use ssz_derive::Decode;
use zeroize::{Zeroize, Zeroizing};

use super::error::KeyError;
use crate::construction::lean::LeanSecret;
use crate::construction::xmss::{SPLIT, XmssSecret, top_filler_places};

/// Two bottom trees and the largest top tree take 12.6 MB.
const MAX_BYTES: usize = 16 << 20;
/// How many leaves are made again, to show that the PRF key belongs to the trees.
const PROBED_LEAVES: u32 = 16;

pub struct LeanKey {
    /// What [`LeanSecret::decode`] reads.
    pub plaintext: Zeroizing<Vec<u8>>,
    pub slots: RangeInclusive<u32>,
    pub public_key: Vec<u8>,
    pub roots: Vec<Digest>,
    /// The two prepared bottom trees' numbers and leaves.
    pub bottoms: Vec<(u32, Vec<Digest>)>,
}

#[derive(Decode)]
struct SecretKey {
    prf_key: [u8; 32],
    parameter: [u8; 20],
    activation_slot: u64,
    active_slots: u64,
    top: Tree,
    left_number: u64,
    left: Tree,
    right: Tree,
}

#[derive(Decode)]
struct Tree {
    depth: u64,
    lowest: u64,
    layers: Vec<Layer>,
}

#[derive(Decode)]
struct Layer {
    first: u64,
    nodes: Vec<[u8; 32]>,
}

impl LeanKey {
    /// Whether `file` has the layout of one, whatever its contents.
    pub fn is_ssz(file: &[u8]) -> bool {
        file.len() <= MAX_BYTES && SecretKey::from_ssz_bytes(file).is_ok()
    }

    pub fn decode(encoded: &[u8]) -> Result<Self, KeyError> {
        let fault = |reason: &str| KeyError::LeanKey(reason.to_owned());
        if encoded.len() > MAX_BYTES {
            return Err(fault("it is larger than 16 MiB"));
        }
        // The decoder's error would quote some of the file's bytes.
        let file = SecretKey::from_ssz_bytes(encoded).map_err(|_| {
            let length = encoded.len();
            fault(&format!(
                "it has {length} bytes and a seed has 32, and as SSZ it does not decode"
            ))
        })?;
        if file.top.depth != HEIGHT as u64 {
            return Err(fault(&format!(
                "its tree has depth {}, as in the chain's test scheme, and the lean suite is the \
                 production scheme, of depth {HEIGHT}",
                file.top.depth
            )));
        }
        let slots = file.slots().ok_or_else(|| fault("its slots are not whole bottom trees"))?;
        let (key, secret) = file.gather(slots).ok_or_else(|| fault("its trees lack nodes"))?;
        if Some(secret.top(key.roots.clone()).root()) != file.top.digest(HEIGHT, 0) {
            return Err(fault("its top tree does not hash to its root under the lean suite"));
        }
        for (number, leaves) in &key.bottoms {
            if Some(secret.bottom(*number, leaves.clone()).root())
                != file.top.digest(SPLIT, *number)
            {
                return Err(fault("a bottom tree does not hash to its root"));
            }
            let first = number << SPLIT;
            if !leaves.starts_with(&secret.leaves(first..=first + PROBED_LEAVES - 1)) {
                return Err(fault("its PRF key does not give its leaves"));
            }
        }
        Ok(key)
    }
}

impl SecretKey {
    fn slots(&self) -> Option<RangeInclusive<u32>> {
        let (first, count) = (self.activation_slot, self.active_slots);
        let last = u32::try_from(first.checked_add(count.checked_sub(1)?)?).ok()?;
        (first | count).is_multiple_of(1 << SPLIT).then_some(first as u32..=last)
    }

    fn gather(&self, slots: RangeInclusive<u32>) -> Option<(LeanKey, XmssSecret<Hasher>)> {
        let places = top_filler_places(&slots);
        let mut plaintext = Zeroizing::new(Vec::with_capacity(52 + 32 * places.len()));
        plaintext.extend(self.prf_key.iter().chain(&self.parameter));
        for &(level, index) in &places {
            plaintext.extend(self.top.node(level, index)?);
        }
        let secret = LeanSecret::decode(&plaintext, places.len())?;
        let secret = XmssSecret::imported(KoalaSuite::Lean.hasher(), secret, slots.clone());
        let roots = secret.bottoms().map(|at| self.top.digest(SPLIT, at)).collect::<Option<_>>()?;
        let left = u32::from(u16::try_from(self.left_number).ok()?);
        let bottom = |(number, tree): (u32, &Tree)| {
            let slots = secret.bottoms().contains(&number).then(|| secret.slots_of(number))?;
            Some((number, slots.map(|slot| tree.digest(0, slot)).collect::<Option<_>>()?))
        };
        let bottoms = (left..).zip([&self.left, &self.right]).map(bottom).collect::<Option<_>>()?;
        let public_key = [&self.top.node(HEIGHT, 0)?[..], &self.parameter].concat();
        Some((LeanKey { plaintext, slots, public_key, roots, bottoms }, secret))
    }
}

impl Drop for SecretKey {
    fn drop(&mut self) {
        self.prf_key.zeroize();
    }
}

impl Tree {
    fn node(&self, level: usize, index: u32) -> Option<&[u8; 32]> {
        let above =
            (level as u64).checked_sub(self.lowest).filter(|_| self.depth == HEIGHT as u64)?;
        let layer = self.layers.get(above as usize)?;
        layer.nodes.get(u64::from(index).checked_sub(layer.first)? as usize)
    }

    fn digest(&self, level: usize, index: u32) -> Option<Digest> {
        bytes::decode(self.node(level, index)?, "a node").ok()
    }
}
