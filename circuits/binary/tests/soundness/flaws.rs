//! Turns each shared forgery into rows.

use hq_binary_air::layout::TableId;
use hq_binary_air::signature::MEMBER_SLOT;
use hq_binary_air::signature::layer::{BLOCK_SLOTS, BLOCKS, LEVEL_SLOTS, STEP_SLOTS, slot};
use hq_binary_air::sponge::{DIGEST, LANES, WORD};
use hq_binary_air::trace::signature::{COLUMNS, columns, steps};
use hq_binary_air::trace::{Row, Sheet, permute};
use hq_soundness::adapter::Forged;
use hq_soundness::forgery::{
    Chain, Encoding, Flaw, Forgery, Leaf, Outsider, Path, Twist, Unsigned,
};
use hq_suites::keccak::address::{Domain, address};
use hq_suites::keccak::roster::{self, leaf_input};
use hq_suites::keccak::sponge::{self, lanes};
use hq_suites::keccak::{CHAINS, HEIGHT, Key, LAYERS, Layer, STEPS};

use crate::cells::{Cells, claim};
use crate::forger::{Digests, Forger, Made, Stage, sign, stranger};

/// The lanes of a hash's input that have its address, and a step's chain.
const ADDRESS: usize = 2;
const CHAIN: usize = 6;

/// A flaw in a one-time signature strikes in `layer`.
pub fn forge(forgery: &Forgery, layer: Layer) -> Forged<Cells> {
    let Forgery { slot, flaw, .. } = forgery;
    let Made { row, mut key, signature } =
        sign(*slot, Digests::Searched, &mut |forger, stage| meddle(forger, stage, flaw, layer));
    let mut rows = vec![row; forgery.signers().len()];
    if let Flaw::Unsigned(Unsigned::Plain) = flaw {
        key = stranger(9);
        pass_as(&mut rows[0], &key);
    }
    let mut number = 0;
    let members = forgery.members(key, || {
        number += 1;
        stranger(number)
    });
    let keys = Vec::from_iter(members.iter().map(|&(_, key)| key));
    if let Flaw::TwoSeats { under_one_key: false } = flaw {
        pass_as(&mut rows[1], &keys[3]);
    }

    let mut statement = claim(&keys, *slot, forgery.signers());
    forgery.misstate(&mut statement);
    let mut opened = keys.clone();
    match flaw {
        Flaw::Outsider(Outsider::OwnTree | Outsider::OwnChildren) => opened[forgery.seat()] = key,
        Flaw::Outsider(Outsider::SeatsLeaf) => {
            misstate(&mut rows[0], MEMBER_SLOT, sponge::hash(&leaf_input(&keys[forgery.seat()])));
        }
        Flaw::Outsider(Outsider::PastTheEnd { opens_the_zero: true }) => {
            misstate(&mut rows[0], MEMBER_SLOT, [0; DIGEST]);
        }
        _ => {}
    }
    let is_true = forgery.holds(&statement, &members, &signature);
    let mut cells = Cells::seat(statement, rows, &roster::new(&opened));
    if let Flaw::Outsider(Outsider::OwnChildren) = flaw {
        let root = lanes(&cells.statement.root);
        misstate(cells.row(TableId::Roster, 1), 0, root);
    }
    Forged { statement: cells.statement.clone(), cells, is_true }
}

/// Puts the root of a key with the same parameter in place of the one that the row reached.
fn pass_as(row: &mut Row, key: &Key) {
    row.set_all(&columns(Layer::Top).root, &lanes::<WORD>(&key.root));
    row.hash(MEMBER_SLOT);
}

fn misstate(row: &mut Row, slot: usize, digest: [u64; DIGEST]) {
    row.set_all(&row.table.output::<DIGEST>(slot), &digest);
}

fn meddle(forger: &mut Forger, stage: Stage<'_>, flaw: &Flaw, target: Layer) {
    match (stage, flaw) {
        (Stage::Start, Flaw::Encoding(Encoding::OtherSlot)) => {
            forger.nudge(columns(target).key_number)
        }
        (Stage::Start, &Flaw::Path(flaw)) => in_path(forger, flaw),
        (Stage::Start, &Flaw::Leaf(flaw)) => in_sponge(forger, flaw, target),
        (Stage::Digest(layer, wish), Flaw::Encoding(flaw)) if layer == target => match *flaw {
            Encoding::Sum(sum) => wish.sum = sum as usize,
            Encoding::Abort => wish.spare = 1,
            _ => {}
        },
        (Stage::Chains(layer, digits, taken), _) if layer == target => {
            if let Flaw::Encoding(Encoding::Chosen) = flaw {
                digits.rotate_left(1);
                *taken = steps(digits);
            }
            // A step that has no slot is left out, and a slot that has no step takes one more.
            taken.resize(STEPS, (0, 2));
            if let Flaw::Chain(flaw) = flaw {
                in_chain(forger, flaw, layer, taken);
            }
        }
        (Stage::Leaf(layer, ends), _) if layer == target => match *flaw {
            Flaw::Chain(Chain::FreeEnd(chain)) => ends[chain][1] ^= 1,
            Flaw::Leaf(Leaf::Swapped { .. }) => ends.swap(0, CHAINS - 1),
            Flaw::Chain(Chain::Short) => {
                let steps = &columns(layer).steps;
                let first = steps.iter().position(|step| forger.word(step.position) == [0, 0]);
                let last = steps[first.unwrap() + 2];
                ends[forger.get(last.chain) as usize] = forger.word(last.value);
            }
            _ => {}
        },
        _ => {}
    }
}

/// In the first chain that has all three steps.
fn in_chain(forger: &mut Forger, flaw: &Chain, layer: Layer, steps: &mut [(usize, usize)]) {
    let first = steps.iter().position(|&(_, position)| position == 0).unwrap();
    let value = |step: usize| columns(layer).steps[first + step].value;
    match *flaw {
        Chain::SkippedFirst => forger.copy(value(0), value(1)),
        Chain::SkippedMiddle => forger.copy(value(1), value(2)),
        Chain::Repeated => steps[first + 1].1 = 0,
        Chain::Spliced => forger.nudge(value(2)[0]),
        Chain::Whole(how) | Chain::Earlier(how) => {
            let (lane, change) = match how {
                Twist::Chain => (CHAIN, 1),
                Twist::Position => (ADDRESS, address(Domain::ChainStarts, 1, Layer::Bottom, 0, 0)),
                Twist::Slot => (ADDRESS, 1),
                Twist::HighLimb => (ADDRESS, 1 << 31),
                Twist::Parameter => (0, 1),
            };
            let count = if matches!(flaw, Chain::Whole(_)) { 3 } else { 2 };
            for step in first..first + count {
                forger.twist(slot(layer, STEP_SLOTS + step), lane, change);
            }
        }
        Chain::Short | Chain::FreeEnd(_) => {}
    }
}

fn in_sponge(forger: &mut Forger, flaw: Leaf, layer: Layer) {
    match flaw {
        Leaf::Element(lane) => false_output(forger, slot(layer, LEVEL_SLOTS - 1), lane % WORD),
        Leaf::FreeBlock(block) => {
            forger.nudge(columns(layer).states[block.min(BLOCKS - 2)][LANES - 1])
        }
        Leaf::Capacity => forger.twist(slot(layer, BLOCK_SLOTS), LANES - 1, 1),
        Leaf::Swapped { .. } => {}
    }
}

/// Levels are counted through both layers.
fn in_path(forger: &mut Forger, flaw: Path) {
    let hash = |level: usize| slot(LAYERS[level / HEIGHT], LEVEL_SLOTS + level % HEIGHT);
    let children = |level: usize| columns(LAYERS[level / HEIGHT]).children[level % HEIGHT];
    let parent = |level| TableId::Signature.table().output::<WORD>(hash(level));
    match flaw {
        Path::Direction(level) => {
            // The node from below goes to the other side, and a constant takes its place.
            let (bit, [left, right]) = (COLUMNS.bits[level], children(level));
            let below = TableId::Signature.table().output::<WORD>(hash(level) - 1);
            for (side, cells) in (0..).zip([left, right]) {
                for (cell, node) in cells.into_iter().zip(below) {
                    forger.edit(
                        cell,
                        move |row, _| if row.get(bit) == side { 5 } else { row.get(node) },
                    );
                }
            }
        }
        Path::Level(level) => {
            forger.twist(
                hash(level),
                ADDRESS,
                address(Domain::ChainStarts, 0, Layer::Bottom, 1, 0),
            );
        }
        Path::Index(level) => forger.twist(hash(level), ADDRESS, 1),
        Path::FreeParent(level) => false_output(forger, hash(level), 0),
        Path::EndsAt(level) => forger.copy(parent(level - 1), columns(Layer::Top).root),
        Path::StartsAt(level) => {
            children(level).into_iter().for_each(|child| forger.nudge(child[0]))
        }
        // The bottom tree's root is what the top layer signs, so the gap ends below it.
        Path::Gap(level) => {
            let resumes = (level + 4).min(HEIGHT - 1);
            children(resumes).into_iter().for_each(|child| forger.copy(parent(level - 1), child));
        }
    }
}

fn false_output(forger: &mut Forger, slot: usize, lane: usize) {
    forger.lie(slot, move |inputs| {
        let mut outputs = permute(inputs);
        outputs[lane] ^= 1;
        outputs
    });
}
