//! A signature's walk through both layers to its root.

use super::address::{HEIGHT, Layer};
use super::hash::{Keccak, Payload, Word};
use super::signature::Signature;
use crate::wots::{self, OneTimeCheck};
use crate::{InvalidSignature, Message, Parent, TreeHash};

/// A signature, with what it is checked against but for the root and the slot.
#[derive(Clone, Copy)]
pub struct Check<'a> {
    pub par: Word,
    pub message: &'a Message,
    pub signature: &'a Signature,
}

/// Every value that verification passes through.
#[derive(Clone, Debug)]
pub struct Walk {
    /// The bottom layer, then the top.
    pub layers: [LayerWalk; 2],
}

#[derive(Clone, Debug)]
pub struct LayerWalk {
    pub wots: wots::Walk<Keccak>,
    /// The node at each level, from the leaf to the root.
    pub nodes: [Word; HEIGHT + 1],
}

impl Walk {
    /// The root that the signature leads to.
    pub fn root(&self) -> Result<Word, InvalidSignature> {
        let [bottom, top] = &self.layers;
        bottom.wots.checked_leaf()?;
        // The bottom root is wrong whenever one of its values is, and the top digest with it.
        top.wots.checked_leaf().map(|_| top.nodes[HEIGHT]).or(Err(InvalidSignature::WrongRoot))
    }
}

/// Walks each signature to its root, all of them side by side in vector lanes.
pub fn walk(checks: &[Check<'_>]) -> Vec<Walk> {
    let messages = checks.iter().map(|check| Payload::Message(*check.message));
    let bottoms = walk_layer(checks, Layer::Bottom, messages);
    let roots = bottoms.iter().map(|bottom| Payload::BottomRoot(bottom.nodes[HEIGHT]));
    let tops = walk_layer(checks, Layer::Top, roots);
    bottoms.into_iter().zip(tops).map(|layers| Walk { layers: layers.into() }).collect()
}

fn walk_layer(
    checks: &[Check<'_>],
    layer: Layer,
    payloads: impl Iterator<Item = Payload>,
) -> Vec<LayerWalk> {
    let one_time = checks.iter().zip(payloads).map(|(check, message)| OneTimeCheck {
        par: check.par,
        context: layer.key_of(check.signature.slot),
        message,
        signature: &check.signature.layers[layer as usize].wots,
    });
    let start = |wots: wots::Walk<Keccak>| LayerWalk { nodes: [wots.leaf; HEIGHT + 1], wots };
    let walks = wots::walk(&Keccak, &Vec::from_iter(one_time));
    let mut walks = Vec::from_iter(walks.into_iter().map(start));
    for level in 0..HEIGHT {
        let parents = Keccak.parents(checks.iter().zip(&walks).map(|(check, walk)| {
            let Signature { slot, layers } = check.signature;
            let (node, sibling) = (&walk.nodes[level], &layers[layer as usize].path[level]);
            Parent::on_path(&check.par, *slot, layer.lowest_level() + level, node, sibling)
        }));
        for (walk, parent) in walks.iter_mut().zip(parents) {
            walk.nodes[level + 1] = parent;
        }
    }
    walks
}
