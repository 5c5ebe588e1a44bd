//! The programs that a merged proof may run: one for each shape of its suite.
//!
//! Recording them all takes seconds, so `examples/programs.rs` writes their digests to
//! `accepted.txt`, and a test holds that file to the code.

use hq_suites::koala::{Digest, bytes};
use hq_suites::{KoalaSuite, Suite, decode_hex};

use crate::Shape;

/// The weakest shape, and then a suite, a shape and a digest on each line.
pub const PINNED: &str = include_str!("accepted.txt");

/// One digest for each of [`Shape::all`].
pub fn programs(suite: KoalaSuite) -> Vec<Digest> {
    let digest = |line: &str| bytes::decode(&decode_hex(line.rsplit_once(' ')?.1).ok()?, "").ok();
    let prefix = format!("{} ", Suite::from(suite));
    let lines = PINNED.lines().filter(|line| line.starts_with(&prefix));
    lines.map(|line| digest(line).expect("a test holds the file to the code")).collect()
}

/// The shape with the fewest proven bits, in any suite.
pub fn weakest() -> Shape {
    let name = PINNED.lines().next().and_then(|line| line.strip_prefix("weakest "));
    let named = Shape::all().find(|shape| Some(&shape.to_string()[..]) == name);
    named.expect("a test holds the file to the code")
}
