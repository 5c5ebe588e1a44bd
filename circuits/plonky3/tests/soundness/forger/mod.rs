//! Turns a [`Forgery`] into cells in which everything but its flaw is consistent.

mod bpqs;
mod committee;
mod one_time;
mod path;

use hq_columns::Columns;
use hq_plonky3_air::rounds::{Rounds, SuiteRounds};
use hq_plonky3_air::trace::Rows;
use hq_plonky3_air::{Table, chain, hash};
use hq_soundness::adapter::Forged;
use hq_soundness::forgery::{Flaw, Forgery, Leaf};
use hq_suites::koala::{DIGEST_LEN, F, Hasher, WIDE, wots::CAPACITY};
use hq_suites::{KoalaSuite, Message};
use p3_field::PrimeCharacteristicRing;

use crate::cells::Cells;

struct Forger<'a> {
    forgery: &'a Forgery,
    suite: KoalaSuite,
    hasher: &'static Hasher,
    message: Message,
    rows: Rows,
    /// The input of a permutation that is computed wrongly, and its checkpoints.
    bent: Option<(Vec<F>, Vec<F>)>,
    drawn: u32,
}

pub fn forge(suite: KoalaSuite, forgery: &Forgery) -> Forged<Cells> {
    let (hasher, message) = (suite.hasher(), Message::from([0xa7; 32]));
    let mut forger =
        Forger { forgery, suite, hasher, message, rows: Rows::default(), bent: None, drawn: 1 };
    let (key, signature) = if forgery.links.is_empty() {
        let (key, signature) = forger.xmss();
        (key, signature.encode())
    } else {
        forger.bpqs()
    };
    let (statement, committee) = forger.seat(key);
    let is_true = forgery.holds(&statement, &committee.members, &signature);

    forger.rows.settle(suite);
    let mut cells = Cells::new(suite, &forger.rows, committee.digest);
    forger.write_bent_rounds(&mut cells);
    cells.balance();
    Forged { statement, cells, is_true }
}

/// The output and the checkpoints of a permutation whose S-box input `at` is off by one.
pub fn bent<const W: usize>(rounds: &Rounds<W>, input: [F; W], at: usize) -> ([F; W], Vec<F>) {
    let (mut state, mut checkpoints) = (input, Vec::new());
    rounds.run(&mut state, |cell| {
        *cell += F::from_bool(checkpoints.len() == at);
        checkpoints.push(*cell);
    });
    (state, checkpoints)
}

impl Forger<'_> {
    /// Elements that have not been seen before.
    fn fresh<const N: usize>(&mut self) -> [F; N] {
        std::array::from_fn(|_| {
            self.drawn += 1;
            F::from_u32(self.drawn).exp_const_u64::<11>()
        })
    }

    fn bend<const W: usize>(&mut self, rounds: &Rounds<W>, input: [F; W], at: usize) -> [F; W] {
        let (state, checkpoints) = bent(rounds, input, at);
        self.bent = Some((input.to_vec(), checkpoints));
        state
    }

    fn write_bent_rounds(&self, cells: &mut Cells) {
        if let Flaw::Leaf(Leaf::Element(i)) = self.forgery.flaw {
            let rows = cells.rows_mut(Table::Hash).iter_mut().map(|row| hash::Row::view_mut(row));
            rows.for_each(|row| row.to_tail[i] += row.call.tail);
        }
        let Some((input, checkpoints)) = &self.bent else { return };
        let table = if input.len() == WIDE { Table::Hash } else { Table::Chain };
        let row = cells.rows_mut(table).iter_mut().find(|row| row.starts_with(input)).unwrap();
        if table == Table::Chain {
            chain::Row::view_mut(row).checkpoints.copy_from_slice(checkpoints);
        } else {
            let (row, mut state) = (hash::Row::view_mut(row), [F::ZERO; WIDE]);
            row.checkpoints.copy_from_slice(checkpoints);
            let mut written = checkpoints.iter();
            SuiteRounds::of(self.suite).wide.run(&mut state, |x| *x = *written.next().unwrap());
            row.to_tail =
                std::array::from_fn::<_, DIGEST_LEN, _>(|i| state[CAPACITY + i] - state[i]);
        }
    }
}
