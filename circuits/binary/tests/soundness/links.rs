//! Each field of a [`Link`] is all that stops some forgery.

use hq_binary_air::bus::Link;
use hq_binary_air::sponge::WORD;
use hq_binary_air::trace::Sheet;
use hq_binary_air::trace::signature::{Word, columns};
use hq_soundness::forgery::{Chain, SLOT};
use hq_suites::OneTimeHash;
use hq_suites::keccak::sponge::{bytes, hash};
use hq_suites::keccak::{CHAIN_END, Keccak, Layer, STEPS};

use crate::cells::{assert_refused_by_field, seated};
use crate::flaws::forge;
use crate::forger::{Digests, Forger, Made, PARAMETER, Stage, sign};

/// A layer whose digits add up to 105 has the 69th step done where they add up to 107.
#[derive(Default)]
struct Loan {
    chain: usize,
    value: Word,
}

impl Loan {
    /// `lender` is the layer whose address the step is hashed under.
    fn borrow(&mut self, stage: Stage<'_>, lender: Layer) {
        match stage {
            Stage::Digest(_, wish) => wish.sum -= 1,
            Stage::Chains(_, _, steps) => self.chain = steps.pop().unwrap().0,
            Stage::Leaf(_, ends) => {
                self.value = ends[self.chain];
                let (par, value) = (bytes(&PARAMETER), bytes(&self.value));
                let input =
                    Keccak::chain_input(&par, &lender.key_of(SLOT), self.chain, CHAIN_END, &value);
                ends[self.chain].copy_from_slice(&hash(&input)[..WORD]);
            }
            Stage::Start => {}
        }
    }

    fn lend(&self, forger: &mut Forger, stage: Stage<'_>) {
        match stage {
            Stage::Digest(_, wish) => wish.sum += 1,
            Stage::Chains(layer, _, steps) => {
                steps.insert(0, (self.chain, CHAIN_END - 1));
                let [lent, start] =
                    [columns(layer).steps[0].value, columns(layer).starts[self.chain].value];
                lent.into_iter()
                    .zip(self.value)
                    .for_each(|(cell, lane)| forger.edit(cell, move |_, _| lane));
                // The lender's own chain goes on from its own start.
                let own = (1..STEPS).find(|&step| steps[step].0 == self.chain);
                own.into_iter()
                    .for_each(|step| forger.copy(start, columns(layer).steps[step].value));
            }
            Stage::Leaf(layer, ends) => {
                let start = columns(layer).starts[self.chain];
                if forger.get(start.digit) == CHAIN_END as u64 {
                    ends[self.chain] = forger.word(start.value);
                }
            }
            Stage::Start => {}
        }
    }
}

#[test]
fn a_step_borrowed_from_the_other_layer() {
    let mut loan = Loan::default();
    let made = sign(SLOT, Digests::Searched, &mut |forger, stage| match stage.layer() {
        Some(Layer::Bottom) => loan.borrow(stage, Layer::Top),
        _ => loan.lend(forger, stage),
    });
    assert_refused_by_field(seated(vec![made]), |link: &mut Link<_>| link.layer = 0);
}

#[test]
fn a_step_borrowed_from_another_row() {
    let mut loan = Loan::default();
    let borrower = in_top(&mut |_, stage| loan.borrow(stage, Layer::Top));
    let lender = in_top(&mut |forger, stage| loan.lend(forger, stage));
    assert_refused_by_field(seated(vec![borrower, lender]), |link: &mut Link<_>| link.row = 0);
}

fn in_top(meddle: &mut dyn FnMut(&mut Forger, Stage<'_>)) -> Made {
    sign(SLOT, Digests::Searched, &mut |forger, stage| {
        if stage.layer() == Some(Layer::Top) {
            meddle(forger, stage);
        }
    })
}

#[test]
fn a_link_that_is_wrong_in_one_field() {
    let chain = in_top(&mut |forger, _| forger.edit(columns(Layer::Top).steps[0].chain, |_, _| 99));
    assert_refused_by_field(seated(vec![chain]), |link: &mut Link<_>| link.chain = 0);
    assert_refused_by_field(
        forge(&Chain::Repeated.into(), Layer::Top).cells,
        |link: &mut Link<_>| link.position = 0,
    );
    assert_refused_by_field(
        forge(&Chain::Spliced.into(), Layer::Top).cells,
        |link: &mut Link<_>| link.value[0] = 0,
    );
    assert_refused_by_field(
        forge(&Chain::FreeEnd(0).into(), Layer::Top).cells,
        |link: &mut Link<_>| link.value[1] = 0,
    );
}
