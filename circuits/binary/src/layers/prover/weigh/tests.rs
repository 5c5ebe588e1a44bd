//! Each kernel that this processor runs, against the sum of one bit at a time.

use std::array::from_fn;

use crate::field::{Ext, F};
use crate::layers::prover::tracks::{TRACKS, Tracks, track_of};

macro_rules! sums_each_track {
    ($kind:ident, $bits:ident) => {
        #[test]
        fn $kind() {
            use super::$bits::Bits;
            use super::$kind::{Sums, Table};
            let mut random = fastrand::Rng::with_seed(1);
            let words: [[u64; 4]; 2] = from_fn(|_| from_fn(|_| random.u64(..)));
            let mut word = || Ext::new(from_fn(|_| F::new(random.u64(..))));
            let (shift, weights): (_, [[Ext; 8]; 2]) = (word(), from_fn(|_| from_fn(|_| word())));
            let mut expected = [shift; TRACKS];
            for (words, weights) in words.iter().zip(weights) {
                for at in (0..256).filter(|at| words[at / 64] >> (at % 64) & 1 == 1) {
                    expected[track_of(at / 8)] += weights[at % 8];
                }
            }

            let (mut tables, bits) = ([Table::default(); 2], words.map(Bits::from_words));
            (0..2).for_each(|at| tables[at].set(&weights[at]));
            tables[0].shift(shift);
            let (mut sums, mut both) = (Sums::of(&[tables[0]], [bits[0]]), [Tracks::default(); 2]);
            sums.add(&[tables[1]], [bits[1]]);
            sums.write(&mut both[0]);
            Sums::of_two(&tables, bits, &mut both[1]);
            assert_eq!(both, [Tracks::from_fn(|track| expected[track]); 2]);

            let (first, second) = (bits[0].up::<1>(), bits[1].down::<4>());
            let mask = 0x0e0e_0e0e_0e0e_0e0e;
            let expected = from_fn(|at| ((words[0][at] << 1) ^ (words[1][at] >> 4)) & mask);
            assert_eq!(((first + second) * Bits::from_words([mask; 4])).words(), expected);
        }
    };
}

#[cfg(all(target_feature = "gfni", target_feature = "avx512vbmi"))]
sums_each_track!(gfni, vector);
#[cfg(target_feature = "avx2")]
sums_each_track!(avx2, vector);
sums_each_track!(portable, portable);
