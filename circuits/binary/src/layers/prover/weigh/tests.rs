//! Both kinds of lookup, against the sum of one bit at a time.

use std::array::from_fn;

use p3_binary_field::Gf2;
use p3_field::PrimeCharacteristicRing;

use super::{Bits, TRACKS, VECTORS, track_of, tracks};
use crate::field::{Ext, F, PackedExt};

macro_rules! sums_each_track {
    ($kind:ident) => {
        #[test]
        fn $kind() {
            use super::$kind::{Sums, Table};
            let mut random = fastrand::Rng::with_seed(1);
            let bits: [Bits; 2] = from_fn(|_| Bits::from_fn(|_| Gf2::from_bool(random.bool())));
            let mut word = || Ext::new(from_fn(|_| F::new(random.u64(..))));
            let (shift, weights): (_, [[Ext; 8]; 2]) = (word(), from_fn(|_| from_fn(|_| word())));
            let mut expected = [shift; TRACKS];
            for (bits, weights) in bits.iter().zip(weights) {
                for (at, bit) in bits.lanes().enumerate() {
                    expected[track_of(at / 8)] += weights[at % 8] * bit;
                }
            }

            let mut tables = weights.each_ref().map(Table::new);
            tables[1].shift(shift);
            let (mut sums, mut at_once) = (Sums::default(), [PackedExt::ZERO; VECTORS]);
            (0..2).for_each(|at| sums.add(&[tables[at]], [bits[at]]));
            Sums::of_two(&tables, bits, &mut at_once);
            assert_eq!(sums.tracks(), tracks(|track| expected[track]));
            assert_eq!(at_once, sums.tracks());
        }
    };
}

#[cfg(target_feature = "avx2")]
sums_each_track!(avx2);
sums_each_track!(portable);
