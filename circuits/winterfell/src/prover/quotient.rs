//! The weighted sum of all constraints, each divided by the rows that it holds on.
//!
//! Winterfell's own evaluator copies the weights for every point, and in a debug build panics
//! unless each constraint has exactly its declared degree.

use hq_winterfell_air::{AUX_WIDTH, Base, QuorumAir, WIDTH};
use rayon::prelude::*;
use winter_air::AuxRandElements;
use winter_prover::math::{FieldElement, batch_inversion};
use winter_prover::{
    Air, CompositionPolyTrace, ConstraintCompositionCoefficients, ConstraintEvaluator,
    EvaluationFrame, StarkDomain, TraceLde,
};

const POINTS_PER_TASK: usize = 256;

pub struct Quotient<'a, E: FieldElement> {
    pub air: &'a QuorumAir,
    pub challenges: AuxRandElements<E>,
    pub weights: ConstraintCompositionCoefficients<E>,
}

impl<E: FieldElement<BaseField = Base>> ConstraintEvaluator<E> for Quotient<'_, E> {
    type Air = QuorumAir;

    fn evaluate<T: TraceLde<E>>(
        self,
        trace: &T,
        domain: &StarkDomain<Base>,
    ) -> CompositionPolyTrace<E> {
        let Self { air, challenges, weights } = &self;
        let (rows, cosets) = (air.trace_length(), domain.trace_to_ce_blowup());
        let last_row = air.trace_domain_generator().inv();
        let vanishing = |at| (domain.get_ce_x_at(at).exp(rows as u64) - Base::ONE).inv();
        let over_all_rows: Vec<_> = (0..cosets).map(vanishing).collect();
        let (&bus_weight, rule_weights) = weights.transition.split_last().expect("there are rules");
        // Winterfell weighs assertions in this order: the main segment's, then by row.
        let (idle, ends) = (air.get_assertions().remove(0), air.get_aux_assertions(challenges));

        let mut values = vec![E::ZERO; domain.ce_domain_size()];
        values.par_chunks_mut(POINTS_PER_TASK).enumerate().for_each(|(task, values)| {
            let points = task * POINTS_PER_TASK..task * POINTS_PER_TASK + values.len();
            let distances: Vec<_> = (points.clone())
                .flat_map(|at| [Base::ONE, last_row].map(|row| domain.get_ce_x_at(at) - row))
                .collect();
            let inverses = batch_inversion(&distances);
            let (mut main, mut sum) =
                (EvaluationFrame::new(WIDTH), EvaluationFrame::new(AUX_WIDTH));
            let (mut rules, mut bus) = (vec![Base::ZERO; rule_weights.len()], [E::ZERO]);
            for (i, (at, value)) in points.zip(values).enumerate() {
                trace.read_main_trace_frame_into(at * domain.ce_to_lde_blowup(), &mut main);
                trace.read_aux_trace_frame_into(at * domain.ce_to_lde_blowup(), &mut sum);
                air.evaluate_transition(&main, &[], &mut rules);
                air.evaluate_aux_transition::<Base, E>(&main, &sum, &[], challenges, &mut bus);
                let transitions = (rule_weights.iter().zip(&rules))
                    .fold(bus_weight * bus[0], |all, (weight, &rule)| all + weight.mul_base(rule));
                let off = |end: usize| sum.current()[0] - ends[end].values()[0];
                let busy = main.current()[idle.column()] - idle.values()[0];
                let first = weights.boundary[0].mul_base(busy) + weights.boundary[1] * off(0);
                *value = transitions.mul_base(distances[2 * i + 1] * over_all_rows[at % cosets])
                    + first.mul_base(inverses[2 * i])
                    + (weights.boundary[2] * off(1)).mul_base(inverses[2 * i + 1]);
            }
        });
        CompositionPolyTrace::new(values)
    }
}
