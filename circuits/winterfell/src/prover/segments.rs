//! Our AIR as a Winterfell prover, and the bus's running sum.

use hq_winterfell_air::{Base, Columns, Public, QuorumAir, Row, WIDTH, bus, trace_info};
use rayon::prelude::*;
use winter_air::{AuxRandElements, PartitionOptions};
use winter_prover::math::{FieldElement, batch_inversion};
use winter_prover::matrix::ColMatrix;
use winter_prover::{
    CompositionPoly, CompositionPolyTrace, ConstraintCompositionCoefficients,
    DefaultConstraintCommitment, EvaluationFrame, ProofOptions, Prover, StarkDomain, Trace,
    TraceInfo, TracePolyTable,
};

use super::extension::Extension;
use super::quotient::Quotient;
use crate::{Coin, Hash, Tree};

pub struct MainSegment {
    info: TraceInfo,
    columns: ColMatrix<Base>,
}

impl MainSegment {
    pub fn new(columns: Vec<Vec<Base>>) -> Self {
        let columns = ColMatrix::new(columns);
        Self { info: trace_info(columns.num_rows()), columns }
    }
}

impl Trace for MainSegment {
    type BaseField = Base;

    fn info(&self) -> &TraceInfo {
        &self.info
    }

    fn main_segment(&self) -> &ColMatrix<Base> {
        &self.columns
    }

    fn read_main_frame(&self, row: usize, frame: &mut EvaluationFrame<Base>) {
        self.columns.read_row_into(row, frame.current_mut());
        self.columns.read_row_into((row + 1) % self.length(), frame.next_mut());
    }
}

pub struct QuorumProver {
    pub options: ProofOptions,
    pub public: Public,
}

impl Prover for QuorumProver {
    type BaseField = Base;
    type Air = QuorumAir;
    type Trace = MainSegment;
    type HashFn = Hash;
    type VC = Tree;
    type RandomCoin = Coin;
    type TraceLde<E: FieldElement<BaseField = Base>> = Extension<E>;
    type ConstraintEvaluator<'a, E: FieldElement<BaseField = Base>> = Quotient<'a, E>;
    type ConstraintCommitment<E: FieldElement<BaseField = Base>> =
        DefaultConstraintCommitment<E, Hash, Tree>;

    fn get_pub_inputs(&self, _: &MainSegment) -> Public {
        self.public.clone()
    }

    fn options(&self) -> &ProofOptions {
        &self.options
    }

    fn new_trace_lde<E: FieldElement<BaseField = Base>>(
        &self,
        info: &TraceInfo,
        main: &ColMatrix<Base>,
        domain: &StarkDomain<Base>,
        _: PartitionOptions,
    ) -> (Extension<E>, TracePolyTable<E>) {
        let polynomials = main.interpolate_columns();
        (Extension::new(info, &polynomials, domain), TracePolyTable::new(polynomials))
    }

    fn new_evaluator<'a, E: FieldElement<BaseField = Base>>(
        &self,
        air: &'a QuorumAir,
        challenges: Option<AuxRandElements<E>>,
        weights: ConstraintCompositionCoefficients<E>,
    ) -> Quotient<'a, E> {
        Quotient { air, challenges: challenges.expect("the trace has a second segment"), weights }
    }

    fn build_constraint_commitment<E: FieldElement<BaseField = Base>>(
        &self,
        quotient: CompositionPolyTrace<E>,
        columns: usize,
        domain: &StarkDomain<Base>,
        partitions: PartitionOptions,
    ) -> (Self::ConstraintCommitment<E>, CompositionPoly<E>) {
        DefaultConstraintCommitment::new(quotient, columns, domain, partitions)
    }

    fn build_aux_trace<E: FieldElement<BaseField = Base>>(
        &self,
        main: &MainSegment,
        challenges: &AuxRandElements<E>,
    ) -> ColMatrix<E> {
        let fraction = |cells: &mut [Base; WIDTH], row| {
            main.columns.read_row_into(row, cells);
            bus::of_row::<Base, E>(Row::view(cells), challenges.rand_elements())
        };
        let rows = (0..main.length()).into_par_iter();
        let (tops, bottoms): (Vec<E>, Vec<E>) =
            rows.map_with([Base::ZERO; WIDTH], fraction).unzip();
        let terms = tops.into_iter().zip(batch_inversion(&bottoms));
        let sums = terms.scan(E::ZERO, |sum, (top, inverse)| {
            Some(std::mem::replace(sum, *sum + top * inverse))
        });
        ColMatrix::new(vec![sums.collect()])
    }
}
