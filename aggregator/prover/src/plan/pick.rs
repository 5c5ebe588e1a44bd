//! Which of some overlapping proofs to merge.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use hq_circuits::{Claim, Committee, Message};

use super::claims::subject;

/// One member's part in the claim on a slot and message.
type Support = ((u32, Message), u32);

/// For each claim and signer, how many of the picked proofs have it.
#[derive(Default)]
struct Cover(HashMap<(u32, Message), HashMap<u32, usize>>);

/// Picks from `offers` by the weight that each adds to the `wanted` claims, the most first, until
/// none adds any. Then gives back each that is `needless`, judged by the signers that only it has.
pub fn pick(
    committee: &Committee,
    offers: &[&[Claim]],
    wanted: impl Fn(&Claim) -> bool,
    needless: impl Fn(&[Support]) -> bool,
) -> Vec<usize> {
    let of_use = |offer: usize| offers[offer].iter().filter(|claim| wanted(claim));
    let rank = |cover: &Cover, offer: usize| {
        let new = cover.signers_with(0, of_use(offer)).map(|(_, member)| member);
        // On a tie the fewer claims win: that proof may be the answer as it is.
        (committee.weight_of(new), Reverse(offers[offer].len()), Reverse(offer))
    };
    let (mut cover, mut picked) = (Cover::default(), Vec::new());
    let mut ranks: BinaryHeap<_> = (0..offers.len()).map(|offer| rank(&cover, offer)).collect();
    // A gain only falls, so the best of the stale ranks wins if it still holds.
    while let Some(stale @ (1.., _, Reverse(offer))) = ranks.pop() {
        let fresh = rank(&cover, offer);
        if fresh == stale {
            cover.count(of_use(offer), |proofs| *proofs += 1);
            picked.push(offer);
        } else {
            ranks.push(fresh);
        }
    }
    for at in (0..picked.len()).rev() {
        if needless(&cover.signers_with(1, of_use(picked[at])).collect::<Vec<_>>()) {
            cover.count(of_use(picked.remove(at)), |proofs| *proofs -= 1);
        }
    }
    picked
}

impl Cover {
    fn signers_with<'c>(
        &self,
        proofs: usize,
        claims: impl Iterator<Item = &'c Claim>,
    ) -> impl Iterator<Item = Support> {
        claims.flat_map(move |claim| {
            let counts = self.0.get(&subject(claim));
            let count = move |member| counts.and_then(|all| all.get(member)).map_or(0, |n| *n);
            let signers = claim.signers().iter().filter(move |&member| count(member) == proofs);
            signers.map(|&member| (subject(claim), member))
        })
    }

    fn count<'c>(&mut self, claims: impl Iterator<Item = &'c Claim>, change: impl Fn(&mut usize)) {
        for claim in claims {
            let counts = self.0.entry(subject(claim)).or_default();
            claim.signers().iter().for_each(|&member| change(counts.entry(member).or_default()));
        }
    }
}
