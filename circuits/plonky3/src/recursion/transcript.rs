//! Plonky3's duplex sponge, over a program's wires.

use hq_plonky3_air::merge::LIMBS;
use hq_plonky3_air::merge::program::{self, Limb, Value, assert_zero};
use hq_plonky3_air::merge::sponge::RATE;
use hq_suites::koala::{DIGEST_LEN, F, concat};
use p3_challenger::fs::{DomainSeparator, FieldUnit};
use p3_field::PrimeCharacteristicRing;

use super::polynomial::{generator, horner};
use super::seeds;

#[derive(Clone, Default)]
pub struct Transcript {
    rate: [Value; RATE],
    capacity: [Value; 2],
    absorbed: Vec<Limb>,
    /// Challenges are taken from the end of the rate, and this many are left.
    unread: usize,
}

fn limb(value: Value, index: usize) -> Limb {
    Limb { wire: value.wire(), index }
}

impl Transcript {
    fn observe_limbs(&mut self, value: Value, count: usize) {
        for index in 0..count {
            self.unread = 0;
            self.absorbed.push(limb(value, index));
            if self.absorbed.len() == RATE {
                self.permute();
            }
        }
    }

    pub fn observe(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.observe_limbs(value, LIMBS));
    }

    pub fn observe_digest(&mut self, [low, high]: [Value; 2]) {
        self.observe_limbs(low, LIMBS);
        self.observe_limbs(high, DIGEST_LEN - LIMBS);
    }

    pub fn observe_constants(&mut self, elements: &[F]) {
        for three in elements.chunks(3) {
            self.observe_limbs(program::constants(concat(&[three])).into(), three.len());
        }
    }

    /// What Plonky3 absorbs at the start of each part of the protocol.
    pub fn seed(&mut self, separator: &DomainSeparator<FieldUnit<F>>) {
        self.observe_constants(&seeds::of(|rehearsal| separator.seed(rehearsal)));
    }

    fn permute(&mut self) {
        let absorbed = std::mem::take(&mut self.absorbed);
        let rate = std::array::from_fn(|i| match absorbed.get(i) {
            Some(&element) => element,
            None if absorbed.is_empty() => limb(self.rate[i], 0),
            None => limb(Value::ZERO, 0),
        });
        (self.rate, self.capacity) = program::permute(rate, self.capacity, absorbed.len());
        self.unread = RATE;
    }

    fn sample_base(&mut self) -> Value {
        if !self.absorbed.is_empty() || self.unread == 0 {
            self.permute();
        }
        self.unread -= 1;
        self.rate[self.unread]
    }

    /// Where Plonky3 would draw again after a zero, the child is refused or not by chance: 2^−154.
    pub fn sample(&mut self) -> Value {
        horner(&[(); LIMBS].map(|()| self.sample_base()), generator())
    }

    pub fn check_work(&mut self, bits: usize, witness: Value) {
        if bits > 0 {
            self.observe_limbs(witness, 1);
            let [low_bits, _] = program::draw(self.sample_base(), bits);
            assert_zero(low_bits);
        }
    }

    /// Query indices of `bits` bits, and then one challenge if `batched`. The caller's next step
    /// must be to observe.
    pub fn sample_queries(
        &mut self,
        count: usize,
        bits: usize,
        batched: bool,
    ) -> (Vec<Value>, Value) {
        let needed = count + if batched { LIMBS } else { 0 };
        let mut stream: Vec<_> = (0..needed).map(|_| self.sample_base()).collect();
        let without_skip = self.capacity;
        stream.push(self.sample_base());
        let (indices, skipped) = uniform_indices(&stream[..=count], bits);
        self.capacity = [0, 1].map(|i| choose(skipped, without_skip[i], self.capacity[i]));
        let rest = stream[count..].windows(2).map(|pair| choose(skipped, pair[0], pair[1]));
        (indices, horner(&rest.collect::<Vec<_>>(), generator()))
    }
}

fn choose(flag: Value, if_zero: Value, if_one: Value) -> Value {
    if if_zero == if_one { if_zero } else { (if_one - if_zero) * flag + if_zero }
}

/// An index from each challenge but one, and whether any was skipped.
///
/// Plonky3 skips a challenge of p − 1, which would favour index 0. About one proof in five million
/// has one. A program allows one in each round, and two are rarer than 2^−45.
fn uniform_indices(challenges: &[Value], bits: usize) -> (Vec<Value>, Value) {
    let draws: Vec<_> = challenges.iter().map(|&one| program::draw(one, bits)).collect();
    let mut skipped = Value::ZERO;
    let index = |pair: &[[Value; 2]]| {
        skipped += pair[0][1];
        choose(skipped, pair[0][0], pair[1][0])
    };
    let indices = draws.windows(2).map(index).collect();
    let [_, spare_is_skipped] = draws[draws.len() - 1];
    assert_zero(skipped.bool_check());
    assert_zero(skipped * spare_is_skipped);
    (indices, skipped)
}

#[cfg(test)]
mod tests {
    use hq_plonky3_air::merge::program::Program;
    use hq_plonky3_air::merge::trace::{Run, Witness};
    use p3_challenger::{CanObserve, CanSampleUniformBits, FieldChallenger};
    use p3_field::BasedVectorSpace;
    use p3_koala_bear::default_koalabear_poseidon2_16;

    use super::*;
    use crate::{Challenger, Ext};

    const BITS: usize = 11;

    /// Unread challenges, with p − 1 at these places in the order of drawing.
    fn rate(tops: &[usize]) -> [F; RATE] {
        let ordinary = |i: usize| F::from_usize(1000 + i);
        std::array::from_fn(|i| if tops.contains(&(RATE - 1 - i)) { -F::ONE } else { ordinary(i) })
    }

    /// The indices, what batches them, and a later challenge; or `None` if a check fails.
    fn in_a_program(rate: [F; RATE], count: usize) -> Option<Vec<Ext>> {
        let mut wires = Vec::new();
        let program = Program::record(|| {
            let rate = rate.map(Value::from);
            let mut transcript = Transcript { rate, unread: RATE, ..Transcript::default() };
            let (indices, by) = transcript.sample_queries(count, BITS, true);
            transcript.observe_constants(&[F::ONE]);
            wires.extend(indices.into_iter().chain([by, transcript.sample()]).map(Value::wire));
            [Value::ZERO; 2]
        });
        let witness = Witness::default();
        let run = Run::new(&program, &witness);
        let value = |&wire| Ext::from_basis_coefficients_fn(|i| run.limbs(wire)[i]);
        (run.failed_checks == 0).then(|| wires.iter().map(value).collect())
    }

    fn in_plonky3(rate: [F; RATE], count: usize) -> Vec<Ext> {
        let mut challenger = Challenger::new(default_koalabear_poseidon2_16());
        challenger.sponge_state[..RATE].copy_from_slice(&rate);
        challenger.output_buffer = rate.to_vec();
        let index = |_| Ext::from_usize(challenger.sample_uniform_bits::<true>(BITS).unwrap());
        let mut drawn: Vec<_> = (0..count).map(index).collect();
        drawn.push(challenger.sample_algebra_element());
        challenger.observe(F::ONE);
        drawn.push(challenger.sample_algebra_element());
        drawn
    }

    /// With three queries, only a skip takes the sponge into its next permutation.
    #[test]
    fn one_challenge_of_p_minus_1_is_skipped_as_plonky3_skips_it() {
        for count in 1..=RATE + 1 {
            for rate in (0..=RATE).map(|top| rate(&[top])) {
                assert_eq!(in_a_program(rate, count), Some(in_plonky3(rate, count)), "{rate:?}");
            }
        }
    }

    #[test]
    fn two_skips_in_a_round_fail_a_check() {
        assert_eq!(in_a_program(rate(&[0, 2]), 4), None);
        assert_eq!(in_a_program(rate(&[1, 4]), 4), None);
    }
}
