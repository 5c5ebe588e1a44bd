//! Each field of a row's task, and of a wire, is all that stops some trace.

use hq_binary_air::bus::{Opened, Port, Signed, Wire};
use hq_binary_air::form::Cell;
use hq_binary_air::layout::TableId;
use hq_binary_air::roster::Row as Node;
use hq_binary_air::sponge::DIGEST;
use hq_binary_air::table::named;
use hq_binary_air::trace::Sheet;
use hq_binary_air::trace::signature::COLUMNS;
use hq_soundness::forgery::{Flaw, Outsider, SLOT, Unsigned};
use hq_statement::Statement;
use hq_suites::keccak::sponge::bytes;
use hq_suites::keccak::{Layer, roster};

use crate::cells::{Cells, assert_refused, assert_refused_by_field, claim};
use crate::flaws::forge;
use crate::forger::{Digests, MESSAGE, Made, sign, stranger};

/// Signed at it, the forger's values reach another key.
const OTHER_SLOT: u32 = SLOT >> 4;

fn valid(slot: u32) -> Made {
    sign(slot, Digests::Searched, &mut |_, _| {})
}

/// The rows of a true statement, under a changed one.
fn restated(change: impl FnOnce(&mut Statement)) -> Cells {
    let mut cells = forge(&Flaw::None.into(), Layer::Top).cells;
    change(&mut cells.statement);
    cells.trace.boundary = hq_binary::boundary(&cells.statement).unwrap();
    cells
}

/// Member 0 of two is claimed at both `slots`, and an outsider signs at [`OTHER_SLOT`].
fn claimed_twice(slots: [u32; 2], rows: [u32; 2]) -> Cells {
    let keys = [valid(SLOT).key, stranger(1)];
    let mut statement = claim(&keys, slots[0], vec![0]);
    statement.claims.extend(claim(&keys, slots[1], vec![0]).claims);
    Cells::seat(statement, rows.map(|slot| valid(slot).row).into(), &roster::new(&keys))
}

/// Row 0 becomes a ring by itself, and row 1 a ring with the seat.
fn with_row_0_unwired(mut cells: Cells) -> Cells {
    cells.row(TableId::Signature, 0).set(COLUMNS.next, Port::Member.number(0) as u64);
    cells.row(TableId::Signature, 1).set(COLUMNS.next, Port::Left.number(0) as u64);
    cells
}

#[test]
fn another_slot_or_lane_of_the_message() {
    let cells = forge(&Unsigned::OtherSlot.into(), Layer::Top).cells;
    assert_refused_by_field(cells, |signed: &mut Signed<_>| signed.slot = 0);
    for lane in 0..DIGEST {
        let mut message = MESSAGE;
        message[8 * lane] ^= 1;
        let cells = restated(|statement| statement.claims[0].message = message.into());
        assert_refused_by_field(cells, |signed: &mut Signed<_>| signed.message[lane] = 0);
    }
}

#[test]
fn another_lane_of_the_root() {
    for lane in 0..DIGEST {
        let cells = restated(|statement| statement.root[8 * lane] ^= 1);
        assert_refused_by_field(cells, |wire: &mut Wire<_>| wire.digest[lane] = 0);
    }
}

#[test]
fn a_second_claim_under_another_key() {
    for slots in [[SLOT, OTHER_SLOT], [OTHER_SLOT, SLOT]] {
        assert_refused_by_field(claimed_twice(slots, slots), |wire: &mut Wire<_>| wire.port = 0);
    }
}

#[test]
fn an_outsiders_leaf_that_is_a_ring_by_itself() {
    let slots = [OTHER_SLOT, SLOT];
    let cells = with_row_0_unwired(claimed_twice(slots, slots));
    assert_refused_by_field(cells, |signed: &mut Signed<_>| signed.next = 0);
}

/// The task of row 1 names row 0's port as its next, so in row 0 it wires nothing.
#[test]
fn an_outsider_in_the_row_that_its_task_leads_to() {
    let cells = with_row_0_unwired(claimed_twice([SLOT, OTHER_SLOT], [OTHER_SLOT, SLOT]));
    assert_refused_by_field(cells, |signed: &mut Signed<_>| signed.row = 0);
}

/// The outsider's leaf and the seat are each a ring by itself.
#[test]
fn an_outsider_and_a_seat_that_are_not_wired() {
    let mut cells = forge(&Outsider::OtherSeat.into(), Layer::Top).cells;
    cells.row(TableId::Signature, 0).set(COLUMNS.next, Port::Member.number(0) as u64);
    cells.row(TableId::Roster, 0).set(named::<Node<Cell>>().next[1], Port::Left.number(0) as u64);
    assert_refused(cells, "Signed, Opened");
}

/// Row 0 has the forger's own parent, and row 1 the committee's top node.
#[test]
fn a_subtree_that_is_not_wired_to_the_top() {
    let mut cells = forge(&Outsider::OwnTree.into(), Layer::Top).cells;
    let top = forge(&Outsider::SeatsLeaf.into(), Layer::Top).cells.row(TableId::Roster, 1).clone();
    let [node, _, right] = named::<Node<Cell>>().next;
    *cells.row(TableId::Roster, 1) = top;
    cells.row(TableId::Roster, 0).set(node, Port::Node.number(0) as u64);
    cells.row(TableId::Roster, 1).set(right, Port::Right.number(1) as u64);
    assert_refused_by_field(cells, |opened: &mut Opened<_>| opened.next = [0; 3]);
}

/// The root is that of a tree which has the forger's parent under another depth or index.
#[test]
fn a_node_hashed_for_another_place() {
    let misplaced = |cell| {
        let Made { row, key, .. } = valid(SLOT);
        let keys = [key, stranger(1)];
        let mut cells = Cells::seat(claim(&keys, SLOT, vec![0]), vec![row], &roster::new(&keys));
        cells.row(TableId::Roster, 0).set(cell, 1);
        cells.statement.root = bytes(&cells.row(TableId::Roster, 0).hash(0));
        cells.trace.boundary = hq_binary::boundary(&cells.statement).unwrap();
        cells
    };
    let Node { depth, index, .. } = named::<Node<Cell>>();
    assert_refused_by_field(misplaced(depth), |opened: &mut Opened<_>| opened.depth = 0);
    assert_refused_by_field(misplaced(index), |opened: &mut Opened<_>| opened.index = 0);
}

/// The claim is true, but the rings are not the verifier's, as the argument for soundness needs.
#[test]
fn the_top_node_and_the_padding_with_each_others_task() {
    let Made { row, key, .. } = valid(SLOT);
    let keys = Vec::from_iter([key].into_iter().chain((1..8).map(stranger)));
    let mut cells = Cells::seat(claim(&keys, SLOT, vec![0]), vec![row], &roster::new(&keys));
    let (top, next) = (cells.row(TableId::Roster, 2).clone(), named::<Node<Cell>>().next);
    *cells.row(TableId::Roster, 3) = top;
    cells.row(TableId::Roster, 3).set(Cell::ROW, 3);
    cells.row(TableId::Roster, 2).set_all(&next, &Port::OF_NODE.map(|port| port.number(3) as u64));
    assert_refused_by_field(cells, |opened: &mut Opened<_>| opened.row = 0);
}
