//! A committee of sample keys, and how each member behaves in a slot.

use hq_circuits::{Committee, Kind, Member, Message, SignatureLine};
use hq_keys::SAMPLE_SLOTS;
use hq_keys::testing::SampleKey;
use rayon::prelude::*;

use super::Behaviour;

/// Sample keys sign at 16 slots, so each run of 16 has a committee of its own. The first is the one
/// that `hq-signer sample` writes.
pub struct Voters {
    pub first_slot: u32,
    pub committee: Committee,
    keys: Vec<SampleKey>,
}

/// What the committee sends in one slot.
pub struct Votes {
    pub slot: u32,
    /// The message whose proof is waited for.
    pub message: Message,
    pub on_time: Vec<SignatureLine>,
    pub late: Vec<SignatureLine>,
}

impl Voters {
    /// Those who sign at `slot`, with the size, suite, names and weights of `like`.
    pub fn at(slot: u32, like: &Committee, seed: u64) -> Self {
        let seats = like.members().par_iter().enumerate().map(|(at, member)| {
            let key = SampleKey::new(like.suite(), seed, at, slot);
            let mut member = member.clone();
            (member.public_key, member.kind) = (key.public_key(), Kind::Xmss);
            (member, key)
        });
        let (members, keys): (Vec<Member>, _) = seats.unzip();
        let committee = Committee::new(like.suite(), members).expect("sampled keys are distinct");
        Self { first_slot: slot - slot % SAMPLE_SLOTS, committee, keys }
    }

    pub fn sign_at(&self, slot: u32) -> bool {
        slot - slot % SAMPLE_SLOTS == self.first_slot
    }

    pub fn vote(&self, slot: u32, behaviour: &Behaviour, dice: &mut fastrand::Rng) -> Votes {
        let (mut on_time, mut late) = (Vec::new(), Vec::new());
        for member in 0..self.keys.len() {
            if dice.f64() < behaviour.absent {
                continue;
            }
            let when = if dice.f64() < behaviour.late { &mut late } else { &mut on_time };
            let side = member % usize::from(behaviour.messages.get());
            when.push((member, side));
            if dice.f64() < behaviour.double {
                when.push((member, side + 1));
            }
        }
        let sign = |plan: Vec<(usize, usize)>| {
            let lines = plan.into_par_iter().map(|(member, side)| {
                let message = message(slot, side);
                SignatureLine::by_member(
                    member as u32,
                    slot,
                    message,
                    self.keys[member].sign(slot, &message),
                )
            });
            lines.collect()
        };
        let mut support = vec![0; usize::from(behaviour.messages.get()) + 1];
        on_time
            .iter()
            .for_each(|&(member, side)| support[side] += self.committee.weight_of([member as u32]));
        let leading = (0..support.len()).max_by_key(|&side| (support[side], message(slot, side)));
        Votes {
            slot,
            message: message(slot, leading.unwrap_or(0)),
            on_time: sign(on_time),
            late: sign(late),
        }
    }
}

fn message(slot: u32, side: usize) -> Message {
    Message::of_file(format!("simulated block {side} of slot {slot}").as_bytes())
        .expect("a slice reads")
}
