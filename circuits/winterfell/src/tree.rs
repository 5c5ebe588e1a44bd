//! Winterfell's Merkle tree, refusing openings with leaves or nodes to spare.
//!
//! Winterfell ignores such extras, which would give a proof more than one encoding.

use hq_winterfell_air::Base;
use winter_verifier::crypto::{
    BatchMerkleProof, DefaultRandomCoin, Hasher, MerkleTree, MerkleTreeError, VectorCommitment,
    hashers,
};

pub type Hash = hashers::Blake3_256<Base>;
pub type Coin = DefaultRandomCoin<Hash>;

type Digest = <Hash as Hasher>::Digest;
type Inner = MerkleTree<Hash>;
type Outcome<T> = Result<T, MerkleTreeError>;

pub struct Tree(Inner);

impl VectorCommitment<Hash> for Tree {
    type Options = ();
    type Proof = Vec<Digest>;
    type MultiProof = BatchMerkleProof<Hash>;
    type Error = MerkleTreeError;

    fn with_options(items: Vec<Digest>, (): ()) -> Outcome<Self> {
        Inner::new(items).map(Self)
    }

    fn commitment(&self) -> Digest {
        self.0.commitment()
    }

    fn domain_len(&self) -> usize {
        self.0.domain_len()
    }

    fn get_proof_domain_len(proof: &Self::Proof) -> usize {
        Inner::get_proof_domain_len(proof)
    }

    fn get_multiproof_domain_len(proof: &Self::MultiProof) -> usize {
        Inner::get_multiproof_domain_len(proof)
    }

    fn open(&self, index: usize) -> Outcome<(Digest, Self::Proof)> {
        self.0.open(index)
    }

    fn open_many(&self, indexes: &[usize]) -> Outcome<(Vec<Digest>, Self::MultiProof)> {
        self.0.open_many(indexes)
    }

    fn verify(root: Digest, index: usize, item: Digest, proof: &Self::Proof) -> Outcome<()> {
        Inner::verify(root, index, item, proof)
    }

    fn verify_many(
        root: Digest,
        indexes: &[usize],
        items: &[Digest],
        proof: &Self::MultiProof,
    ) -> Outcome<()> {
        let given: usize = proof.nodes.iter().map(Vec::len).sum();
        if items.len() != indexes.len() || given != siblings(indexes, proof.depth) {
            return Err(MerkleTreeError::InvalidProof);
        }
        Inner::verify_many(root, indexes, items, proof)
    }
}

/// How many nodes an opening of `indexes` needs.
fn siblings(indexes: &[usize], depth: u8) -> usize {
    let mut known = indexes.to_vec();
    known.sort_unstable();
    let level = |_| {
        let children = known.len();
        known.iter_mut().for_each(|index| *index /= 2);
        known.dedup();
        2 * known.len() - children
    };
    (0..depth).map(level).sum()
}
