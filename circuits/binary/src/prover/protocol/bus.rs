//! The prover of [`crate::protocol::bus`].

use std::array::from_fn;

use hq_binary_air::bus::Side;
use hq_binary_air::layout::Layout;
use hq_binary_air::trace::Trace;
use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use super::sumcheck::{self, of_product};
use crate::field::Ext;
use crate::protocol::bus::{self, CHALLENGES, fingerprint};
use crate::protocol::weights::Weights;
use crate::prover::writer::Writer;

/// The nodes that are worth a thread.
const TASK: usize = 1024;

/// Two neighbouring nodes of one level: the left of both trees, and then the right of both.
type Children = [Ext; 4];

pub fn prove(writer: &mut Writer, layout: &Layout, trace: &Trace) -> Weights<Ext> {
    let challenges = writer.draw_many(CHALLENGES);
    let mut levels = vec![leaves(trace, &challenges)];
    for below in 0..bus::depth(layout) - 1 {
        let pairs = levels[below].par_chunks(2).with_min_len(TASK);
        let level =
            pairs.map(|pair| from_fn(|at| pair.get(at / 2).map_or(Ext::ONE, parent(at % 2))));
        levels.push(level.collect());
    }
    let top = levels.last().expect("a tree has leaves")[0];
    writer.write_many(&[0, 1].map(|side| parent(side)(&top)));

    let mut point = Vec::new();
    while let Some(level) = levels.pop() {
        let mix = writer.draw();
        let values =
            sumcheck::weighted(writer, &mut point, (&level, [Ext::ONE; 4]), |low, high| {
                let side = |at: usize| of_product([low[at], high[at]], [low[at + 2], high[at + 2]]);
                let (provided, required) = (side(0), side(1));
                from_fn(|at| provided[at] + mix * required[at])
            });
        writer.write_many(&values);
        point.insert(0, writer.draw());
    }
    bus::weights(layout, &challenges, point, writer.draw())
}

fn parent(side: usize) -> impl Fn(&Children) -> Ext {
    move |children| children[side] * children[side + 2]
}

fn leaves(trace: &Trace, challenges: &[Ext]) -> Vec<Children> {
    let sides = Side::ALL.map(|side| {
        trace.stacked(
            |table| table.messages(side).len(),
            |table, at, row| {
                let forms = table.messages(side)[at].forms.iter();
                fingerprint(challenges, forms.map(|form| form.of(row)))
            },
        )
    });
    let leaf = |side: usize, at: usize| sides[side].get(at).copied().unwrap_or(Ext::ONE);
    let pairs = (0..sides[0].len().max(sides[1].len()).div_ceil(2)).into_par_iter();
    pairs.with_min_len(TASK).map(|pair| from_fn(|at| leaf(at % 2, 2 * pair + at / 2))).collect()
}
