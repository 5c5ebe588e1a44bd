//! Ethereum's Keccak-256, not SHA3-256, of inputs that are whole lanes, several at a time.

use p3_keccak::KeccakF;
/// How many hashes run side by side.
pub use p3_keccak::VECTOR_LEN as WIDTH;
use p3_symmetric::Permutation;

/// The lanes that one permutation absorbs.
pub const RATE: usize = 17;
/// The padding: this is the lane after the input, and [`PAD_LAST`] is added to the rate's last.
pub const PAD_FIRST: u64 = 0x01;
pub const PAD_LAST: u64 = 0x80 << 56;

/// A whole output, as lanes.
pub type Hash = [u64; 4];
/// The same lane of [`WIDTH`] hashes.
pub type Vector = [u64; WIDTH];

/// The permutations that hash so many lanes.
pub const fn blocks(lanes: usize) -> usize {
    lanes / RATE + 1
}

/// The lanes that `bytes` fill.
#[inline]
pub fn lanes<const N: usize>(bytes: &[u8]) -> [u64; N] {
    assert_eq!(bytes.len(), 8 * N);
    std::array::from_fn(|at| u64::from_le_bytes(bytes.as_chunks().0[at]))
}

/// The first `N` bytes of `lanes`.
#[inline]
pub fn bytes<const N: usize>(lanes: &[u64]) -> [u8; N] {
    std::array::from_fn(|at| lanes[at / 8].to_le_bytes()[at % 8])
}

/// It leaves nothing on the heap, so `input` may be secret.
pub fn hash(input: &[u64]) -> Hash {
    hash_group(&[input]).map(|lane| lane[0])
}

/// The hash of each input. All must take the same number of [`blocks`].
pub fn hash_each(inputs: &[impl AsRef<[u64]>]) -> Vec<Hash> {
    let mut hashes = Vec::with_capacity(inputs.len());
    for group in inputs.chunks(WIDTH) {
        let vectors = hash_group(group);
        hashes.extend((0..group.len()).map(|at| vectors.map(|lane| lane[at])));
    }
    hashes
}

fn hash_group(group: &[impl AsRef<[u64]>]) -> [Vector; 4] {
    let (mut state, count) = ([[0; WIDTH]; 25], blocks(group[0].as_ref().len()));
    assert!(group.iter().all(|input| blocks(input.as_ref().len()) == count));
    for block in 0..count {
        for (at, input) in group.iter().enumerate() {
            let rest = &input.as_ref()[block * RATE..];
            state[..RATE].iter_mut().zip(rest).for_each(|(sum, lane)| sum[at] ^= lane);
            if rest.len() < RATE {
                state[rest.len()][at] ^= PAD_FIRST;
                state[RATE - 1][at] ^= PAD_LAST;
            }
        }
        KeccakF.permute_mut(&mut state);
    }
    std::array::from_fn(|lane| state[lane])
}

/// [`hash_each`] of inputs that already lie side by side, and whose hashes stay so.
#[inline(always)]
pub fn hash_vectors(input: &[Vector]) -> [Vector; 4] {
    let add = |sum: &mut Vector, lane: &Vector| *sum = std::array::from_fn(|at| sum[at] ^ lane[at]);
    let (mut state, (whole, rest)) = ([[0; WIDTH]; 25], input.as_chunks::<RATE>());
    for block in whole {
        state.iter_mut().zip(block).for_each(|(sum, lane)| add(sum, lane));
        KeccakF.permute_mut(&mut state);
    }
    state.iter_mut().zip(rest).for_each(|(sum, lane)| add(sum, lane));
    add(&mut state[rest.len()], &[PAD_FIRST; WIDTH]);
    add(&mut state[RATE - 1], &[PAD_LAST; WIDTH]);
    KeccakF.permute_mut(&mut state);
    std::array::from_fn(|lane| state[lane])
}
