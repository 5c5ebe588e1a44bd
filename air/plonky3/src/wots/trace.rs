//! The one-time table's row for one walked signature.

use hq_columns::Columns;
use hq_suites::koala::encoding::{CHAINS, DIGITS_PER_ELEMENT, DIVISOR, HASH_LEN};
use hq_suites::koala::{F, wots};
use p3_field::{PrimeCharacteristicRing, PrimeField32};

use super::{REMAINDER_WEIGHTS, Row};
use crate::bus::SlotAndMessage;
use crate::records;
use crate::trace::bits;

pub fn padding() -> Row<F> {
    let mut row = Row::zeroed();
    row.digit_bits[..CHAINS].fill([F::ONE; 3]);
    row
}

/// The row of a signature in an XMSS tree at `slot`, or without a slot, of a BPQS key.
pub fn row(check: &wots::OneTimeCheck<'_>, walk: &wots::Walk, slot: Option<u32>) -> Row<F> {
    let context = records::context(&check.context);
    let first_carried = CHAINS - context.carried.as_canonical_u32() as usize;
    let mut row = Row {
        xmss: F::from_bool(slot.is_some()),
        bpqs: F::from_bool(slot.is_none()),
        vote: SlotAndMessage {
            message: check.message,
            slot: records::slot_limbs(slot.unwrap_or(0)),
        },
        par: check.par,
        context,
        rho: check.signature.rho,
        carried: std::array::from_fn(|chain| F::from_bool(chain >= first_carried)),
        ends: walk.ends,
        capacities: walk.capacities,
        leaf: walk.leaf,
        ..Row::zeroed()
    };
    decompose(&mut row, &walk.hash);
    row
}

pub fn decompose(row: &mut Row<F>, hash: &[F; HASH_LEN]) {
    let [.., heaviest] = REMAINDER_WEIGHTS;
    for (i, value) in hash.iter().map(F::as_canonical_u32).enumerate() {
        let (quotient, remainder) = (value / DIVISOR, value % DIVISOR);
        for digit in 0..DIGITS_PER_ELEMENT {
            row.digit_bits[i * DIGITS_PER_ELEMENT + digit] = bits(quotient >> (3 * digit));
        }
        // The last weight is one short of its bit's.
        row.remainder_bits[i] = bits(remainder + u32::from(remainder > heaviest));
    }
}
