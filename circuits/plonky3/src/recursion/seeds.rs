//! Learns from Plonky3's own code which constants start each part of its transcript.

use hq_suites::koala::F;
use p3_challenger::{CanObserve, CanSample, CanSampleBits, FieldChallenger, GrindingChallenger};
use p3_field::{PrimeCharacteristicRing, PrimeField32};

const BYTES_PER_ELEMENT: usize = 3;

/// A transcript that only writes down what it is given.
#[derive(Clone, Default)]
pub struct Rehearsal(Vec<F>);

/// The seed that `step` absorbs first: its length in bytes, then those bytes.
pub fn of(step: impl FnOnce(&mut Rehearsal)) -> Vec<F> {
    let mut rehearsal = Rehearsal::default();
    step(&mut rehearsal);
    let bytes = rehearsal.0[0].as_canonical_u32() as usize;
    rehearsal.0.truncate(1 + bytes.div_ceil(BYTES_PER_ELEMENT));
    rehearsal.0
}

impl CanObserve<F> for Rehearsal {
    fn observe(&mut self, element: F) {
        self.0.push(element);
    }
}

impl CanSample<F> for Rehearsal {
    fn sample(&mut self) -> F {
        F::ONE
    }
}

impl CanSampleBits<usize> for Rehearsal {
    fn sample_bits(&mut self, _: usize) -> usize {
        0
    }
}

impl FieldChallenger<F> for Rehearsal {}

impl GrindingChallenger for Rehearsal {
    type Witness = F;

    fn grind(&mut self, _: usize) -> F {
        F::ZERO
    }
}
