//! Forgeries in which a query opens what its commitment does not hold, or folds it wrongly.
//!
//! Query 0 has leaf rows 0 and 1.

use hq_columns::Columns;
use hq_plonky3_air::Table;
use hq_plonky3_air::merge::branch::Fork;
use hq_plonky3_air::merge::bus::Leaf;
use hq_plonky3_air::merge::{LIMBS, leaf, query};
use hq_suites::koala::{DIGEST_LEN, F, WIDE};
use p3_field::PrimeCharacteristicRing;

use super::scene::{HONEST, one_run, with_row};
use crate::cells::Cells;

type Query = query::Row<F>;

/// Gives query 0 the leaf rows of query 1.
pub fn fold_the_next_leaf(cells: &mut Cells) {
    let rows = cells.rows_mut(Table::Leaf);
    (rows[0], rows[1]) = (rows[2].clone(), rows[3].clone());
}

fn leaf_row(cells: &mut Cells, at: usize) -> &mut leaf::Row<F> {
    cells.row(Table::Leaf, at)
}

/// Carries the sum through the first `links` leaf rows, and into query 0.
fn refolded(mut cells: Cells, links: usize) -> Cells {
    for at in 0..links {
        let (_, (_, fields), _) = cells.messages(Table::Leaf, at).pop().unwrap();
        let sum = Leaf::view(&fields).sum;
        if at + 1 < links {
            leaf_row(&mut cells, at + 1).sum_before = sum;
        } else {
            cells.row::<Query>(Table::Query, 0).sum = sum;
        }
    }
    cells.lying(Table::Query, 0, 0)
}

fn leaves() -> Vec<Cells> {
    let with_first = |change: &dyn Fn(&mut leaf::Row<F>)| {
        let mut cells = HONEST.clone();
        change(leaf_row(&mut cells, 0));
        refolded(cells, 2)
    };
    let without_first = |change: &dyn Fn(&mut leaf::Row<F>)| {
        let mut cells = HONEST.clone();
        cells.rows_mut(Table::Leaf).remove(0);
        change(leaf_row(&mut cells, 0));
        refolded(cells, 1)
    };
    let mut all = vec![
        with_first(&|row| row.input[9] += F::ONE),
        without_first(&|row| row.sum_before[0] += F::ONE),
        without_first(&|row| (row.starts, row.continues) = (F::ONE, F::ZERO)),
    ];
    all.extend((0..WIDE).map(|i| with_first(&|row| row.weights[i][0] += F::ONE)));

    // A row with `continues` at −1 provides any sum so far.
    let mut cells = HONEST.clone();
    let first = leaf_row(&mut cells, 0);
    (first.starts, first.continues) = (F::ZERO, F::ONE);
    let twin = cells.push(Table::Leaf, Some(0));
    let twin = leaf_row(&mut cells, twin);
    (twin.starts, twin.continues) = (F::ONE, F::NEG_ONE);
    all.push(refolded(cells, 2));

    all
}

fn queries() -> Vec<Cells> {
    let mut other_index = HONEST.clone();
    let next = *other_index.row::<Query>(Table::Query, 1);
    let row = other_index.row::<Query>(Table::Query, 0);
    *row = Query { line: row.line, operands: row.operands, ..next };
    fold_the_next_leaf(&mut other_index);

    let mut unfolded = HONEST.clone();
    unfolded.rows_mut(Table::Leaf).drain(..2);
    unfolded.row::<Query>(Table::Query, 0).sum[0] += F::ONE;
    vec![
        other_index.lying(Table::Query, 0, 0),
        unfolded.lying(Table::Query, 0, 0),
        with_row(Table::Query, 0, |row: &mut Query| row.point += F::ONE),
    ]
}

/// The run's root differs from the tree's in one half, and the queries open the tree all the same.
fn another_root(element: usize) -> Cells {
    let mut cells = one_run(|child| child.witness.inputs[DIGEST_LEN + element] += F::ONE);
    assert_ne!(cells.objections(), [].into());
    for at in 0..cells.rows(Table::Query).len() {
        cells.row::<Query>(Table::Query, at).root[element] -= F::ONE;
    }
    for at in 0..cells.rows(Table::Branch).len() {
        cells.row::<Fork<F>>(Table::Branch, at).root[element] -= F::ONE;
    }
    cells.settled()
}

/// One more branch row, with other children, and `twin` beside it.
fn other_children(active: F, twin: Option<F>, side: usize) -> Cells {
    let mut cells = HONEST.clone();
    let at = cells.push(Table::Branch, Some(0));
    let fork = cells.row::<Fork<F>>(Table::Branch, at);
    (fork.active, fork.children) = (active, fork.children.map(|element| element + F::ONE));
    if let Some(active) = twin {
        let twin = cells.push(Table::Branch, Some(at));
        cells.row::<Fork<F>>(Table::Branch, twin).active = active;
    }
    cells.lying(Table::Branch, at, side)
}

pub fn forgeries() -> Vec<Cells> {
    let branches = vec![
        other_children(F::ONE, None, 0),
        other_children(F::ONE, Some(F::NEG_ONE), 0),
        other_children(F::ZERO, None, 0),
        other_children(F::ZERO, None, 1),
    ];
    [leaves(), queries(), [0, LIMBS].map(another_root).into(), branches].concat()
}
