//! The prover. It keeps one state of each permutation, as bits, and undoes a round for each layer.
//!
//! A layer's sumcheck would start with 24 bytes for each bit, so its first rounds never store field
//! elements. Four rounds multiply the bits themselves ([`bits`]). Up to four more make their field
//! elements from the bits as they go ([`scan`]), and only then is what is left stored ([`cells`]).
//!
//! Functions with large buffers are never inlined, or each level of rayon's recursion would hold them.

mod bits;
mod cells;
mod form;
mod grid;
mod positions;
mod scan;
mod state;
mod switch;
mod tracks;
mod undo;
mod weigh;

use std::array::from_fn;

use p3_field::PrimeCharacteristicRing;
use p3_keccak::{KeccakF, VECTOR_LEN};
use p3_symmetric::Permutation;
use rayon::prelude::*;

use self::cells::Cells;
use self::form::Form;
pub(super) use self::state::Shape;
use self::state::State;
use super::keccak::{LANES, ROUND_CONSTANTS, ROUNDS};
use super::weights::Weights;
use super::{LaneClaim, Layers};
use crate::field::{Ext, F};
use crate::polynomial::eq_range;
use crate::prover::Writer;

type Lanes = [u64; LANES];

/// The inputs and outputs of many permutations.
#[derive(Clone, Debug)]
pub struct Batch {
    pub(super) inputs: Vec<Lanes>,
    pub(super) outputs: Vec<Lanes>,
}

impl Batch {
    /// Runs the permutations.
    pub fn new(inputs: Vec<Lanes>) -> Self {
        let mut outputs = vec![[0; LANES]; inputs.len()];
        let vectors = outputs.par_chunks_mut(VECTOR_LEN).zip(inputs.par_chunks(VECTOR_LEN));
        vectors.for_each(|(outputs, inputs)| {
            let mut states: [[u64; VECTOR_LEN]; LANES] =
                from_fn(|lane| from_fn(|at| inputs.get(at).map_or(0, |input| input[lane])));
            KeccakF.permute_mut(&mut states);
            for (at, output) in outputs.iter_mut().enumerate() {
                *output = from_fn(|lane| states[lane][at]);
            }
        });
        Self { inputs, outputs }
    }

    pub fn inputs(&self) -> &[Lanes] {
        &self.inputs
    }

    pub fn outputs(&self) -> &[Lanes] {
        &self.outputs
    }

    /// Answers [`Layers::verify`], and returns the same claim.
    pub fn prove(self, writer: &mut Writer, outputs: LaneClaim<Ext>) -> LaneClaim<Ext> {
        let permutations = self.inputs.len();
        assert_eq!(
            outputs.point.len(),
            Layers { permutations }.variables(),
            "the shape fixes the point's length"
        );
        writer.write_many(&lanes_at(&self.outputs, &outputs.point));
        self.prove_with(writer, outputs.point, Shape::fastest(permutations), &ROUND_CONSTANTS)
    }

    /// All that follows the output lanes' values.
    pub(super) fn prove_with(
        self,
        writer: &mut Writer,
        mut point: Vec<Ext>,
        shape: Shape,
        constants: &[u64; ROUNDS],
    ) -> LaneClaim<Ext> {
        let Self { inputs, outputs } = self;

        let mut weights = Weights::of_lanes(writer.draw());
        let mut state = State::new(shape, &outputs, &KeccakF.permute([0; LANES]));
        drop(outputs);

        let (mut cells, mut at_point) = (Cells::new(shape), Vec::new());
        for (round, &constant) in constants.iter().enumerate().rev() {
            state.update(|slab| {
                if round + 1 < ROUNDS {
                    undo::theta_rho_pi(slab);
                }
                undo::chi_iota(slab, constant);
            });
            let by_row = positions::by_row(&weights);
            let form = Form::new(&by_row);
            grid::rounds(writer, &bits::grid(&state, &by_row, &point), &mut point[..bits::ROUNDS]);
            for bound in (bits::ROUNDS..shape.depth).step_by(2) {
                let grid = scan::grid(&state, &form, &point, bound);
                grid::rounds(writer, &grid, &mut point[bound..][..2]);
            }
            at_point = cells.finish(writer, &state, &form, &mut point);
            weights = positions::bind_rows(writer, by_row, at_point.clone());
        }
        drop((state, cells));

        undo::theta_rho_pi(at_point.as_mut_slice().try_into().expect("a value for each row"));
        let lanes = positions::bind_lanes(writer, &positions::by_row(&weights), &at_point);
        switch::to_lanes(writer, &inputs, &lanes, point)
    }
}

impl Layers {
    /// The most bytes that a [`Batch`] and its proving take at once.
    pub fn memory(&self) -> usize {
        let (shape, lanes) =
            (Shape::fastest(self.permutations), size_of::<Lanes>() * self.permutations);
        let layers = shape.bytes() + Cells::bytes(shape).max(lanes);
        lanes
            + layers.max(switch::bytes(self.permutations))
            + SCRATCH * rayon::current_num_threads()
    }
}

/// More than a thread's tables and buffers take.
const SCRATCH: usize = 2 << 20;

/// Each lane's multilinear polynomial at `point`.
fn lanes_at(states: &[Lanes], point: &[Ext]) -> [Ext; LANES] {
    const CHUNK: usize = 256;
    let of_chunk = |(chunk, states): (usize, &[Lanes])| {
        let weights = eq_range(point, Ext::ONE, chunk * CHUNK, states.len());
        from_fn(|lane| weights.iter().zip(states).map(|(&w, state)| w * F::new(state[lane])).sum())
    };
    states.par_chunks(CHUNK).enumerate().map(of_chunk).reduce(|| [Ext::ZERO; LANES], grid::add)
}
