//! The polynomial commitment: Plonky3's WHIR over all columns stacked end to end, tallest first,
//! and folded from the top variable down, so that the padding is whole stripes.
//!
//! Verification is Plonky3's own. The prover supplies an [`Opener`] for this layout.

use hq_plonky3_air::Role;
use hq_suites::koala::F;
use p3_commit::MultilinearPcs;
use p3_dft::Radix2DFTSmallBatch;
use p3_multilinear_util::point::Point;
use p3_sumcheck::layout::{LayoutStrategy, PrefixProver, Table, Verifier, observe_commitment};
use p3_sumcheck::strategy::VariableOrder;
use p3_sumcheck::{OpeningEvals, OpeningProtocol, PrescribedOpeningSecurity, PrescribedPointPcs};
use p3_whir::{PcsProof, VerifierError, WhirProver, WhirVerifier};

use super::merkle::{Merkle, Root};
use super::parameters::Whir;
use super::{Challenger, Ext};

pub const STRATEGY: LayoutStrategy = LayoutStrategy::new(false, VariableOrder::Prefix);

pub type Opening = PcsProof<F, Ext, Merkle>;
pub type Dft = Radix2DFTSmallBatch<F>;

/// Why a commitment or an opening was not made.
pub type OpenError = Box<dyn std::error::Error + Send + Sync>;

pub struct Commitment<O> {
    pub whir: Whir,
    pub merkle: Merkle,
    pub opener: O,
}

/// The prover's half of the scheme. A verifier has `()`, which refuses.
pub trait Opener: Sized {
    const ROLE: Role = Role::Prover;

    type Data;

    fn commit(
        scheme: &Commitment<Self>,
        tables: Vec<Table<F>>,
    ) -> Result<(Root, Self::Data), OpenError>;

    fn table(data: &Self::Data, index: usize) -> &Table<F>;

    /// Proves that each table's columns take `values` at its point.
    fn open(
        scheme: &Commitment<Self>,
        data: Self::Data,
        protocol: &OpeningProtocol,
        claims: Vec<(&Point<Ext>, OpeningEvals<Ext>)>,
        challenger: &mut Challenger,
    ) -> Result<Opening, OpenError>;
}

/// What a verifier would have committed to.
pub enum Never {}

impl Opener for () {
    const ROLE: Role = Role::Verifier;

    type Data = Never;

    fn commit(_: &Commitment<Self>, _: Vec<Table<F>>) -> Result<(Root, Never), OpenError> {
        Err("a verifier commits to nothing".into())
    }

    fn table(data: &Never, _: usize) -> &Table<F> {
        match *data {}
    }

    fn open(
        _: &Commitment<Self>,
        data: Never,
        _: &OpeningProtocol,
        _: Vec<(&Point<Ext>, OpeningEvals<Ext>)>,
        _: &mut Challenger,
    ) -> Result<Opening, OpenError> {
        match data {}
    }
}

#[derive(Debug, thiserror::Error)]
pub enum OpeningError {
    #[error("the opening does not have its shape's lengths")]
    Shape,
    #[error(transparent)]
    Claim(#[from] p3_sumcheck::SumcheckError),
    #[error(transparent)]
    Whir(#[from] VerifierError),
}

const PRESCRIBED_ONLY: &str = "columns open only at the zerocheck's point, to the values it found";

impl<O: Opener> MultilinearPcs<Ext, Challenger> for Commitment<O> {
    type Val = F;
    type Commitment = Root;
    type ProverData = O::Data;
    type Proof = Opening;
    type Error = OpeningError;
    type ProverError = OpenError;
    type Witness = Vec<Table<F>>;
    type OpeningProtocol = OpeningProtocol;

    fn num_vars(&self) -> usize {
        self.whir.num_variables()
    }

    fn commit(
        &self,
        tables: Vec<Table<F>>,
        challenger: &mut Challenger,
    ) -> Result<(Root, O::Data), OpenError> {
        O::commit(self, tables).inspect(|(root, _)| self.observe_commitment(root, challenger))
    }

    fn observe_commitment(&self, root: &Root, challenger: &mut Challenger) {
        observe_commitment::<F, _, _>(challenger, root.clone());
    }

    fn open(
        &self,
        _: O::Data,
        _: OpeningProtocol,
        _: &mut Challenger,
    ) -> Result<Opening, OpenError> {
        Err(PRESCRIBED_ONLY.into())
    }

    fn verify(
        &self,
        _: &Root,
        _: &Opening,
        _: &mut Challenger,
        _: OpeningProtocol,
    ) -> Result<(), OpeningError> {
        Err(OpeningError::Shape)
    }
}

impl<O: Opener> PrescribedPointPcs<Ext, Challenger> for Commitment<O> {
    /// Plonky3's own accounting, which does not depend on the layout.
    fn prescribed_security(&self, protocol: &OpeningProtocol) -> Option<PrescribedOpeningSecurity> {
        type Stock = WhirProver<Ext, F, Dft, Merkle, Challenger, PrefixProver<F, Ext>>;
        Stock::new(self.whir.clone(), Dft::default(), self.merkle.clone())
            .prescribed_security(protocol)
    }

    fn open_at(
        &self,
        _: O::Data,
        _: &OpeningProtocol,
        _: &[Point<Ext>],
        _: &mut Challenger,
    ) -> Result<Opening, OpenError> {
        Err(PRESCRIBED_ONLY.into())
    }

    fn open_at_known(
        &self,
        data: O::Data,
        protocol: &OpeningProtocol,
        points: &[Point<Ext>],
        known: &[Option<OpeningEvals<Ext>>],
        challenger: &mut Challenger,
    ) -> Result<Opening, OpenError> {
        let claims = points.iter().zip(known).map(|(point, values)| Some((point, values.clone()?)));
        O::open(
            self,
            data,
            protocol,
            claims.collect::<Option<_>>().ok_or(PRESCRIBED_ONLY)?,
            challenger,
        )
    }

    fn verify_at(
        &self,
        root: &Root,
        opening: &Opening,
        protocol: &OpeningProtocol,
        points: &[Point<Ext>],
        challenger: &mut Challenger,
    ) -> Result<Vec<OpeningEvals<Ext>>, OpeningError> {
        let (samples, openings) = (&opening.whir.initial_ood_answers, protocol.num_openings());
        if samples.len() != self.whir.commitment_ood_samples()
            || opening.evals.len() != openings
            || points.len() != openings
        {
            return Err(OpeningError::Shape);
        }
        let mut claims = Verifier::<F, Ext>::new(&protocol.table_shapes(), STRATEGY);
        for &answer in samples {
            claims.add_virtual_eval(answer, challenger);
        }
        for ((table, columns), (values, point)) in
            protocol.iter_openings().zip(opening.evals.iter().zip(points))
        {
            claims.add_claim_at(table, columns, point, values, challenger)?;
        }
        let domain = Dft::default();
        let verifier =
            WhirVerifier::new(&self.whir, &domain, &self.merkle, STRATEGY.variable_order);
        let _point = verifier.verify(&opening.whir, challenger, root, openings, &claims)?;
        Ok(opening.evals.clone())
    }
}
