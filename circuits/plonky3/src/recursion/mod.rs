//! The verifier of each shape as a program, which a merged proof runs on a child of that shape.
//!
//! A program takes the steps of Plonky3's verifier in the same order, on the same transcript. The
//! child's constraints come from the tables' own definitions.

pub mod accepted;
mod buses;
mod inputs;
mod opening;
pub mod pin;
mod polynomial;
mod seeds;
mod tables;
mod transcript;

use hq_plonky3_air::merge::LIMBS;
use hq_plonky3_air::merge::program::Program;
use hq_suites::koala::{DIGEST_LEN, F};
use p3_multi_stark::transcript::MultiStarkShape;
use p3_sumcheck::layout::commitment_domain_separator;

use self::inputs::{read_base, read_digest};
use self::polynomial::{generator, horner};
use self::transcript::Transcript;
use super::Circuit;

/// Its inputs are the statement's digest, and then [`super::codec::messages`].
pub fn program(circuit: &Circuit<()>) -> Program {
    Program::record(|| {
        let airs: Vec<_> = circuit.airs.iter().collect();
        let heights: Vec<_> = circuit.instances.iter().map(|part| part.log_height).collect();
        let (mut transcript, public) =
            (Transcript::default(), [(); DIGEST_LEN].map(|()| read_base()));
        let digest = [&public[..LIMBS], &public[LIMBS..]].map(|half| horner(half, generator()));
        transcript.observe_constants(&circuit.preamble());
        transcript.observe_digest(digest);

        let grinding = Circuit::<()>::ZEROCHECK_GRINDING;
        let shape = MultiStarkShape::new::<F, _>(&airs, &heights, grinding, false, false);
        transcript.seed(&shape.domain_separator());
        let root = read_digest();
        transcript.seed(&commitment_domain_separator());
        transcript.observe_digest(root);
        transcript.observe_digest(digest);

        let buses = buses::verify(&mut transcript, &airs, &heights);
        let (point, columns) = tables::verify(&mut transcript, circuit, &buses, &public);
        opening::verify(&mut transcript, circuit, root, &point, &columns);
        digest
    })
}
