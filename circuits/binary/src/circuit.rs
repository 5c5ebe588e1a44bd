//! One shape with all that follows from it: its tables, its parameters and its security.

use hq_binary_air::layout::Layout;
use hq_statement::{Statement, by_profile};

use crate::Shape;
use crate::field::{Ext, F, LIMB_BITS, LIMBS, word};
use crate::layers::Layers;
use crate::protocol::{bus, products, sumcheck};
use crate::whir::{ProximityBound, Tuning, Whir};

pub const CIRCUIT_VERSION: u16 = 1;
/// Half of a digest of Keccak-256.
const COLLISION_BITS: i32 = 128;

#[derive(Clone, Debug)]
pub struct Circuit {
    pub shape: Shape,
    pub layout: Layout,
    pub layers: Layers,
    pub whir: Whir,
}

impl Circuit {
    pub fn new(shape: Shape) -> Self {
        let layout = shape.layout();
        let tuning = by_profile(shape.profile, Tuning::Fast, Tuning::Balanced, Tuning::Small);
        let layers = Layers { permutations: layout.slots().len };
        Self { shape, layers, whir: Whir::new(tuning, layout.columns().len), layout }
    }

    /// What the transcript starts with: the circuit, the shape and the whole statement. Each list
    /// follows its length, so no preamble starts with another.
    pub fn preamble(&self, statement: &Statement) -> Vec<Ext> {
        let Statement { suite, committee_id, root, members, claims } = statement;
        let count = |len: usize| u32::try_from(len).expect("a shape holds them").to_le_bytes();
        let mut bytes = Vec::from(b"hashquorum");
        bytes.extend(CIRCUIT_VERSION.to_le_bytes().into_iter().chain([suite.code()]));
        bytes.extend(self.shape.to_bytes().iter().chain(committee_id).chain(root));
        bytes.extend(members.to_le_bytes().into_iter().chain(count(claims.len())));
        for claim in claims {
            bytes.extend(claim.slot.to_le_bytes().iter().chain(claim.message.as_bytes()));
            bytes.extend(count(claim.signers.len()));
            bytes.extend(claim.signers.iter().flat_map(|member| member.to_le_bytes()));
        }
        bytes.resize(bytes.len().next_multiple_of(size_of::<F>()), 0);
        let limbs = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(F::from_le_bytes));
        limbs.chunks(LIMBS).map(word).collect()
    }

    /// A forger's chance at each step, for each hash that it computes.
    pub fn errors(&self, bound: ProximityBound) -> Vec<(&'static str, f64)> {
        let gathered = self.layers.variables() + self.whir.variables();
        // Of the polynomials that each step tests at random points.
        let degrees = [
            ("bus fingerprint", bus::fingerprint_degree(&self.layout)),
            ("bus product", bus::degrees(&self.layout)),
            ("products", products::degrees(&self.layout)),
            ("layers", self.layers.degrees()),
            ("gathering", sumcheck::DEGREE * gathered + 1),
        ];
        let one_in = |bits: i32| 0.5f64.powi(bits);
        let mut errors = self.whir.errors(bound);
        errors.extend(
            degrees.map(|(step, sum)| (step, sum as f64 * one_in((LIMBS * LIMB_BITS) as i32))),
        );
        errors.push(("collision", one_in(COLLISION_BITS)));
        errors
    }

    /// The proven bits of this shape: all errors together.
    pub fn bits(&self, bound: ProximityBound) -> f64 {
        let total: f64 = self.errors(bound).into_iter().map(|(_, error)| error).sum();
        -total.log2()
    }
}
