//! The trace's low-degree extension, left in the bands of columns that it is computed in.
//!
//! Winterfell's own copies the bands into rows, which doubles the prover's peak memory, and feeds
//! the hash one element at a time.

use hq_winterfell_air::{Base, WIDTH};
use rayon::prelude::*;
use winter_air::PartitionOptions;
use winter_prover::crypto::{Hasher, VectorCommitment};
use winter_prover::math::FieldElement;
use winter_prover::matrix::{
    ColMatrix, RowMatrix, Segment, build_segments, get_evaluation_offsets,
};
use winter_prover::proof::Queries;
use winter_prover::{EvaluationFrame, StarkDomain, TraceInfo, TraceLde};

use crate::{Hash, Tree};

/// The columns that fill a cache line.
const BAND: usize = 8;

type Digest = <Hash as Hasher>::Digest;

pub struct Extension<E: FieldElement> {
    info: TraceInfo,
    bands: Vec<Segment<Base, BAND>>,
    tree: Tree,
    sums: Option<(RowMatrix<E>, Tree)>,
}

impl<E: FieldElement<BaseField = Base>> Extension<E> {
    pub fn new(info: &TraceInfo, main: &ColMatrix<Base>, domain: &StarkDomain<Base>) -> Self {
        let blowup = domain.trace_to_lde_blowup();
        let offsets = get_evaluation_offsets::<Base>(main.num_rows(), blowup, domain.offset());
        let bands = build_segments(main, domain.trace_twiddles(), &offsets);
        let leaf =
            |point| Hash::hash(row(&bands, point).map(|x| x.as_int().to_le_bytes()).as_flattened());
        let leaves = (0..domain.lde_domain_size()).into_par_iter().map(leaf).collect();
        let tree = Tree::new(leaves).expect("the domain is a power of two");
        Self { info: info.clone(), bands, tree, sums: None }
    }

    fn sums(&self) -> &(RowMatrix<E>, Tree) {
        self.sums.as_ref().expect("Winterfell sets the second segment before it reads it")
    }

    fn next(&self, point: usize) -> usize {
        (point + self.blowup()) % self.trace_len()
    }
}

fn row(bands: &[Segment<Base, BAND>], point: usize) -> [Base; WIDTH] {
    let mut row = [Base::ZERO; WIDTH];
    read(bands, point, &mut row);
    row
}

fn read(bands: &[Segment<Base, BAND>], point: usize, row: &mut [Base]) {
    let (whole, rest) = row.as_chunks_mut();
    whole.iter_mut().zip(bands).for_each(|(cells, band)| *cells = band[point]);
    rest.copy_from_slice(&bands[bands.len() - 1][point][..WIDTH % BAND]);
}

fn open<F: FieldElement>(tree: &Tree, points: &[usize], row: impl Fn(usize) -> Vec<F>) -> Queries {
    let (_, paths) = tree.open_many(points).expect("the points are distinct and in the domain");
    Queries::new::<Hash, F, Tree>(paths, points.iter().copied().map(row).collect())
}

impl<E: FieldElement<BaseField = Base>> TraceLde<E> for Extension<E> {
    type HashFn = Hash;
    type VC = Tree;

    fn get_main_trace_commitment(&self) -> Digest {
        self.tree.commitment()
    }

    fn set_aux_trace(
        &mut self,
        sums: &ColMatrix<E>,
        domain: &StarkDomain<Base>,
    ) -> (ColMatrix<E>, Digest) {
        let polynomials = sums.interpolate_columns();
        let extended = RowMatrix::evaluate_polys_over::<3>(&polynomials, domain);
        let tree: Tree = extended.commit_to_rows::<Hash, Tree>(PartitionOptions::default());
        (polynomials, self.sums.insert((extended, tree)).1.commitment())
    }

    fn read_main_trace_frame_into(&self, point: usize, frame: &mut EvaluationFrame<Base>) {
        read(&self.bands, point, frame.current_mut());
        read(&self.bands, self.next(point), frame.next_mut());
    }

    fn read_aux_trace_frame_into(&self, point: usize, frame: &mut EvaluationFrame<E>) {
        frame.current_mut().copy_from_slice(self.sums().0.row(point));
        frame.next_mut().copy_from_slice(self.sums().0.row(self.next(point)));
    }

    fn query(&self, points: &[usize]) -> Vec<Queries> {
        let (sums, tree) = self.sums();
        vec![
            open(&self.tree, points, |point| row(&self.bands, point).to_vec()),
            open(tree, points, |point| sums.row(point).to_vec()),
        ]
    }

    fn trace_len(&self) -> usize {
        self.bands[0].num_rows()
    }

    fn blowup(&self) -> usize {
        self.trace_len() / self.info.length()
    }

    fn trace_info(&self) -> &TraceInfo {
        &self.info
    }
}
