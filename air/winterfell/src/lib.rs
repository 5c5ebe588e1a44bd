//! The AIR of the `goldilocks` suite, for Winterfell: one trace, with one permutation in each row.
//!
//! A signature is a run of consecutive rows that ends at its member's seat. Hash chains and the
//! committee's tree are rows of their own, which the [bus] ties to the runs.
//!
//! This crate is internal to hashquorum, and its API may change in any release.

#![allow(missing_docs, reason = "internal to the workspace")]

pub mod bus;
pub mod permutation;
mod public;
pub mod row;
pub mod rules;
#[cfg(feature = "prover")]
pub mod trace;

pub use hq_columns::Columns;
use hq_suites::goldilocks;
use winter_air::{
    Air, AirContext, Assertion, AuxRandElements, EvaluationFrame, ProofOptions, TraceInfo,
    TransitionConstraintDegree,
};
use winter_math::{ExtensionOf, FieldElement};

pub use self::public::{Approval, Public};
pub use self::row::{Place, Row, RowKind};

pub type Base = winter_math::fields::f64::BaseElement;

/// What the constraints are written against: the field, or an extension of it.
pub trait Element: FieldElement<BaseField = Base> {
    #[inline(always)]
    fn of(value: u64) -> Self {
        Self::from(Base::new(value))
    }

    #[inline(always)]
    fn times(self, factor: u64) -> Self {
        self.mul_base(Base::new(factor))
    }
}
impl<E: FieldElement<BaseField = Base>> Element for E {}

/// The highest degree of any constraint.
pub const DEGREE: usize = 8;
pub const WIDTH: usize = Row::<Base>::WIDTH;
/// The auxiliary segment is the bus's running sum.
pub const AUX_WIDTH: usize = 1;

/// The signature scheme's elements as Winterfell's.
pub fn import<const N: usize>(elements: &[goldilocks::F; N]) -> [Base; N] {
    elements.map(|element| Base::new(goldilocks::word(element)))
}

pub fn trace_info(rows: usize) -> TraceInfo {
    TraceInfo::new_multi_segment(WIDTH, AUX_WIDTH, bus::CHALLENGES, rows, Vec::new())
}

pub struct QuorumAir {
    context: AirContext<Base>,
    public: Public,
}

impl Air for QuorumAir {
    type BaseField = Base;
    type PublicInputs = Public;

    fn new(info: TraceInfo, public: Public, options: ProofOptions) -> Self {
        let (blank, mut main) = (Row::<Base>::zeroed(), Vec::new());
        // Winterfell sizes the quotient by the highest degree alone, so one bound serves for all.
        let degree = TransitionConstraintDegree::new(DEGREE);
        rules::eval(&blank, &blank, &mut |_, _| main.push(degree.clone()));
        let context = AirContext::new_multi_segment(info, main, vec![degree], 1, 2, options);
        Self { context, public }
    }

    fn context(&self) -> &AirContext<Base> {
        &self.context
    }

    /// Nothing constrains the last row, so it sends nothing: the bus's sum ends before it.
    fn evaluate_transition<E: FieldElement<BaseField = Base>>(
        &self,
        frame: &EvaluationFrame<E>,
        _: &[E],
        result: &mut [E],
    ) {
        let mut at = 0;
        rules::eval(Row::view(frame.current()), Row::view(frame.next()), &mut |_, value| {
            result[at] = value;
            at += 1;
        });
    }

    fn get_assertions(&self) -> Vec<Assertion<Base>> {
        // Else the trace starts in the middle of a run, with a node that no signature reached.
        vec![Assertion::single(row::IDLE_COLUMN, 0, Base::ONE)]
    }

    fn evaluate_aux_transition<F, E>(
        &self,
        main: &EvaluationFrame<F>,
        sum: &EvaluationFrame<E>,
        _: &[F],
        challenges: &AuxRandElements<E>,
        result: &mut [E],
    ) where
        F: FieldElement<BaseField = Base>,
        E: FieldElement<BaseField = Base> + ExtensionOf<F>,
    {
        let (top, bottom) = bus::of_row(Row::view(main.current()), challenges.rand_elements());
        result[0] = (sum.next()[0] - sum.current()[0]) * bottom - top;
    }

    fn get_aux_assertions<E: FieldElement<BaseField = Base>>(
        &self,
        challenges: &AuxRandElements<E>,
    ) -> Vec<Assertion<E>> {
        let total = bus::total(&self.public, challenges.rand_elements());
        // Else the sum starts or ends wherever the forger needs it.
        vec![Assertion::single(0, 0, E::ZERO), Assertion::single(0, self.trace_length() - 1, total)]
    }
}
