//! The address that sets each hash of a key apart from all others.
//!
//! A hash takes the key's parameter in lanes 0 and 1, the address in lane 2, zero in lane 3, and
//! then its own input.

/// The height of every tree.
pub const HEIGHT: usize = 16;
/// In the order of a signature's bytes, and of its checks.
pub const LAYERS: [Layer; 2] = [Layer::Bottom, Layer::Top];
/// The lanes before a hash's own input.
pub const PREFIX_LANES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// 65,536 trees, whose one-time keys sign messages.
    Bottom = 0,
    /// One tree, whose one-time key `b` signs the root of bottom tree `b`.
    Top = 1,
}

/// What a hash is for: the address's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    ChainStarts = 0,
    ChainStep = 1,
    Leaf = 2,
    Node = 3,
    Parameter = 5,
    Randomizer = 7,
    Digest = 12,
}

/// One one-time key. Those of the bottom layer are numbered across all its trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    pub layer: Layer,
    pub index: u32,
}

impl Layer {
    /// The one-time key of this layer that a signature at `slot` uses.
    pub const fn key_of(self, slot: u32) -> Context {
        Context { layer: self, index: slot >> self.lowest_level() }
    }

    /// The level of its leaves, if levels are counted through both layers.
    pub const fn lowest_level(self) -> usize {
        self as usize * HEIGHT
    }
}

impl Context {
    /// The address of a hash of this key that has no step and no field.
    pub const fn address(self, domain: Domain) -> u64 {
        address(domain, 0, self.layer, 0, self.index)
    }

    /// The address of the step from position `step` to the next, on any of its chains.
    pub const fn step_address(self, step: usize) -> u64 {
        address(Domain::ChainStep, step, self.layer, 0, self.index)
    }
}

/// An address's first lane. `step` is below 8, and `field` below 2^23.
pub const fn address(domain: Domain, step: usize, layer: Layer, field: usize, index: u32) -> u64 {
    let (field, kind) = (field as u64 | (layer as u64) << 23, domain as u64 | (step as u64) << 5);
    index as u64 | field << 32 | kind << 56
}

/// The address of node `index` of `level`, from 1 to [`HEIGHT`].
pub const fn node_address(layer: Layer, level: usize, index: u32) -> u64 {
    address(Domain::Node, 0, layer, level, index)
}
