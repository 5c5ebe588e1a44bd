//! Forgeries that are particular to these tables: in the bottom layer, in padding, and in the cells
//! that are not committed.

use hq_binary::Binary;
use hq_binary_air::layout::TableId;
use hq_binary_air::signature::MEMBER_SLOT;
use hq_binary_air::sponge::LANES;
use hq_binary_air::trace::{Row, Sheet};
use hq_soundness::adapter::Adapter;
use hq_soundness::attack::Attack;
use hq_soundness::forgery::{Chain, Encoding, Forgery, Leaf, Path, SLOT, Twist};
use hq_soundness::honest::Signed;
use hq_statement::{StarkError, Verifier};
use hq_suites::Suite;
use hq_suites::keccak::{LAYERS, Layer};

use crate::cells::{Cells, assert_refused, is_valid, seated};
use crate::flaws::forge;
use crate::forger::{Digests, Stage, sign};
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
        assert!(!is_valid(&made));
        assert_refused(seated(vec![made]), "digits");
    }
}

/// The digest's lanes are still the digits side by side, so only the bus can object.
#[test]
fn a_digit_past_3_that_other_bits_make_up_for() {
    let hidden_spare_bit = (1, &[(57, 4)][..]);
    let carried = (0, &[(9, 4), (10, 1)][..]);
    // The bit that leaves the lane comes back as 0x1b.
    let wrapped = (0, &[(31, 4), (0, 3), (1, 2), (2, 1)][..]);
    for (spare, changes) in [hidden_spare_bit, carried, wrapped] {
        for target in LAYERS {
            let made = sign(SLOT, Digests::Searched, &mut |_, stage| match stage {
                Stage::Digest(layer, wish) if layer == target => wish.spare = spare,
                Stage::Chains(layer, digits, _) if layer == target => {
                    changes.iter().for_each(|&(chain, change)| digits[chain] ^= change);
                }
                _ => {}
            });
            assert_eq!(is_valid(&made), spare == 0);
            assert_refused(seated(vec![made]), "Link");
        }
    }
}

/// The claim is true, and the output is only in a ring by itself.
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
