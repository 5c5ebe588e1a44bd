//! What the steps hand to one another.

use super::keccak::LANES;
use super::weights::Weights;

/// Says that `value` is the sum, over the lanes, of the lane's weight times its multilinear
/// polynomial at `point`. That polynomial is zero past the last permutation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LaneClaim<V> {
    /// [`super::Layers::variables`] coordinates. Coordinate i belongs to bit i of a permutation's index.
    pub point: Vec<V>,
    /// Lane x + 5y is in column x and plane y.
    pub weights: [V; LANES],
    pub value: V,
}

/// Says that `value` is the sum, over a state's bits, of the bit's weight times its multilinear
/// polynomial at `point`. Past the last permutation are permutations of zeros.
pub struct BitClaim<V> {
    pub point: Vec<V>,
    pub weights: Weights<V>,
    pub value: V,
}
