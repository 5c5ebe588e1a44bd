//! The Merkle commitment, whose first matrix leaves out the stripes that are all zero.
//!
//! The stacked polynomial is cut into a power of two of stripes, and a leaf holds one codeword
//! symbol of each. Those past the last cell are zero, so they are neither encoded, hashed nor
//! sent, and a proof costs what its cells do, not what the next power of two would.

use std::sync::Arc;

use hq_suites::koala::{DIGEST_LEN, Digest, F, Packed};
use p3_commit::{BatchOpening, BatchOpeningRef, Mmcs};
use p3_field::{Field, PrimeCharacteristicRing};
use p3_matrix::{Dimensions, Matrix};
use p3_merkle_tree::{MerkleTreeError, MerkleTreeMmcs, PrunedMerklePaths};

use super::merkle_hash::MerkleHash;
use super::paths;

pub type Paths = PrunedMerklePaths<F, DIGEST_LEN>;
type Plain = MerkleTreeMmcs<Packed, Packed, MerkleHash, MerkleHash, 2, DIGEST_LEN>;
pub type Root = <Plain as Mmcs<F>>::Commitment;

/// The first commitment, which the prover builds in a layout of its own.
pub trait StripeTree: Send + Sync {
    /// Each index's symbols of the stripes in use, and the siblings that authenticate them.
    fn open(&self, indices: &[usize]) -> (Vec<Vec<F>>, Vec<Digest>);
}

pub enum Committed<M> {
    Stripes(Arc<dyn StripeTree>),
    Plain(<Plain as Mmcs<F>>::ProverData<M>),
}

impl<M> Committed<M> {
    fn plain(&self) -> &<Plain as Mmcs<F>>::ProverData<M> {
        match self {
            Self::Plain(tree) => tree,
            Self::Stripes(_) => unreachable!("WHIR reads its first commitment by multi-opening"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Merkle {
    plain: Plain,
    /// A power of two. Later leaves hold extension elements, so their width never is one.
    all_stripes: usize,
    pub used_stripes: usize,
}

#[derive(Debug)]
pub enum MerkleError {
    Tree(MerkleTreeError),
    /// The opened leaves and their siblings do not lead to the root.
    Paths,
    /// A leaf has the wrong width, or a symbol in a stripe that was not committed.
    Stripes,
}

impl Merkle {
    pub fn new(all_stripes: usize, used_stripes: usize) -> Self {
        let plain = Plain::new(MerkleHash, MerkleHash, 0);
        Self { plain, all_stripes, used_stripes }
    }

    fn trim<'a>(&self, row: &'a [F]) -> Result<&'a [F], MerkleError> {
        let valid =
            row.len() == self.all_stripes && row[self.used_stripes..].iter().all(F::is_zero);
        valid.then(|| &row[..self.used_stripes]).ok_or(MerkleError::Stripes)
    }
}

impl Mmcs<F> for Merkle {
    type ProverData<M> = Committed<M>;
    type Commitment = Root;
    type Proof = <Plain as Mmcs<F>>::Proof;
    type MultiProof = Paths;
    type Error = MerkleError;

    fn commit<M: Matrix<F>>(&self, inputs: Vec<M>) -> (Root, Committed<M>) {
        let (root, tree) = self.plain.commit(inputs);
        (root, Committed::Plain(tree))
    }

    fn get_matrices<'a, M: Matrix<F>>(&self, data: &'a Committed<M>) -> Vec<&'a M> {
        self.plain.get_matrices(data.plain())
    }

    fn open_batch<M: Matrix<F>>(&self, index: usize, data: &Committed<M>) -> BatchOpening<F, Self> {
        let (values, proof) = self.plain.open_batch(index, data.plain()).unpack();
        BatchOpening::new(values, proof)
    }

    fn verify_batch(
        &self,
        root: &Root,
        dimensions: &[Dimensions],
        index: usize,
        opening: BatchOpeningRef<'_, F, Self>,
    ) -> Result<(), MerkleError> {
        let opening = BatchOpeningRef::new(opening.opened_values, opening.opening_proof);
        self.plain.verify_batch(root, dimensions, index, opening).map_err(MerkleError::Tree)
    }

    fn open_multi_batch<M: Matrix<F>>(
        &self,
        indices: &[usize],
        data: &Committed<M>,
    ) -> (Vec<Vec<Vec<F>>>, Paths) {
        let Committed::Stripes(tree) = data else {
            return self.plain.open_multi_batch(indices, data.plain());
        };
        let (mut rows, sibling_hashes) = tree.open(indices);
        rows.iter_mut().for_each(|row| row.resize(self.all_stripes, F::ZERO));
        (rows.into_iter().map(|row| vec![row]).collect(), Paths { sibling_hashes })
    }

    fn verify_multi_batch<R: AsRef<[F]> + PartialEq>(
        &self,
        root: &Root,
        dimensions: &[Dimensions],
        indices: &[usize],
        opened: &[Vec<R>],
        paths: &Paths,
    ) -> Result<(), MerkleError> {
        let &[mut size] = dimensions else { return Err(MerkleError::Paths) };
        let rows = opened.iter().map(|matrices| Some(matrices.as_array::<1>()?[0].as_ref()));
        let mut rows = rows.collect::<Option<Vec<_>>>().ok_or(MerkleError::Paths)?;
        if size.width == self.all_stripes {
            size.width = self.used_stripes;
            rows = rows.into_iter().map(|row| self.trim(row)).collect::<Result<_, _>>()?;
        }
        match paths::root(size, indices, &rows, &paths.sibling_hashes) {
            Some(digest) if Root::new(vec![digest]) == *root => Ok(()),
            _ => Err(MerkleError::Paths),
        }
    }
}
