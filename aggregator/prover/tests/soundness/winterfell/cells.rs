//! Every cell that a step uses is bound, and every constraint binds something.

use std::collections::BTreeSet;

use hq_air::winterfell::{Base, Columns, Row, WIDTH, bus, rules};

use super::forger::{Forgery, ONE, ZERO};

/// The row with 1 in each cell that its step gives a meaning to.
fn used(row: &Row<Base>) -> Row<Base> {
    let (is, mut used) = (&row.is, Row::<Base>::zeroed());
    let in_run = is.encodes() + is.absorbs() + is.joins_two() + is.seat;
    used.is.cells_mut().fill(ONE);
    used.hash.cells_mut().fill(ONE);
    (used.needs, used.steps) = ([ONE; 2], ONE);
    (used.message, used.slot, used.par) = ([in_run; 5], in_run, [ONE - is.roster; 3]);
    let one_time = is.encodes() + is.absorbs();
    used.at.cells_mut().fill(one_time + is.join + is.foreign + is.climb);
    (used.xmss, used.fallback) = (one_time, one_time);
    used.count.fill(is.absorbs() + is.in_tree());
    used.bits.fill(is.absorbs() + is.climb);
    used.bits[0] += is.in_tree() + is.pair;
    (used.rest, used.sum, used.end_tweak) = ([is.absorbs(); 3], is.absorbs(), is.absorbs());
    (used.depth, used.index) = (is.seat + is.roster, is.seat + is.roster + is.in_tree());
    used.shares.fill(is.roster);
    used
}

fn sent(row: &Row<Base>) -> Vec<(Base, Vec<Base>)> {
    let mut all = Vec::new();
    bus::facts(row, |count, fact| all.extend((count != ZERO).then(|| (count, fact.1.concat()))));
    all
}

/// Adds the numbers of the constraints that fail between two rows, and returns how many there are.
fn failures(row: &Row<Base>, next: &Row<Base>, failed: &mut BTreeSet<usize>) -> usize {
    let mut number = 0;
    rules::eval(row, next, &mut |_, value| {
        failed.extend((value != ZERO).then_some(number));
        number += 1;
    });
    number
}

#[test]
fn a_changed_cell_breaks_a_constraint_or_changes_a_fact() {
    let (mut ever, mut constraints) = (BTreeSet::new(), 0);
    for forgery in [Forgery::xmss(), Forgery::combined(), Forgery::foreign()] {
        let forged = forgery.forge();
        let columns = forged.columns();
        let row = |at: usize| *Row::view(&columns.iter().map(|all| all[at]).collect::<Vec<_>>());
        for at in 1..=forged.rows.0.iter().map(Vec::len).sum() {
            let [before, honest, after] = [at - 1, at, at + 1].map(row);
            let columns = (0..WIDTH).filter(|&column| used(&honest).cells()[column] == ONE);
            // 1 can leave a flag a bit, and 2 cannot.
            let change = Base::new(1 + at as u64 % 2);
            for column in columns {
                let (mut changed, mut failed) = (honest, BTreeSet::new());
                changed.cells_mut()[column] += change;
                failures(&before, &changed, &mut failed);
                constraints = failures(&changed, &after, &mut failed);
                let noticed = !failed.is_empty() || sent(&changed) != sent(&honest);
                assert!(noticed, "column {column} of {:?}", honest.is);
                ever.append(&mut failed);
            }
        }
    }
    assert_eq!(Vec::from_iter((0..constraints).filter(|number| !ever.contains(number))), [0; 0]);
}
