//! The STARK's bytes: the shape, then Winterfell's encoding of a proof without its context.
//!
//! Winterfell trusts the lengths and counts that it reads, and panics on some. So every one is
//! checked against the shape before Winterfell sees a byte, and the context is always our own.

use hq_statement::StarkError;
use hq_winterfell_air::{AUX_WIDTH, Base, Public, QuorumAir, WIDTH, trace_info};
use winter_air::proof::{Context, Proof};
use winter_verifier::crypto::{Digest, Hasher};
use winter_verifier::{Air, ByteReader, Serializable, SliceReader};

use super::{Hash, Shape};

const ELEMENT: usize = 8;
const EXTENDED: usize = 3 * ELEMENT;
const DIGEST: usize = 32;
/// The two trace segments and the quotient.
const TABLES: usize = 3;

pub fn encode(shape: Shape, proof: &Proof) -> Vec<u8> {
    [&shape.to_bytes(), &proof.to_bytes()[proof.context.to_bytes().len()..]].concat()
}

/// `stark` starts with `shape`.
pub fn decode(shape: Shape, public: &Public, stark: &[u8]) -> Result<Proof, StarkError> {
    let air = QuorumAir::new(trace_info(shape.rows()), public.clone(), shape.options());
    let body = stark.get(Shape::BYTES..).ok_or(StarkError::Encoding)?;
    let (remainder, commitment) = screen(&air, Cursor(body)).ok_or(StarkError::Encoding)?;
    // Winterfell 0.13 never compares the two. Else a forger picks the last polynomial after seeing
    // the queries, so that it passes through all of them.
    if Hash::hash(remainder).as_bytes() != commitment {
        return Err(StarkError::Invalid("FRI's remainder is not the one committed to".into()));
    }
    let constraints = air.context().num_transition_constraints() + air.context().num_assertions();
    let context = Context::new::<Base>(air.trace_info().clone(), shape.options(), constraints);
    Proof::from_bytes(&[&context.to_bytes(), body].concat()).map_err(|_| StarkError::Encoding)
}

/// Checks every length and count, and returns FRI's remainder with the commitment to it.
fn screen<'a>(air: &QuorumAir, mut bytes: Cursor<'a>) -> Option<(&'a [u8], &'a [u8])> {
    let (fri, mut points) = (air.options().to_fri_options(), air.lde_domain_size());
    let (layers, folding) = (fri.num_fri_layers(points), fri.folding_factor());
    let quotients = air.context().num_constraint_composition_columns();
    let some_queries = |count: &usize| (1..=air.options().num_queries()).contains(count);

    let queries = Some(bytes.integer(1)?).filter(some_queries)?;
    let commitments = bytes.sized(2, (TABLES + layers + 1) * DIGEST)?;
    for row in [WIDTH * ELEMENT, AUX_WIDTH * EXTENDED, quotients * EXTENDED] {
        bytes.count().filter(|&length| length == queries * row)?;
        bytes.take(queries * row)?;
        let length = bytes.count()?;
        opening(Cursor(bytes.take(length)?), points, queries)?;
    }
    for columns in [WIDTH + AUX_WIDTH, quotients] {
        // The out-of-domain frame starts with its number of rows.
        bytes.sized(2, 1 + 2 * columns * EXTENDED).filter(|frame| frame[0] == 2)?;
    }
    bytes.integer(1).filter(|&count| count == layers)?;
    for _ in 0..layers {
        points /= folding;
        let (length, row) = (bytes.integer(4)?, folding * EXTENDED);
        bytes.take(length).filter(|_| length % row == 0 && some_queries(&(length / row)))?;
        let length = bytes.integer(4)?;
        opening(Cursor(bytes.take(length)?), points, queries)?;
    }
    let remainder = bytes.sized(2, points / fri.blowup_factor() * EXTENDED)?;
    // The logarithm of the number of FRI partitions; then the nonce of the grinding.
    bytes.integer(1).filter(|&log| log == 0)?;
    bytes.take(8)?;
    bytes.0.is_empty().then(|| (remainder, &commitments[commitments.len() - DIGEST..]))
}

/// A batch of Merkle paths in a tree of `leaves`.
fn opening(mut bytes: Cursor<'_>, leaves: usize, queries: usize) -> Option<()> {
    let depth = bytes.integer(1).filter(|&depth| depth == leaves.ilog2() as usize)?;
    for _ in 0..bytes.count().filter(|&paths| paths <= queries)? {
        let nodes = bytes.count().filter(|&nodes| nodes <= depth)?;
        bytes.take(nodes * DIGEST)?;
    }
    bytes.0.is_empty().then_some(())
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    /// A little-endian integer of `width` bytes.
    fn integer(&mut self, width: usize) -> Option<usize> {
        Some(self.take(width)?.iter().rfold(0, |value, &byte| value << 8 | usize::from(byte)))
    }

    /// Winterfell's variable-length integer, in its shortest form.
    fn count(&mut self) -> Option<usize> {
        let value = SliceReader::new(self.0).read_usize().ok()?;
        self.0 = self.0.strip_prefix(&value.to_bytes()[..])?;
        Some(value)
    }

    /// Exactly `length` bytes, after that length in `width` bytes.
    fn sized(&mut self, width: usize, length: usize) -> Option<&'a [u8]> {
        self.integer(width).filter(|&stated| stated == length)?;
        self.take(length)
    }
}
