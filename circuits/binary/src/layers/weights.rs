//! The weight that a claim gives to each of a state's 1,600 bits.
//!
//! The verifier never lists them. It only needs each lane's weights summed against some function
//! of the slice, which costs about two products a lane.

use std::array::from_fn;

use super::keccak::{COLUMNS, LANE_BITS, LANES, PLANES, ROTATIONS, SLICE_VARIABLES, moved};
use crate::field::{F, Scalar};
use crate::polynomial::eq_table;

/// For each bit of a slice's index, the factor where it is 0 and the factor where it is 1.
type Factors<V> = [[V; 2]; SLICE_VARIABLES];

/// A lane's weight times a slice's weight.
#[derive(Clone, Debug)]
pub struct Weights<V> {
    lanes: [V; LANES],
    factors: Factors<V>,
    /// Whether these weigh what θ, ρ and π make of the state, and not the state itself.
    is_mixed: bool,
}

impl<V: Scalar> Weights<V> {
    /// Weighs lane l, as an element of [`F`], by `mix`^l.
    pub fn of_lanes(mix: V) -> Self {
        let factors = from_fn(|bit| [V::one(), F::new(1 << (1 << bit)).into()]);
        Self { lanes: powers(mix), factors, is_mixed: false }
    }

    /// Weighs the input of a round. In the input of its χ, column x at the point `row` has `mix`^x.
    pub fn of_row(row: &[V], mix: V) -> Self {
        let (slice, plane) = row.split_at(SLICE_VARIABLES);
        let (columns, planes) = (powers::<V, COLUMNS>(mix), eq_table(plane, V::one()));
        let lanes = from_fn(|lane| columns[lane % COLUMNS] * planes[lane / COLUMNS]);
        Self { lanes, factors: eq_factors(slice), is_mixed: true }
    }

    /// The weight of each slice.
    pub fn slices(&self) -> Vec<V> {
        self.factors.iter().fold(vec![V::one()], |low, factors| {
            factors.iter().flat_map(|&factor| low.iter().map(move |&low| low * factor)).collect()
        })
    }

    /// For each lane, the sum over z of g(z) times the weight of its bit z. The caller gives g by
    /// `shifted`, which takes n below 64 to the sum over z of g(z) times [`Self::slices`] at z + n.
    pub fn against(&self, shifted: impl Fn(usize) -> V) -> [V; LANES] {
        if !self.is_mixed {
            return self.lanes.map(|lane| lane * shifted(0));
        }
        let before_rho = |further: usize| -> [V; LANES] {
            from_fn(|lane| {
                self.lanes[moved(lane)] * shifted((ROTATIONS[lane] + further) % LANE_BITS)
            })
        };
        let column = |lanes: &[V; LANES], x: usize| {
            (1..PLANES).fold(lanes[x % COLUMNS], |sum, y| sum + lanes[x % COLUMNS + COLUMNS * y])
        };
        // θ adds a bit to the next column of its slice, and to the previous column of the next slice.
        let (same, next) = (before_rho(0), before_rho(1));
        let spread: [V; COLUMNS] = from_fn(|x| column(&same, x + 1) + column(&next, x + 4));
        from_fn(|lane| same[lane] + spread[lane % COLUMNS])
    }

    /// Each lane's weights, as a multilinear polynomial at the point `slice`.
    pub fn at(&self, slice: &[V]) -> [V; LANES] {
        // The shifted sums over the index's highest bits. An odd shift carries where z is odd.
        let pairs = eq_factors(slice).into_iter().zip(self.factors);
        let shifted = pairs.rfold(vec![V::one()], |high, (from, to)| {
            let same = from[0].mul_add(to[0], from[1] * to[1]);
            let (up, carry) = (from[0] * to[1], from[1] * to[0]);
            let odd = |n: usize| up.mul_add(high[n], carry * high[(n + 1) % high.len()]);
            (0..high.len()).flat_map(|n| [same * high[n], odd(n)]).collect()
        });
        self.against(|n| shifted[n])
    }

    /// The sum of the weights of the bits of lane 0 that are set in `constant`.
    pub fn of_constant(&self, constant: u64) -> V {
        let slices = self.slices();
        let set: Vec<_> = (0..LANE_BITS).filter(|z| constant >> z & 1 == 1).collect();
        self.against(|n| set.iter().fold(V::zero(), |sum, z| sum + slices[(z + n) % LANE_BITS]))[0]
    }
}

pub fn powers<V: Scalar, const COUNT: usize>(base: V) -> [V; COUNT] {
    let mut powers = [V::one(); COUNT];
    (1..COUNT).for_each(|i| powers[i] = powers[i - 1] * base);
    powers
}

fn eq_factors<V: Scalar>(slice: &[V]) -> Factors<V> {
    from_fn(|bit| [V::one() - slice[bit], slice[bit]])
}
