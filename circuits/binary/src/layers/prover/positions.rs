//! The sumchecks over a state's positions, which follow those over the permutations.

use std::array::from_fn;

use p3_field::PrimeCharacteristicRing;

use super::grid::add;
use super::state::ROWS;
use crate::field::Ext;
use crate::layers::keccak::{COLUMNS, LANE_BITS, LANE_VARIABLES, LANES, ROW_VARIABLES, chi};
use crate::layers::weights::Weights;
use crate::polynomial::{dot, eq_table};
use crate::prover::Writer;

type Row = [Ext; COLUMNS];

/// Every bit's weight.
pub fn by_row(weights: &Weights<Ext>) -> Vec<Row> {
    let slices = weights.slices();
    let of_slice = |z| weights.against(|n| slices[(z + n) % LANE_BITS]);
    let by_slice: Vec<_> = (0..LANE_BITS).map(of_slice).collect();
    (0..ROWS).map(|row| by_slice[row % LANE_BITS].as_chunks().0[row / LANE_BITS]).collect()
}

/// Ends a layer, whose χ has the inputs `bits`. Returns the next layer's weights.
pub fn bind_rows(writer: &mut Writer, mut weights: Vec<Row>, mut bits: Vec<Row>) -> Weights<Ext> {
    let row: [_; ROW_VARIABLES] = from_fn(|_| {
        let mut message = [Ext::ZERO; 3];
        for ([weights, rises], [bits, slopes]) in lines(&weights).zip(lines(&bits)) {
            let high = add(bits, slopes);
            for x in 0..COLUMNS {
                let square = slopes[(x + 1) % COLUMNS] * slopes[(x + 2) % COLUMNS];
                let (constant, weight, rise) = (chi(&bits, x), weights[x], rises[x]);
                let linear = constant + chi(&high, x) + square;
                message = add(
                    message,
                    [weight * constant, weight * square + rise * linear, rise * square],
                );
            }
        }
        writer.write_many(&message);
        let challenge = writer.draw();
        (weights, bits) = (bind(&weights, challenge), bind(&bits, challenge));
        challenge
    });
    writer.write_many(&bits[0]);
    Weights::of_row(&row, writer.draw())
}

/// Sends the sum of each slice of `bits` over the lanes. Returns the lanes' weights in those sums.
pub fn bind_lanes(writer: &mut Writer, weights: &[Row], bits: &[Row]) -> Vec<Ext> {
    let by_lane = |rows: &[Row]| -> Vec<[Ext; LANE_BITS]> {
        let plane = |lane| &rows[lane / COLUMNS * LANE_BITS..];
        (0..LANES).map(|lane| from_fn(|z| plane(lane)[z][lane % COLUMNS])).collect()
    };
    let (mut weights, mut bits) = (by_lane(weights), by_lane(bits));
    let lane: [_; LANE_VARIABLES] = from_fn(|_| {
        let message =
            lines(&weights).zip(lines(&bits)).fold([Ext::ZERO; 2], |sums, (weights, bits)| {
                from_fn(|at| dot(&weights[at], &bits[at], sums[at]))
            });
        writer.write_many(&message);
        let challenge = writer.draw();
        (weights, bits) = (bind(&weights, challenge), bind(&bits, challenge));
        challenge
    });
    writer.write_many(&bits[0]);
    eq_table(&lane, Ext::ONE)
}

/// The value at 0 and the slope of each pair. Zeros follow the last entry.
fn lines<const N: usize>(table: &[[Ext; N]]) -> impl Iterator<Item = [[Ext; N]; 2]> {
    table.chunks(2).map(|pair| [pair[0], pair.get(1).map_or(pair[0], |&high| add(pair[0], high))])
}

fn bind<const N: usize>(table: &[[Ext; N]], challenge: Ext) -> Vec<[Ext; N]> {
    lines(table).map(|[low, slope]| from_fn(|at| slope[at] * challenge + low[at])).collect()
}
