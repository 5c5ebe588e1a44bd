//! One suite at one shape: its tables, its transcript, its security and its verifier.

use hq_plonky3_air::TableAir;
use hq_plonky3_air::records::Records;
use hq_statement::{MIN_SECURITY_BITS, StarkError, Statement};
use hq_suites::koala::{Digest, F};
use hq_suites::{KoalaSuite, Suite};
use p3_challenger::CanObserve;
use p3_field::PrimeCharacteristicRing;
use p3_koala_bear::default_koalabear_poseidon2_16;
use p3_multi_stark::config::MultiStarkConfig;
use p3_multi_stark::{
    MultiStarkProof, MultiStarkSecurityReport, ProvingKey, VerifierInstance, VerifierInstances,
    VerifyingKey, security_report, setup, verify,
};
use p3_sumcheck::layout::Table as Columns;

use super::commitment::{Commitment, Opener};
use super::merkle::Merkle;
use super::parameters::Parameters;
use super::recursion::accepted;
use super::{Challenger, Ext, Instance, MAX_SIGNATURES, Mix, Shape};

pub const CIRCUIT_VERSION: u16 = 1;
/// The transcript names the file's format at the time of this circuit, whatever is written later.
const FORMAT_VERSION: u16 = 1;

pub struct Circuit<O> {
    pub suite: KoalaSuite,
    pub shape: Shape,
    pub instances: Vec<Instance>,
    pub airs: Vec<TableAir>,
    pub commitment: Commitment<O>,
}

/// The suite of `statement`, if it is one that these tables prove.
pub fn suite_of(statement: &Statement) -> Result<KoalaSuite, StarkError> {
    KoalaSuite::of(statement.suite).ok_or(StarkError::OtherSuite(statement.suite))
}

fn unusable(error: impl ToString) -> StarkError {
    StarkError::Parameters(error.to_string())
}

impl<O: Opener> Circuit<O> {
    /// The zerocheck grinds nothing: its challenges are wide enough as they are.
    pub const ZEROCHECK_GRINDING: usize = 0;

    pub fn new(suite: KoalaSuite, shape: Shape, opener: O) -> Result<Self, StarkError> {
        Self::with_parameters(suite, shape, Parameters::of(shape), opener)
    }

    pub fn with_parameters(
        suite: KoalaSuite,
        shape: Shape,
        parameters: Parameters<'_>,
        opener: O,
    ) -> Result<Self, StarkError> {
        let whir = parameters.whir(shape.variables()).map_err(unusable)?;
        let first_fold = whir.round_folding_factor(0);
        let used_stripes = shape.cells().div_ceil(1 << (shape.variables() - first_fold));
        let merkle = Merkle::new(1 << first_fold, used_stripes);
        let instances = shape.instances();
        let air = |part: &Instance| TableAir { suite, table: part.table, role: O::ROLE };
        let airs = instances.iter().map(air).collect();
        Ok(Self { suite, shape, instances, airs, commitment: Commitment { whir, merkle, opener } })
    }

    /// The transcript as it stands before anything is committed.
    pub fn transcript(&self, digest: &Digest) -> Challenger {
        let mut challenger = Challenger::new(default_koalabear_poseidon2_16());
        challenger.observe_slice(&self.preamble());
        challenger.observe(*digest);
        challenger
    }

    /// What the transcript absorbs before the statement's digest.
    pub fn preamble(&self) -> Vec<F> {
        let name = b"hashquorum proof".map(F::from_u8);
        let versions = [FORMAT_VERSION, CIRCUIT_VERSION].map(F::from_u16);
        let (suite, shape) =
            (F::from_u8(Suite::from(self.suite).code()), self.shape.to_bytes().map(F::from_u8));
        [&name[..], &versions, &[suite], &shape].concat()
    }

    /// The records that a proof of this shape hashes.
    pub fn records(&self, statement: &Statement) -> Result<Records, StarkError> {
        let signers = statement.claims.iter().map(|claim| claim.signers.len()).sum::<usize>();
        match self.shape.mix() {
            Mix::Merge { .. } => Ok(Records::merged(statement, &accepted::programs(self.suite))?),
            _ if signers > MAX_SIGNATURES => {
                Err(StarkError::TooManySigners { found: signers, room: MAX_SIGNATURES })
            }
            _ => Ok(Records::new(statement)?),
        }
    }

    /// Both keys are derived from the tables alone: nothing is preprocessed or trusted.
    pub fn keys(&self) -> Result<(ProvingKey<Self>, VerifyingKey<Self>), StarkError> {
        let airs: Vec<_> = self.airs.iter().collect();
        setup(self, &airs, &mut self.transcript(&Digest::default())).map_err(unusable)
    }

    pub fn public_values<'a>(air: &TableAir, digest: &'a Digest) -> &'a [F] {
        if air.table.is_public() { digest } else { &[] }
    }
}

impl Circuit<()> {
    /// Every error term of a proof of this shape.
    pub fn security(&self) -> Result<MultiStarkSecurityReport, StarkError> {
        security_report(self, &self.claims(&self.keys()?.1, &Digest::default())).map_err(unusable)
    }

    /// Zero if any term is not assessed.
    pub fn security_bits(&self) -> Result<f64, StarkError> {
        Ok(self.security()?.security_bits().unwrap_or(0.0))
    }

    /// A merged proof is as weak as the weakest shape that may lie under it.
    fn bits_of_children(&self) -> Result<f64, StarkError> {
        match self.shape.mix() {
            Mix::Merge { .. } => Self::new(self.suite, accepted::weakest(), ())?.security_bits(),
            _ => Ok(f64::INFINITY),
        }
    }

    /// Checks the proof and the security floor, and returns the proven bits.
    pub fn verify(
        &self,
        statement: &Statement,
        proof: &MultiStarkProof<Self>,
    ) -> Result<f64, StarkError> {
        let (own, below) = rayon::join(|| self.check(statement, proof), || self.bits_of_children());
        let (verdict, bits) = own?;
        let bits = bits.min(below?);
        if bits < MIN_SECURITY_BITS as f64 {
            return Err(StarkError::TooWeak(bits));
        }
        verdict.map(|()| bits)
    }

    /// The verdict, and the bits of this shape alone. Plonky3 verifies on one thread, so whatever
    /// depends only on the shape is computed beside it.
    fn check(
        &self,
        statement: &Statement,
        proof: &MultiStarkProof<Self>,
    ) -> Result<(Result<(), StarkError>, f64), StarkError> {
        let digest = || self.records(statement).map(|all| all.digest(self.suite.hasher()));
        let (digest, keys) = rayon::join(digest, || self.keys());
        let (digest, (_, key)) = (digest?, keys?);
        let check = || {
            let (claims, mut transcript) = (self.claims(&key, &digest), self.transcript(&digest));
            verify(self, claims, proof, Self::ZEROCHECK_GRINDING, &mut transcript)
                .map_err(|error| StarkError::Invalid(error.to_string()))
        };
        let report = || security_report(self, &self.claims(&key, &digest));
        let (verdict, report) = rayon::join(check, report);
        Ok((verdict, report.map_err(unusable)?.security_bits().unwrap_or(0.0)))
    }

    fn claims<'a>(
        &'a self,
        key: &'a VerifyingKey<Self>,
        digest: &'a Digest,
    ) -> VerifierInstances<'a, Self, TableAir> {
        let claim = |(air, part): (&'a TableAir, &Instance)| {
            VerifierInstance::new(air, key, part.log_height, Self::public_values(air, digest))
        };
        VerifierInstances::new(self.airs.iter().zip(&self.instances).map(claim).collect())
    }
}

impl<O: Opener> MultiStarkConfig for Circuit<O> {
    type Val = F;
    type Challenge = Ext;
    type Challenger = Challenger;
    type Pcs = Commitment<O>;

    fn pcs(&self) -> &Commitment<O> {
        &self.commitment
    }

    /// Half of eight elements of 30.99 bits, rounded down.
    fn collision_resistance_bits(&self) -> Option<usize> {
        Some(123)
    }

    fn min_num_variables(&self) -> usize {
        1
    }

    fn build_witness(&self, tables: Vec<Columns<F>>) -> Vec<Columns<F>> {
        tables
    }

    fn committed_table<'a>(&self, data: &'a O::Data, index: usize) -> &'a Columns<F> {
        O::table(data, index)
    }
}
