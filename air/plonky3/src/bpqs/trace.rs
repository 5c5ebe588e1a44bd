//! The rows of one BPQS signature, in its own table and in those of the keys that it passes.

use hq_columns::Columns;
use hq_suites::koala::bpqs::{Address, Domain, Step, certificate_message, xmss_key_halves};
use hq_suites::koala::{Digest, F, Hasher, Par, wots, xmss};
use hq_suites::{InvalidSignature, Message};
use p3_field::PrimeCharacteristicRing;

use super::Row;
use crate::records;
use crate::trace::{Rows, bits};

/// Adds the rows, and returns the root that the steps lead to.
pub fn push(
    rows: &mut Rows,
    hasher: &Hasher,
    par: Par,
    (slot, message): (u32, &Message),
    steps: &[Step],
) -> Result<Digest, InvalidSignature> {
    let vote = records::vote(slot, message);
    let leaf_of = |rows: &mut Rows, context, message, signature| {
        let check = wots::OneTimeCheck { par, context, message, signature };
        let walk = wots::walk(hasher, &[check]).remove(0);
        rows.push_one_time(&check, &walk, None).map(|()| walk.leaf)
    };
    let mut node = Digest::default();
    for step in steps {
        let mut row = Row { vote, par, ..Row::zeroed() };
        let (flag, at, domain) = match step {
            Step::Join { at, wots, next } => {
                row.left = leaf_of(rows, at.message_context(slot), vote.message, wots)?;
                row.right = *next;
                (&mut row.is.join, *at, Some(Domain::Node))
            }
            Step::Last { at, wots } => {
                row.node = leaf_of(rows, at.message_context(slot), vote.message, wots)?;
                (&mut row.is.last, *at, None)
            }
            Step::Xmss { at, key, signature } => {
                let check = xmss::XmssCheck { par: key.par, slot, message, signature };
                let walk = xmss::walk(hasher, &[check]).remove(0);
                walk.check(key)?;
                rows.push_xmss(&check, &walk)?;
                (row.left, row.right) = xmss_key_halves(key);
                (&mut row.is.xmss, *at, Some(Domain::Foreign))
            }
            Step::Climb { at, leaf } => {
                (row.left, row.right) = (*leaf, node);
                (&mut row.is.climb, *at, Some(Domain::Node))
            }
            Step::Certify { at, wots } => {
                row.node =
                    leaf_of(rows, at.certificate_context(), certificate_message(&node), wots)?;
                row.right = node;
                (&mut row.is.certify, *at, None)
            }
            Step::Pair { side: 1, other } => {
                (row.left, row.right) = (node, *other);
                (&mut row.is.pair_left, Address::default(), Some(Domain::Pair))
            }
            Step::Pair { other, .. } => {
                (row.left, row.right) = (*other, node);
                (&mut row.is.pair_right, Address::default(), Some(Domain::Pair))
            }
        };
        *flag = F::ONE;
        (row.side, row.block) = (F::from_u8(at.side), F::from_u32(at.block));
        row.position_bits = bits(at.position.into());
        if let Some(domain) = domain {
            row.node = hasher.node(&par, &at.tweak(domain), &row.left, &row.right);
        }
        node = row.node;
        rows.bpqs.push(row);
    }
    Ok(node)
}
