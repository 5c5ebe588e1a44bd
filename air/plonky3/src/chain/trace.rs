//! The chain table's steps for one signature, and the rows that follow from them.

use hq_suites::koala::encoding::{CHAIN_END, Digits};
use hq_suites::koala::{DIGEST_LEN, F, NARROW, PAR_LEN, concat};
use p3_field::{Algebra, Field, PrimeCharacteristicRing, batch_multiplicative_inverse};

use super::{ChainStep, Row};
use crate::rounds::Rounds;

/// `inputs` are ordered by position and then by chain. The inverses are left to [`invert`].
pub fn push_steps(steps: &mut Vec<ChainStep<F>>, digits: &Digits, inputs: &[[F; NARROW]], wrap: F) {
    let steps_before = (0..CHAIN_END as u8)
        .flat_map(|position| digits.iter().filter_map(move |&digit| position.checked_sub(digit)));
    steps.extend(inputs.iter().zip(steps_before).map(|(input, before)| {
        let (value, rest) = input.split_at(DIGEST_LEN);
        ChainStep {
            value: concat(&[value]),
            par: concat(&[&rest[..PAR_LEN]]),
            tweak: [rest[PAR_LEN], rest[PAR_LEN + 1]],
            wrap,
            wrap_distance_inverse: F::ZERO,
            steps_before: F::from_u8(before),
            continues: F::from_bool(before > 0),
            uses: F::ONE,
        }
    }));
}

/// Fills in every step's inverse, with one inversion for them all.
pub fn invert(steps: &mut [ChainStep<F>]) {
    let distance = |step: &ChainStep<F>| step.tweak[0] - step.wrap;
    let nonzero: Vec<F> = steps.iter().map(distance).filter(|value| !value.is_zero()).collect();
    let away = steps.iter_mut().filter(|step| !distance(step).is_zero());
    for (step, inverse) in away.zip(batch_multiplicative_inverse(&nonzero)) {
        step.wrap_distance_inverse = inverse;
    }
}

/// Computes every cell that follows from `row.step`, for one row or a row in each vector lane.
pub fn complete<R: Algebra<F> + Copy>(row: &mut Row<R>, rounds: &Rounds<NARROW>) {
    rounds.record(row.step.input(), &mut row.checkpoints);
}
