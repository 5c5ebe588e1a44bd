//! The free cells of a row: those that its step gives no meaning to.

use hq_soundness::adapter::Probe;
use hq_winterfell_air::{Base, Columns, Row};

use super::{Cells, ONE, ZERO};

pub fn probe((place, row): (usize, &Row<Base>)) -> Probe<Cells> {
    let (is, mut used) = (&row.is, Row::<Base>::zeroed());
    let in_run = is.encodes() + is.absorbs() + is.joins_two() + is.seat;
    used.is.cells_mut().fill(ONE);
    used.hash.cells_mut().fill(ONE);
    (used.needs, used.steps) = ([ONE; 2], ONE);
    (used.message, used.slot, used.par) = ([in_run; 5], in_run, [in_run + is.in_chain(); 3]);
    let one_time = is.encodes() + is.absorbs();
    used.at.cells_mut().fill(one_time + is.join + is.foreign + is.climb);
    (used.xmss, used.fallback) = (one_time, one_time);
    used.count.fill(is.absorbs() + is.in_tree());
    used.bits.fill(is.absorbs() + is.climb);
    used.bits[0] += is.in_tree() + is.pair;
    (used.rest, used.sum, used.end_tweak) = ([is.absorbs(); 3], is.absorbs(), is.absorbs());
    (used.depth, used.index) = (is.seat + is.roster, is.seat + is.roster + is.in_tree());
    used.shares.fill(is.roster);
    let free = used.cells().iter().map(|&cell| cell == ZERO).collect();
    Probe { place, row: row.cells().to_vec(), free, is_routine: is.in_chain() == ONE }
}
