//! Finds a `rho` whose digest has the digits that a forger wants.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use hq_binary_air::trace::signature::Word;
use hq_suites::keccak::sponge::{WIDTH, hash_vectors};
use hq_suites::keccak::{CHAINS, DIGIT_BITS, TARGET_SUM};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Wish {
    /// Of the chains' digits.
    pub sum: usize,
    /// The digits after those, as a number.
    pub spare: u128,
}

impl Wish {
    pub const CODEWORD: Self = Self { sum: TARGET_SUM, spare: 0 };

    pub fn is_met_by(self, digest: Word) -> bool {
        let sum = || digits(digest).iter().map(|&digit| usize::from(digit)).sum::<usize>();
        number(digest) >> (DIGIT_BITS * CHAINS) == self.spare && sum() == self.sum
    }

    /// A digest that meets the wish, and is the hash of nothing known.
    pub fn made_up(self) -> Word {
        let mut random = fastrand::Rng::with_seed(1);
        let digests = std::iter::repeat_with(|| {
            let digest =
                random.u128(..1 << (DIGIT_BITS * CHAINS)) | self.spare << (DIGIT_BITS * CHAINS);
            [digest as u64, (digest >> 64) as u64]
        });
        digests.into_iter().find(|&digest| self.is_met_by(digest)).unwrap()
    }
}

pub fn digits(digest: Word) -> [u8; CHAINS] {
    std::array::from_fn(|chain| (number(digest) >> (DIGIT_BITS * chain)) as u8 % 4)
}

fn number([low, high]: Word) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// `before` is the lanes that are hashed before `rho`. A search takes about a million hashes, so
/// each is made once for all tests.
pub fn rho(before: &[u64], wish: Wish) -> Word {
    type Searches = HashMap<(Vec<u64>, Wish), Arc<OnceLock<u64>>>;
    static SEARCHES: LazyLock<Mutex<Searches>> = LazyLock::new(Mutex::default);
    let found = SEARCHES.lock().unwrap().entry((before.into(), wish)).or_default().clone();
    let search = || {
        let mut input = Vec::from_iter(before.iter().chain(&[0, 0]).map(|&lane| [lane; WIDTH]));
        let try_from = |first: u64| {
            input[before.len()] = std::array::from_fn(|at| first + at as u64);
            let [low, high, ..] = hash_vectors(&input);
            (0..WIDTH).find(|&at| wish.is_met_by([low[at], high[at]])).map(|at| first + at as u64)
        };
        (0..).step_by(WIDTH).find_map(try_from).unwrap()
    };
    [*found.get_or_init(search), 0]
}
