//! Changing any one cell of an honest trace meets an objection, but for the cells that its proof
//! system lists as free. And every constraint objects to some change.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::adapter::{Adapter, Probe};

/// Returns the constraints that objected. The other rows balance this one's messages, so any
/// change to them unbalances a bus.
fn check<A: Adapter>(cells: &A, probe: &Probe<A>) -> BTreeSet<A::Constraint> {
    let Probe { place, row, free, .. } = probe;
    let ((broken, honest), mut changed) = (cells.judge(*place, row), row.clone());
    assert_eq!(broken, [], "{place:?}");
    let mut objected = BTreeSet::new();
    let mut is_free = |&column: &usize| {
        let unnoticed = A::changes().into_iter().any(|by| {
            changed[column] = row[column] + by;
            let (broken, sent) = cells.judge(*place, &changed);
            let unnoticed = broken.is_empty() && sent == honest;
            objected.extend(broken);
            unnoticed
        });
        changed[column] = row[column];
        unnoticed
    };
    let found = Vec::from_iter((0..row.len()).filter(&mut is_free));
    let listed = Vec::from_iter((0..row.len()).filter(|&column| free[column]));
    assert_eq!(found, listed, "the free columns of {place:?}");
    objected
}

/// Takes every `stride`th routine row, and all the others.
pub fn assert_bound<A: Adapter>(
    cells: &A,
    probes: Vec<Probe<A>>,
    mut constraints: Vec<A::Constraint>,
    stride: usize,
) {
    assert_eq!(cells.complaints(), [""; 0]);
    let objected: BTreeSet<_> = (probes.into_par_iter().enumerate())
        .filter(|(at, probe)| !probe.is_routine || at % stride == 0)
        .flat_map_iter(|(_, probe)| check(cells, &probe))
        .collect();
    constraints.retain(|constraint| !objected.contains(constraint));
    assert_eq!(constraints, [], "these constraints bind no cell");
}

fn change_each_cell<A: Adapter>(stride: usize) {
    for suite in A::suites() {
        let cells = A::honest(&A::every_rule(suite));
        assert_bound(&cells, cells.probes(), A::constraints(), stride);
    }
}

pub fn only_the_listed_cells_are_free<A: Adapter>() {
    change_each_cell::<A>(13);
}

pub fn only_the_listed_cells_are_free_in_every_row<A: Adapter>() {
    change_each_cell::<A>(1);
}
