//! Every message of the tables is left unanswered by some forgery, to which only its bus objects.

use std::collections::BTreeSet;

use hq_binary_air::bus::{Bus, Side};
use hq_binary_air::form::Cell;
use hq_binary_air::layout::TableId;
use hq_binary_air::roster::Row as Node;
use hq_binary_air::table::named;
use hq_binary_air::trace::signature::columns;
use hq_binary_air::trace::{Objection, Sheet};
use hq_soundness::forgery::{Flaw, Outsider, SLOT, Unsigned};
use hq_suites::keccak::{CHAINS, LAYERS, Layer, STEPS};
use rayon::prelude::*;

use crate::cells::{Cells, seated};
use crate::flaws::forge;
use crate::forger::{Digests, Stage, sign};

/// The messages that give a fact which their side has too often.
fn unanswered(cells: &Cells, bus: Bus) -> Vec<(TableId, Side, usize)> {
    assert_eq!(cells.objections_but_to_digests(), [Objection::Bus(bus)].into());
    let (sent, mut found) = (cells.trace.sent(), Vec::new());
    for (_, fields, excess) in sent.unbalanced() {
        let side = if excess > 0 { Side::Provides } else { Side::Requires };
        for (id, rows) in TableId::ALL.into_iter().zip(&cells.trace.rows) {
            for (at, message) in id.table().messages(side).iter().enumerate() {
                let gives = |cells| {
                    message.forms[1..]
                        .iter()
                        .map(|form| form.of(cells).to_bits())
                        .eq(fields.iter().copied())
                };
                if message.bus == bus && rows.iter().any(|row| gives(&row.cells)) {
                    found.push((id, side, at));
                }
            }
        }
    }
    found
}

/// The value of a step, or after those the end of a chain, is not the one that was reached.
fn broken_link(target: Layer, at: usize) -> Vec<(TableId, Side, usize)> {
    let made = sign(SLOT, Digests::MadeUp, &mut |forger, stage| match stage {
        Stage::Start if at < STEPS => forger.nudge(columns(target).steps[at].value[0]),
        Stage::Leaf(layer, ends) if layer == target && at >= STEPS => ends[at - STEPS][0] ^= 1,
        _ => {}
    });
    let found = unanswered(&seated(vec![made]), Bus::Link);
    assert_eq!(found.len(), 2, "{target:?} {at}");
    found
}

#[test]
fn each_message_stops_some_forgery() {
    let links = Vec::from_iter(
        LAYERS.into_iter().flat_map(|layer| (0..STEPS + CHAINS).map(move |at| (layer, at))),
    );
    let mut found: BTreeSet<_> =
        links.into_par_iter().flat_map_iter(|(layer, at)| broken_link(layer, at)).collect();
    let two_seats = Flaw::TwoSeats { under_one_key: true };
    for flaw in [Flaw::Outsider(Outsider::OtherSeat), Flaw::Outsider(Outsider::OwnTree), two_seats]
    {
        found.extend(unanswered(&forge(&flaw.into(), Layer::Top).cells, Bus::Wire));
    }
    found.extend(unanswered(&forge(&Unsigned::OtherMessage.into(), Layer::Top).cells, Bus::Signed));
    // A committee of one leaves a roster of padding, whose task is all that binds its depth.
    let mut cells = seated(vec![sign(SLOT, Digests::MadeUp, &mut |_, _| {})]);
    cells.row(TableId::Roster, 0).set(named::<Node<Cell>>().depth, 1);
    cells.row(TableId::Roster, 0).hash(0);
    found.extend(unanswered(&cells, Bus::Opened));

    let sides = TableId::ALL.into_iter().flat_map(|id| Side::ALL.map(|side| (id, side)));
    let all = sides
        .flat_map(|(id, side)| (0..id.table().messages(side).len()).map(move |at| (id, side, at)));
    assert_eq!(found, all.collect());
}
