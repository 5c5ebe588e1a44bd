//! How a program reads the child's proof.

use hq_plonky3_air::merge::LIMBS;
use hq_plonky3_air::merge::program::{self, Value};
use hq_suites::koala::DIGEST_LEN;

/// Only a base element has bits. Else the limbs that the transcript does not see are the forger's.
pub fn read_base() -> Value {
    let element = program::input(1);
    program::draw(element, 0);
    element
}

pub fn read_digest() -> [Value; 2] {
    [LIMBS, DIGEST_LEN - LIMBS].map(program::input)
}

/// So many extension elements of the child's proof.
pub fn read(count: usize) -> Vec<Value> {
    (0..count).map(|_| program::input(LIMBS)).collect()
}
