//! A permutation of one width, and the compression function built on it.

use std::ops::Add;

use p3_field::{Field, PackedValue};
use p3_symmetric::Permutation;

use super::lanes::Vectors;
use crate::Array;

/// A permutation of one state, and of a state in each vector lane.
pub(crate) trait Permute<F: Field, State: Array<F>>: Send + Sync {
    fn scalar(&self, state: &mut State);
    fn packed(&self, state: &mut Vectors<F, State>);
}

impl<T, F: Field, State: Array<F>> Permute<F, State> for T
where
    T: Permutation<State> + Permutation<Vectors<F, State>> + Send,
{
    fn scalar(&self, state: &mut State) {
        self.permute_mut(state);
    }

    fn packed(&self, state: &mut Vectors<F, State>) {
        self.permute_mut(state);
    }
}

/// The permutation is behind a pointer, so that the suites of one field share all other code.
pub struct Permuter<F: Field, State: Array<F>>(Box<dyn Permute<F, State>>);

impl<F: Field, State: Array<F>> Permuter<F, State> {
    pub(crate) fn new(permutation: impl Permute<F, State> + 'static) -> Self {
        Self(Box::new(permutation))
    }

    pub fn permute(&self, state: &mut State) {
        self.0.scalar(state);
    }

    pub fn permute_packed(&self, state: &mut Vectors<F, State>) {
        self.0.packed(state);
    }

    /// Permutes each state, a vector of them at a time.
    pub fn permute_each(&self, states: &mut [State]) {
        for chunk in states.chunks_mut(F::Packing::WIDTH) {
            if let [only] = chunk {
                self.permute(only);
                continue;
            }
            let last = chunk.len() - 1;
            let mut packed: Vectors<F, State> =
                Array::from_fn(|i| F::Packing::from_fn(|at| chunk[at.min(last)][i]));
            self.permute_packed(&mut packed);
            for (lane, state) in chunk.iter_mut().enumerate() {
                *state = State::from_fn(|i| packed[i].as_slice()[lane]);
            }
        }
    }

    /// Permutes, adds the input back, and keeps the first `K` elements.
    pub fn compress<const K: usize>(&self, input: &State) -> [F; K] {
        self.compress_to(input)
    }

    /// [`Self::compress`] to an array whose length comes from a suite.
    pub fn compress_to<Out: Array<F>>(&self, input: &State) -> Out {
        let mut state = *input;
        self.permute(&mut state);
        add_back::<F, _, _>(&state, input)
    }

    /// [`Self::compress`] in each lane.
    #[inline]
    pub fn compress_packed<Out: Array<F::Packing>>(&self, input: &Vectors<F, State>) -> Out {
        let mut state = *input;
        self.permute_packed(&mut state);
        add_back::<F::Packing, _, _>(&state, input)
    }

    /// [`Self::compress`] of each input, a vector of them at a time.
    pub fn compress_each<const K: usize>(&self, inputs: &[State]) -> Vec<[F; K]> {
        self.compress_each_to(inputs)
    }

    /// [`Self::compress_to`] of each input, a vector of them at a time.
    pub fn compress_each_to<Out: Array<F>>(&self, inputs: &[State]) -> Vec<Out> {
        let mut states = inputs.to_vec();
        self.permute_each(&mut states);
        states.iter().zip(inputs).map(|(state, input)| add_back::<F, _, _>(state, input)).collect()
    }
}

#[inline(always)]
fn add_back<T: Copy + Add<Output = T>, State: Array<T>, Out: Array<T>>(
    permuted: &State,
    input: &State,
) -> Out {
    Out::from_fn(|i| permuted[i] + input[i])
}
