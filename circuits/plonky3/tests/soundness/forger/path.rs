//! A forged XMSS signature's rows.

use hq_columns::Columns;
use hq_plonky3_air::path::{GROUPS, LEVELS, Level, Row};
use hq_plonky3_air::records;
use hq_plonky3_air::trace::Rows;
use hq_soundness::forgery::{Encoding, Flaw, Path};
use hq_suites::koala::{F, Key, tweak, xmss};
use p3_field::PrimeCharacteristicRing;

use super::Forger;

impl Forger<'_> {
    /// Adds the rows, and returns the signature with the key that they lead to.
    pub fn xmss(&mut self) -> (Key, xmss::Signature) {
        let (slot, par) = (self.forgery.slot, self.fresh());
        let vote = records::vote(slot, &self.message);
        let other_slot = matches!(self.forgery.flaw, Flaw::Encoding(Encoding::OtherSlot));
        let tweaks = xmss::context(slot + u32::from(other_slot));
        let (wots, mut node) = self.one_time(par, &tweaks, vote, true);
        let path: [_; xmss::HEIGHT] = std::array::from_fn(|_| self.fresh());

        let flaw = if let Flaw::Path(flaw) = self.forgery.flaw { Some(flaw) } else { None };
        for group in 0..GROUPS {
            match flaw {
                Some(Path::EndsAt(level)) if level == group * LEVELS => break,
                Some(Path::Gap(level)) if level == group * LEVELS => continue,
                Some(Path::StartsAt(level)) if level == group * LEVELS => {
                    (self.rows, node) = (Rows::default(), self.fresh());
                }
                _ => {}
            }
            let mut row = Row {
                active: F::ONE,
                vote,
                par,
                group: F::from_usize(group),
                node,
                ..Row::zeroed()
            };
            for (level, cells) in (group * LEVELS..).zip(&mut row.levels) {
                let (mut above, mut index) = (level + 1, slot >> level >> 1);
                let (mut is_right, sibling) = (slot >> level & 1 == 1, path[level]);
                match flaw {
                    Some(Path::Direction(at)) if at == level => is_right = !is_right,
                    Some(Path::Level(at)) if at == level => above += 1,
                    Some(Path::Index(at)) if at == level => index ^= 1,
                    _ => {}
                }
                let tweak = tweak::tree(above, index);
                node = match flaw {
                    Some(Path::FreeParent(at)) if at == level => self.fresh(),
                    _ if is_right => self.hasher.node(&par, &tweak, &sibling, &node),
                    _ => self.hasher.node(&par, &tweak, &node, &sibling),
                };
                let is_right = F::from_bool(is_right);
                *cells = Level { tweak, is_right, sibling, parent: node, spill: F::ZERO };
            }
            self.rows.path.push(row);
        }
        (Key { root: node, par }, xmss::Signature { wots, path })
    }
}
