//! What Winterfell's verifier lets through, and ours must not.

use std::cell::RefCell;

use hq_soundness::adapter::{Adapter, Forged};
use hq_soundness::forgery::Flaw;
use hq_statement::{MIN_SECURITY_BITS, Profile};
use hq_winterfell::{Coin, Hash, Shape, Tree, codec, verify};
use hq_winterfell_air::{Base, QuorumAir};
use winter_prover::crypto::{Hasher, MerkleTree, RandomCoin, RandomCoinError};
use winter_prover::math::fields::CubeExtension;
use winter_prover::math::{FieldElement, StarkField, polynom};
use winter_prover::proof::{Context, Queries};
use winter_prover::{Deserializable, Proof, Serializable};
use winter_verifier::AcceptableOptions;

use super::Cells;

type Ext = CubeExtension<Base>;

thread_local! {
    static QUERIES: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// The real transcript, which also tells the test its queries.
struct Spy(Coin);

impl RandomCoin for Spy {
    type BaseField = Base;
    type Hasher = Hash;

    fn new(seed: &[Base]) -> Self {
        Self(Coin::new(seed))
    }

    fn reseed(&mut self, data: <Hash as Hasher>::Digest) {
        self.0.reseed(data);
    }

    fn check_leading_zeros(&self, value: u64) -> u32 {
        self.0.check_leading_zeros(value)
    }

    fn draw<E: FieldElement<BaseField = Base>>(&mut self) -> Result<E, RandomCoinError> {
        self.0.draw()
    }

    fn draw_integers(
        &mut self,
        count: usize,
        below: usize,
        nonce: u64,
    ) -> Result<Vec<usize>, RandomCoinError> {
        self.0.draw_integers(count, below, nonce).inspect(|all| QUERIES.set(all.clone()))
    }
}

fn honest() -> (Forged<Cells>, Proof) {
    let forged = Cells::forge(hq_suites::Suite::Goldilocks, &Flaw::None.into());
    let proof = codec::decode(forged.cells.shape, &forged.cells.public, &forged.cells.prove());
    (forged, proof.unwrap())
}

fn winterfell_alone_accepts(forged: &Forged<Cells>, proof: &Proof) -> bool {
    let options = AcceptableOptions::OptionSet(vec![forged.cells.shape.options()]);
    winter_verifier::verify::<QuorumAir, Hash, Spy, MerkleTree<Hash>>(
        proof.clone(),
        forged.cells.public.clone(),
        &options,
    )
    .is_ok()
}

fn refusal(forged: &Forged<Cells>, proof: &Proof) -> String {
    verify(&forged.statement, &codec::encode(forged.cells.shape, proof)).unwrap_err().to_string()
}

#[test]
fn a_remainder_chosen_after_the_queries() {
    let (forged, mut proof) = honest();
    assert!(winterfell_alone_accepts(&forged, &proof) && proof.fri_proof.num_layers() == 0);
    let step = Base::get_root_of_unity(forged.cells.shape.points().ilog2());
    let point = |&query: &usize| Ext::from(Base::GENERATOR * step.exp(query as u64));
    let zero_at_queries =
        polynom::poly_from_roots(&Vec::from_iter(QUERIES.take().iter().map(point)));
    // Highest coefficient first.
    let mut remainder = proof.fri_proof.parse_remainder::<Ext>().unwrap();
    remainder.iter_mut().rev().zip(zero_at_queries).for_each(|(old, extra)| *old += extra);
    let (mut bytes, remainder) =
        (proof.fri_proof.to_bytes(), remainder.iter().flat_map(Ext::to_bytes));
    bytes[3..].iter_mut().zip(remainder).for_each(|(old, new)| *old = new);
    proof.fri_proof = Deserializable::read_from_bytes(&bytes).unwrap();

    assert!(winterfell_alone_accepts(&forged, &proof));
    assert!(refusal(&forged, &proof).contains("remainder is not the one committed to"));
}

#[test]
fn a_merkle_node_to_spare() {
    let (forged, mut proof) = honest();
    let (points, queries) = (forged.cells.shape.points(), proof.num_unique_queries.into());
    let sums = proof.trace_queries[1].clone().parse::<Ext, Hash, Tree>(points, queries, 1);
    let (mut paths, rows) = sums.unwrap();
    paths.nodes.iter_mut().min_by_key(|path| path.len()).unwrap().push(Hash::hash(&[]));
    proof.trace_queries[1] =
        Queries::new::<Hash, Ext, Tree>(paths, rows.rows().map(<[_]>::to_vec).collect());

    assert!(winterfell_alone_accepts(&forged, &proof));
    assert!(refusal(&forged, &proof).contains("commitment"));
}

#[test]
fn every_shape_has_its_bits_and_no_more_than_winterfell_gives_it() {
    let (_, mut proof) = honest();
    for shape in Profile::ALL.iter().flat_map(|&profile| Shape::all(profile)) {
        let (info, constraints) =
            (hq_winterfell_air::trace_info(shape.rows()), proof.context.num_constraints());
        proof.context = Context::new::<Base>(info, shape.options(), constraints);
        let (ours, theirs) = (shape.security_bits(), proof.proven_security::<Hash>().ldr_bits());
        assert!(ours >= MIN_SECURITY_BITS as f64, "{shape}: {ours}");
        assert!(ours < f64::from(theirs + 1), "{shape}: {ours} against {theirs}");
    }
}
