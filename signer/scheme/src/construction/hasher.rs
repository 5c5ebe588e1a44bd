//! A suite's two permutations, and the compression function built on them.

use p3_field::{PackedValue, PrimeCharacteristicRing};
use p3_symmetric::Permutation;

use super::{DIGEST_LEN, Digest, F, NARROW, Packed, WIDE, bytes, concat, wots};

/// A permutation of one state, and of a state in each vector lane.
pub(crate) trait Lanes<const WIDTH: usize>: Send + Sync {
    fn scalar(&self, state: &mut [F; WIDTH]);
    fn packed(&self, state: &mut [Packed; WIDTH]);
}

impl<T, const WIDTH: usize> Lanes<WIDTH> for T
where
    T: Permutation<[F; WIDTH]> + Permutation<[Packed; WIDTH]> + Send,
{
    fn scalar(&self, state: &mut [F; WIDTH]) {
        self.permute_mut(state);
    }

    fn packed(&self, state: &mut [Packed; WIDTH]) {
        self.permute_mut(state);
    }
}

/// The permutation of one width.
pub struct Permuter<const WIDTH: usize>(Box<dyn Lanes<WIDTH>>);

impl<const WIDTH: usize> Permuter<WIDTH> {
    pub fn permute(&self, state: &mut [F; WIDTH]) {
        self.0.scalar(state);
    }

    pub fn permute_packed(&self, state: &mut [Packed; WIDTH]) {
        self.0.packed(state);
    }

    /// Permutes each state, a vector of them at a time.
    pub fn permute_each(&self, states: &mut [[F; WIDTH]]) {
        for chunk in states.chunks_mut(Packed::WIDTH) {
            if let [only] = chunk {
                self.permute(only);
                continue;
            }
            let last = chunk.len() - 1;
            let mut packed = std::array::from_fn(|i| Packed::from_fn(|at| chunk[at.min(last)][i]));
            self.permute_packed(&mut packed);
            for (lane, state) in chunk.iter_mut().enumerate() {
                *state = packed.map(|column| column.as_slice()[lane]);
            }
        }
    }

    /// Permutes, adds the input back, and keeps the first `K` elements.
    pub fn compress<const K: usize>(&self, input: &[F; WIDTH]) -> [F; K] {
        let mut state = *input;
        self.permute(&mut state);
        std::array::from_fn(|i| state[i] + input[i])
    }

    /// [`Self::compress`] in each lane.
    pub fn compress_packed<const K: usize>(&self, input: &[Packed; WIDTH]) -> [Packed; K] {
        let mut state = *input;
        self.permute_packed(&mut state);
        std::array::from_fn(|i| state[i] + input[i])
    }

    /// [`Self::compress`] of each input, a vector of them at a time.
    pub fn compress_each<const K: usize>(&self, inputs: &[[F; WIDTH]]) -> Vec<[F; K]> {
        let mut states = inputs.to_vec();
        self.permute_each(&mut states);
        let add_back =
            |(out, input): (&[F; WIDTH], &[F; WIDTH])| std::array::from_fn(|i| out[i] + input[i]);
        states.iter().zip(inputs).map(add_back).collect()
    }
}

/// Everything that differs between the suites of one field.
pub struct Hasher {
    pub narrow: Permuter<NARROW>,
    pub wide: Permuter<WIDE>,
    /// Where the leaf sponge's capacity starts.
    pub capacity: [F; wots::CAPACITY],
}

impl Hasher {
    pub(crate) fn new(
        narrow: impl Lanes<NARROW> + 'static,
        wide: impl Lanes<WIDE> + 'static,
    ) -> Self {
        let wide = Permuter(Box::new(wide));
        let lengths = [super::PAR_LEN, super::TWEAK_LEN, super::encoding::CHAINS, DIGEST_LEN];
        let domain = lengths.iter().fold(0, |sum, &length| sum << 32 | length as u128);
        let capacity = wide.compress(&bytes::limbs(domain));
        Self { narrow: Permuter(Box::new(narrow)), wide, capacity }
    }

    /// The tweaked hash of two digests.
    pub fn node(&self, par: &[F], tweak: &[F], left: &Digest, right: &Digest) -> Digest {
        self.wide.compress(&compress_input(par, tweak, left, right))
    }
}

/// What [`Hasher::node`] compresses.
pub fn compress_input<R: PrimeCharacteristicRing>(
    par: &[R],
    tweak: &[R],
    left: &[R],
    right: &[R],
) -> [R; WIDE] {
    concat(&[par, tweak, left, right])
}
