//! Forgeries that break one rule and nothing else, each proved and given to the real verifier.

use hq_air::winterfell::bus::Kind;
use hq_air::winterfell::row::{LEFT, RIGHT, SUFFIX, TWEAK};
use hq_air::winterfell::rules::Rule;
use hq_air::winterfell::{Base, Columns, Row};
use hq_scheme::goldilocks::bpqs::Step;
use hq_scheme::goldilocks::encoding::{TARGET_SUM, digits, has_target_sum};
use hq_scheme::goldilocks::{F, P};
use rayon::prelude::*;

use super::forger::{Flag, Forgery, ONE, ZERO, at, climb, count, one_time, retweak};

fn stopped_by(rule: Rule, forgeries: impl IntoIterator<Item = Forgery>) {
    let forgeries: Vec<_> = forgeries.into_iter().collect();
    forgeries.par_iter().enumerate().for_each(|(number, forgery)| {
        forgery.forge().assert_stopped_by(rule, &format!("{rule:?}, forgery {number}"));
    });
}

fn xmss() -> Forgery {
    Forgery::xmss()
}

fn last(side: u8, block: u32, position: u8) -> Step {
    Step::Last { at: at(side, block, position), wots: one_time() }
}

fn make_idle(row: &mut Row<Base>) {
    row.is.cells_mut().fill(ZERO);
    (row.is.idle, row.needs) = (ONE, [ZERO; 2]);
}

/// Makes the first row of `step` an idle one, which leaves the row after it with no right to be.
fn without(forgery: Forgery, step: Flag) -> Forgery {
    forgery.then(move |rows| {
        let row = rows.iter_mut().find(|row| step(&row.is) == ONE).unwrap();
        let had_chain = row.is.leaf_first == ONE;
        make_idle(row);
        rows.retain(|row| !(had_chain && row.is.in_chain() == ONE && count(row) == 0));
    })
}

/// Changes the row of one sponge block.
fn in_block(block: u64, edit: fn(&mut Row<Base>)) -> Forgery {
    xmss().on(
        |is| is.absorbs(),
        move |row| {
            if count(row) == block {
                edit(row)
            }
        },
    )
}

/// Flips a bit of the message hash that no digit takes.
fn flip_spare_bit(element: &mut Base) {
    *element = Base::new(element.as_int() ^ 8);
}

/// Gives block 2 the chains of block 3.
fn with_later_chains(forgery: Forgery) -> Forgery {
    let shift = Base::new(2 << 16);
    let first = |row: &Row<Base>| Base::from(count(row) == 2 && row.steps == ZERO);
    forgery.on(|is| is.in_chain(), move |row| row.hash.input[TWEAK] += first(row) * shift)
}

#[test]
fn the_forger_is_accepted_when_he_changes_nothing() {
    for forgery in [xmss(), Forgery::combined(), Forgery::foreign(), Forgery::bpqs([last(0, 0, 0)])]
    {
        let forged = forgery.forge();
        assert_eq!(forged.rows.broken(), []);
        assert!(forged.verdict(forged.columns()).unwrap() >= 120.0);
    }
}

#[test]
fn a_chosen_output_a_blended_step_or_a_bit_of_two() {
    let output = |rows: &mut Vec<Row<Base>>| {
        rows.iter_mut().find(|row| row.is.seat == ONE).unwrap().hash.closing[3][0] += ONE;
    };
    stopped_by(Rule::Permutation, [xmss().then(output)]);
    let extra = |idle: Base, sign: Base| {
        xmss().then(move |rows| {
            let (mut blend, mut after) = (rows[0], rows[1]);
            (blend.is.idle, blend.is.sign) = (idle, sign);
            make_idle(&mut after);
            rows.extend([blend, after]);
        })
    };
    stopped_by(Rule::OneStep, [extra(ZERO, ZERO), extra(ONE + ONE, -ONE)]);
    let two = |row: &mut Row<Base>| {
        (row.bits[0], row.bits[1]) = (row.bits[0] + ONE + ONE, row.bits[1] - ONE)
    };
    stopped_by(Rule::Bits, [in_block(0, two)]);
}

#[test]
fn another_input_to_a_hash() {
    let padded: [(Flag, usize); 6] = [
        (|is| is.chain_end, 8),
        (|is| is.seat, 9),
        (|is| is.roster, 11),
        (|is| is.tree_top, 12),
        (|is| is.leaf_last, 12),
        (|is| is.sign, 14),
    ];
    let edges =
        padded.into_iter().flat_map(|(step, first)| [first, 15].map(|at| xmss().input(step, at)));
    stopped_by(Rule::Padding, edges.chain([Forgery::combined().input(|is| is.certify, 8)]));
    let keyed: [Flag; 3] = [|is| is.sign, |is| is.chain_end, |is| is.tree_top];
    stopped_by(Rule::Parameter, (0..3).map(|at| xmss().input(keyed[at], at)));
    let of_bpqs: [Flag; 5] =
        [|is| is.sign, |is| is.certify, |is| is.join, |is| is.climb, |is| is.pair];
    stopped_by(Rule::Tweak, of_bpqs.map(|step| Forgery::combined().input(step, TWEAK)));
    let of_xmss: [Flag; 3] = [|is| is.sign, |is| is.tree, |is| is.foreign];
    stopped_by(Rule::Tweak, of_xmss.map(|step| Forgery::foreign().input(step, TWEAK)));
    let signs = [4, 8, SUFFIX].map(|at| Forgery::bpqs([last(0, 0, 0)]).input(|is| is.sign, at));
    stopped_by(Rule::Message, signs);
    stopped_by(Rule::Sponge, [0, 7, 8, 11].map(|at| xmss().input(|is| is.leaf_first, at)));
    stopped_by(Rule::Sponge, [0, 7].map(|at| xmss().input(|is| is.leaf_last, at)));
    stopped_by(Rule::Foreign, [8, 11].map(|at| Forgery::foreign().input(|is| is.foreign, at)));
    stopped_by(Rule::Seat, [0, 1, 6].map(|at| xmss().input(|is| is.seat, at)));
    stopped_by(Rule::Roster, [0, 1, 2].map(|at| xmss().input(|is| is.roster, at)));
}

#[test]
fn a_key_in_the_other_role() {
    let role = |xmss, fallback| {
        move |row: &mut Row<Base>| {
            (row.xmss, row.fallback) = (xmss, fallback);
            retweak(row);
        }
    };
    let signs = Forgery::bpqs([last(0, 0, 0)]).on(|is| is.sign, role(ZERO, ONE));
    stopped_by(Rule::Role, [signs, Forgery::combined().on(|is| is.certify, role(ZERO, ZERO))]);
    let tree_over_bpqs = xmss().on(|is| is.sign, role(ZERO, ZERO));
    stopped_by(
        Rule::Order,
        [tree_over_bpqs, Forgery::combined().on(|is| is.sign, role(ONE, ZERO))],
    );
}

#[test]
fn a_spliced_or_short_chain() {
    // Adds 1 in a chain's first row, and takes it away in the second.
    let detour = |row: &Row<Base>| match row.steps.as_int() {
        0 => row.is.chain,
        1 => -ONE,
        _ => ZERO,
    };
    let chains: Flag = |is| is.in_chain();
    let other_key = move |row: &mut Row<Base>| {
        row.par[0] += detour(row);
        row.hash.input[0] = row.par[0];
    };
    stopped_by(
        Rule::ChainLink,
        [
            xmss().input(|is| is.chain_end, LEFT.start),
            xmss().on(chains, move |row| row.hash.input[TWEAK] += detour(row)),
            xmss().on(chains, other_key),
        ],
    );
    let short = xmss().then(|rows| rows.retain(|row| row.is.chain == ZERO));
    stopped_by(Rule::ChainLength, [short]);
    let unasked = xmss().then(|rows| {
        rows.retain(|row| row.is.in_chain() == ZERO);
        rows.iter_mut().for_each(|row| row.needs = [ZERO; 2]);
    });
    let later = with_later_chains(in_block(2, |row| row.end_tweak += Base::new(2 << 16)));
    stopped_by(Rule::Ends, [unasked, later]);
}

#[test]
fn digits_that_are_not_the_hashs_or_no_codeword() {
    let rest_and_byte = |row: &mut Row<Base>| {
        flip_spare_bit(&mut row.rest[0]);
        row.bits[3] = ONE - row.bits[3];
    };
    stopped_by(
        Rule::Digits,
        [
            in_block(0, rest_and_byte),
            in_block(8, rest_and_byte),
            in_block(3, |row| row.bits[3] = ONE - row.bits[3]),
            in_block(3, |row| flip_spare_bit(&mut row.rest[1])),
            in_block(3, |row| flip_spare_bit(&mut row.rest[2])),
        ],
    );
    stopped_by(
        Rule::Canonical,
        [xmss().settling_for(|h| has_target_sum(h) && digits(h).is_none())],
    );
    let one_more = |hash: &[F; 3]| {
        digits(hash).is_some_and(|all| all.map(usize::from).iter().sum::<usize>() == TARGET_SUM + 1)
    };
    let lower = |row: &mut Row<Base>| row.sum -= ONE;
    let sums = [xmss(), in_block(0, lower), in_block(9, lower)];
    stopped_by(Rule::TargetSum, sums.map(|forgery| forgery.settling_for(one_more)));
}

#[test]
fn a_wrong_count_or_turn() {
    let block = with_later_chains(in_block(2, |row| {
        row.count[0] = ONE;
        row.end_tweak = row.expected_end_tweak();
    }));
    let at_level = |level, edit: fn(&mut Row<Base>)| {
        xmss().on(
            |is| is.in_tree(),
            move |row| {
                if count(row) == level {
                    edit(row);
                }
                retweak(row);
            },
        )
    };
    stopped_by(Rule::Count, [block, at_level(4, |row| row.count[0] = ONE)]);
    fn turn(row: &mut Row<Base>) {
        row.bits[0] = ONE - row.bits[0];
        row.hash.input[LEFT.start..RIGHT.end].rotate_left(4);
    }
    // The halvings of the slot plus p are all exact, and end above zero.
    let wrapped = at_level(0, |row| {
        turn(row);
        row.index = Base::new(row.slot.as_int() / 2 + P / 2 + 1);
    });
    stopped_by(Rule::Direction, [at_level(0, turn), at_level(17, turn), wrapped]);
}

#[test]
fn a_run_that_starts_halfway() {
    stopped_by(
        Rule::Order,
        [
            without(xmss(), |is| is.sign),
            without(xmss(), |is| is.leaf_first),
            without(Forgery::foreign(), |is| is.tree_top),
            without(Forgery::foreign(), |is| is.foreign),
            without(Forgery::foreign(), |is| is.climb),
            without(Forgery::combined(), |is| is.climb),
        ],
    );
    let forged = xmss().then(|rows| rows.retain(|row| row.is.seat == ONE)).forge();
    let mut columns = forged.columns();
    columns.iter_mut().for_each(|column| column.rotate_left(1));
    forged.assert_refused(columns, "a seat in the first row");
}

#[test]
fn a_change_along_a_run() {
    let other_key = |row: &mut Row<Base>| {
        row.par[0] += ONE;
        retweak(row);
    };
    let join = Step::Join { at: at(0, 0, 1), wots: one_time(), next: Default::default() };
    let moved = |row: &mut Row<Base>| {
        row.at.position = ZERO;
        retweak(row);
    };
    stopped_by(
        Rule::Carry,
        [
            xmss().on(|is| is.tree_top, |row| row.message[0] += ONE),
            xmss().on(|is| is.seat, |row| row.slot += ONE),
            xmss().on(|is| is.tree_top, other_key),
            xmss().on(|is| is.leaf_last, |row| row.fallback = ONE),
            Forgery::bpqs([join]).on(|is| is.join, moved),
        ],
    );
    let left: [Flag; 3] = [|is| is.join, |is| is.certify, |is| is.pair];
    stopped_by(Rule::Child, left.map(|step| Forgery::combined().input(step, LEFT.start)));
    stopped_by(
        Rule::Child,
        [
            Forgery::foreign().input(|is| is.foreign, LEFT.end - 1),
            Forgery::foreign().input(|is| is.climb, RIGHT.start),
            xmss().input(|is| is.tree, LEFT.start),
            xmss().input(|is| is.tree, RIGHT.start),
            xmss().input(|is| is.seat, 2),
        ],
    );
}

#[test]
fn a_bpqs_node_at_another_address() {
    let certify = || Step::Certify { at: at(0, 0, 0), wots: one_time() };
    let pair = || Step::Pair { side: 1, other: Default::default() };
    let wrong = |(side, block, position): (u8, u32, u8)| {
        [
            vec![last(side, block, position)],
            vec![last(side, block, position + 1), climb(at(0, 0, 0))],
            vec![last(side, block + 1, position), certify()],
            vec![last(side + 1, block, position), pair()],
        ]
    };
    let steps = [(1, 0, 0), (0, 1, 0), (0, 0, 1)].into_iter().flat_map(wrong);
    let unchecked = Forgery::foreign().on(|is| is.climb, |row| row.bits[7] = ONE);
    stopped_by(Rule::Address, steps.map(Forgery::bpqs).chain([unchecked]));
}

#[test]
fn a_fact_that_no_row_provides() {
    let no_chains = xmss().then(|rows| rows.retain(|row| row.is.in_chain() == ZERO)).forge();
    let [mut other_root, mut other_slot, mut other_member] = [(); 3].map(|()| xmss().forge());
    other_root.statement.root[0] ^= 1;
    other_slot.statement.claims[0].slot ^= 1;
    other_member.statement.claims[0].signers = vec![0, 1];
    let kinds = [Kind::Chain, Kind::Node, Kind::Vote, Kind::Vote];
    for (forged, kind) in [no_chains, other_root, other_slot, other_member].iter().zip(kinds) {
        assert_eq!(forged.rows.broken(), []);
        assert_eq!(forged.rows.unbalanced(&forged.public()), [kind]);
        forged.assert_refused(forged.columns(), &format!("{kind:?}"));
    }
}
