//! Forgeries that are particular to these tables: in the bottom layer, on the rings,
//! in padding, and in the cells that are not committed.

use hq_binary::Binary;
use hq_binary_air::bus::Port;
use hq_binary_air::form::Cell;
use hq_binary_air::layout::TableId;
use hq_binary_air::roster::Row as Node;
use hq_binary_air::signature::MEMBER_SLOT;
use hq_binary_air::sponge::{DIGEST, LANES};
use hq_binary_air::table::named;
use hq_binary_air::trace::signature::COLUMNS;
use hq_binary_air::trace::{Row, Sheet, Trace};
use hq_soundness::adapter::{Adapter, Forged};
use hq_soundness::attack::Attack;
use hq_soundness::forgery::{Chain, Encoding, Flaw, Forgery, Leaf, Outsider, Path, SLOT, Twist};
use hq_soundness::honest::Signed;
use hq_statement::{StarkError, Verifier};
use hq_suites::Suite;
use hq_suites::keccak::sponge::bytes;
use hq_suites::keccak::{LAYERS, Layer, roster};

use crate::cells::{Cells, assert_refused, claim, seated};
use crate::flaws::forge;
use crate::forger::{Digests, MESSAGE, Stage, sign, stranger};
use crate::{honest, objections};

#[track_caller]
fn refused_in(layer: Layer, forgery: impl Into<Forgery>, attack: Attack) {
    let forgery = forgery.into();
    let forged = forge(&forgery, layer);
    assert!(!forged.is_true, "{forgery:?}");
    forged.assert_refused(objections::to(attack), forgery);
}

#[test]
fn a_flawed_encoding_in_the_bottom_layer() {
    refused_in(Layer::Bottom, Encoding::Sum(105), Attack::WrongSum);
    refused_in(Layer::Bottom, Encoding::Sum(107), Attack::WrongSum);
    refused_in(Layer::Bottom, Encoding::Chosen, Attack::ChosenDigits);
    refused_in(Layer::Bottom, Encoding::Abort, Attack::Abort);
    refused_in(Layer::Bottom, Encoding::OtherSlot, Attack::OneTimeKeyOfOtherSlot);
}

#[test]
fn a_flawed_chain_leaf_or_root_in_the_bottom_layer() {
    refused_in(Layer::Bottom, Chain::Short, Attack::ShortChain);
    refused_in(Layer::Bottom, Chain::Spliced, Attack::SplicedChain);
    refused_in(Layer::Bottom, Chain::Whole(Twist::HighLimb), Attack::TwistedChain);
    refused_in(Layer::Bottom, Leaf::FreeBlock(0), Attack::FreeBlock);
    refused_in(Layer::Bottom, Path::FreeParent(15), Attack::FreeParent);
}

#[test]
fn the_last_spare_digit() {
    for target in LAYERS {
        let made = sign(SLOT, Digests::Searched, &mut |_, stage| match stage {
            Stage::Digest(layer, wish) if layer == target => wish.spare = 1 << 10,
            _ => {}
        });
        assert_refused(seated(vec![made]), "digits");
    }
}

#[test]
fn each_lane_of_the_message_and_of_the_root() {
    for lane in 0..DIGEST {
        let Forged { statement, cells, .. } = forge(&Flaw::None.into(), Layer::Top);
        let restated = |statement| Cells {
            trace: Trace {
                boundary: hq_binary::boundary(&statement).unwrap(),
                ..cells.trace.clone()
            },
            statement,
        };
        let (mut other_message, mut other_root, mut message) =
            (statement.clone(), statement, MESSAGE);
        message[8 * lane] ^= 1;
        other_message.claims[0].message = message.into();
        other_root.root[8 * lane] ^= 1;
        assert_refused(restated(other_message), "Signed");
        assert_refused(restated(other_root), "Wire");
    }
}

/// An outsider's leaf and the seat's are each a ring by itself.
#[test]
fn rings_of_the_forgers_choice() {
    let mut cells = forge(&Outsider::OtherSeat.into(), Layer::Top).cells;
    cells.row(TableId::Signature, 0).set(COLUMNS.next, Port::Member.number(0) as u64);
    cells.row(TableId::Roster, 0).set(named::<Node<Cell>>().next[1], Port::Left.number(0) as u64);
    assert_refused(cells, "Signed, Opened");
}

/// The root is that of a tree which has the forger's parent under another depth or index.
#[test]
fn a_node_hashed_for_another_place() {
    let Node { depth, index, .. } = named::<Node<Cell>>();
    for cell in [depth, index] {
        let made = sign(SLOT, Digests::Searched, &mut |_, _| {});
        let keys = [made.key, stranger(1)];
        let (mut statement, tree) = (claim(&keys, SLOT, vec![0]), roster::new(&keys));
        let mut node = Cells::seat(statement.clone(), vec![made.row.clone()], &tree)
            .row(TableId::Roster, 0)
            .clone();
        node.set(cell, 1);
        statement.root = bytes(&node.hash(0));
        let mut cells = Cells::seat(statement, vec![made.row], &tree);
        *cells.row(TableId::Roster, 0) = node;
        assert_refused(cells, "Opened");
    }
}

/// One member signs two claims, and one of its rows has an outsider's key.
#[test]
fn a_second_claim_under_another_key() {
    let member = sign(SLOT, Digests::Searched, &mut |_, _| {});
    let outsider = sign(SLOT >> 4, Digests::Searched, &mut |_, _| {});
    let mut statement = claim(&[member.key, stranger(1)], SLOT, vec![0]);
    statement.claims.extend(claim(&[outsider.key], SLOT >> 4, vec![0]).claims);
    let tree = roster::new(&[member.key, stranger(1)]);
    let (mut reversed, rows) = (statement.clone(), vec![member.row, outsider.row]);
    reversed.claims.reverse();
    assert_refused(Cells::seat(reversed, rows.iter().rev().cloned().collect(), &tree), "Wire");
    assert_refused(Cells::seat(statement, rows, &tree), "Wire");
}

/// The claim is true, and no rule reads the lane.
#[test]
fn a_false_output_that_nothing_rests_on() {
    for (id, slot) in [(TableId::Signature, MEMBER_SLOT), (TableId::Roster, 0)] {
        let mut cells = Cells::of(honest::padded());
        let row: &mut Row = cells.trace.rows[id as usize].last_mut().unwrap();
        let lane = row.table.output::<LANES>(slot)[0];
        row.set(lane, row.get(lane) ^ 1);
        assert_refused(cells, "hash");
    }
}

/// Every rule holds if rows change places with their numbers, but the verifier knows the numbers.
#[test]
fn false_row_numbers() {
    // Rows 0 and 1 are one instance, and row 2 is another.
    for other in [1, 2] {
        let mut cells = Cells::of(&Signed::small(Suite::Keccak));
        cells.trace.rows[TableId::Signature as usize].swap(0, other);
        assert_eq!(cells.complaints(), [""; 0]);
        let refusal = StarkError::Invalid(objections::failing("the sum of the columns"));
        assert_eq!(Binary.verify(&cells.statement, &cells.prove()), Err(refusal));
    }
}
