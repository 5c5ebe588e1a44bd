//! Forgeries in which a merged statement does not follow from its children's.

use hq_columns::Columns;
use hq_plonky3_air::Table;
use hq_plonky3_air::bus::Record;
use hq_plonky3_air::merge::entry::Entry;
use hq_plonky3_air::merge::inherited::Excuse;
use hq_plonky3_air::merge::{LIMBS, child, inherited, merged};
use hq_plonky3_air::path::GROUPS;
use hq_plonky3_air::records::{self, RUN, Records, TRAILER_COUNTS};
use hq_plonky3_air::trace::bits;
use hq_soundness::adapter::Adapter;
use hq_suites::koala::{DIGEST_LEN, Digest, F};
use p3_field::{Field, PrimeCharacteristicRing, PrimeField32};

use super::scene::{self, HONEST, SLOT, SUITE, echo, flat, merged, one_run};
use crate::cells::Cells;

type Inherited = inherited::Row<F>;
type Merged = merged::Row<F>;

/// Places in a flat list of one signer.
const ROOT: usize = 0;
const SIGNER: usize = 1;
const TWEAKS: usize = 2;
const TRAILER: usize = TWEAKS + 1 + GROUPS;
/// In a merged list of one run, the place of a program and of the run.
const PROGRAM: usize = 1;
const THE_RUN: usize = 3;
/// The merged table has its records last first.
const OWN_RUN: usize = 2 + GROUPS;
const OWN_ROOT: usize = OWN_RUN + THE_RUN;

fn voting(list: fn(&[scene::ShortClaim]) -> Records, signers: &[u32]) -> Records {
    list(&[(SLOT, 0xa1, signers)])
}

/// Each vote and member that a list establishes.
fn signers(list: &Records) -> Vec<(&[F], u32)> {
    let established = list.0.iter().filter(|record| !records::flag(record).is_zero());
    let members = established.flat_map(|record| {
        let (vote, _, place, set) = records::run_parts(record);
        let (place, set) = (place.as_canonical_u32(), set.as_canonical_u32());
        let run = (0..RUN as u32).filter(|i| set >> i & 1 == 1).map(|i| RUN as u32 * place + i);
        let members = if records::is_signer(record) { vec![place] } else { run.collect() };
        members.into_iter().map(|member| (vote.cells(), member))
    });
    members.collect()
}

/// Whether some child has each of `own`'s signers, under no premise that `own` lacks.
fn follows(own: &Records, children: &[Records]) -> bool {
    let is_shared = |record: &Record<F>| {
        let same_committee = |other: &Record<F>| {
            other.kind == record.kind
                && other.fields[..TRAILER_COUNTS] == record.fields[..TRAILER_COUNTS]
        };
        !records::flag(record).is_zero()
            || own.0.contains(record)
            || record.is(records::TRAILER) && own.0.iter().any(same_committee)
    };
    let trusted = children.iter().filter(|child| child.0.iter().all(is_shared));
    let known: Vec<_> = trusted.flat_map(signers).collect();
    signers(own).iter().all(|signer| known.contains(signer))
}

/// The honest prover's rows for a statement that does not follow, as `change` leaves them.
fn forge(own: &Records, children: &[Records], change: impl FnOnce(&mut Cells)) -> Cells {
    assert!(!follows(own, children));
    let children: Vec<_> = children.iter().cloned().map(echo).collect();
    let mut cells = scene::cells(SUITE, own, &children);
    change(&mut cells);
    cells.settled()
}

/// The child is of member 1, like the statement, but one field of one premise is the forger's.
fn false_premise(
    list: fn(&[scene::ShortClaim]) -> Records,
    (record, field): (usize, usize),
    change: impl FnOnce(&mut Cells),
) -> Cells {
    let mut child = voting(list, &[1]);
    child.0[record].fields[field] += F::ONE;
    forge(&voting(merged, &[1]), &[child], change)
}

fn inherited(cells: &mut Cells, at: usize) -> &mut Inherited {
    cells.row(Table::Inherited, at)
}

fn own(cells: &mut Cells, at: usize) -> &mut Merged {
    cells.row(Table::Merged, at)
}

fn keep(cells: &mut Cells, at: usize) -> &mut Inherited {
    let row = inherited(cells, at);
    (row.kept, row.dropped, row.excuse) = (F::ONE, F::ZERO, Excuse::zeroed());
    row
}

/// Hashes the entry's record onto `before`, and returns the result.
fn rehash(entry: &mut Entry<F>, flag: F, before: Digest) -> Digest {
    let input = records::absorb_input(flag, entry.record.cells(), &before);
    let [after @ .., spill] = SUITE.hasher().wide.compress::<{ DIGEST_LEN + 1 }>(&input);
    (entry.before.digest, entry.after, entry.spill) = (before, after, spill - input[DIGEST_LEN]);
    after
}

/// A child of member 1 whose rows are hashed from `start` as `change` leaves them.
fn relisted(child: Records, start: Digest, change: impl Fn(&mut Cells)) -> Cells {
    let (mut child, list) = (echo(child), voting(merged, &[1]));
    let mut build = || {
        let mut cells = scene::cells(SUITE, &list, std::slice::from_ref(&child));
        change(&mut cells);
        let hash = |before, at| {
            let row = inherited(&mut cells, at);
            rehash(&mut row.entry, row.signer, before)
        };
        child.witness.inputs = (0..=TRAILER).fold(start, hash).to_vec();
        cells
    };
    // The first pass finds the digest that the child's program ends in.
    build();
    build().settled()
}

fn roots() -> Vec<Cells> {
    let kept = |change: &dyn Fn(&mut Cells, Record<F>)| {
        false_premise(flat, (ROOT, 2), |cells| {
            let record = keep(cells, ROOT).entry.record;
            change(cells, record);
        })
    };
    let provided = |premise: F| {
        kept(&|cells, record| {
            let at = cells.push(Table::Merged, None);
            let row = own(cells, at);
            (row.premise, row.entry.record) = (premise, record);
            _ = rehash(&mut row.entry, F::ZERO, Digest::default());
        })
    };
    let mut hidden = voting(flat, &[1]);
    hidden.0[ROOT].fields[2] += F::ONE;
    vec![
        false_premise(flat, (ROOT, 2), |_| {}),
        kept(&|_, _| {}),
        provided(F::ZERO),
        provided(F::ONE),
        kept(&|cells, record| own(cells, OWN_ROOT).entry.record = record),
        kept(&|cells, _| inherited(cells, ROOT).entry.record.fields[2] -= F::ONE),
        kept(&|cells, record| {
            let at = cells.push(Table::Inherited, None);
            let row = inherited(cells, at);
            (row.kept, row.run, row.entry.record) = (F::NEG_ONE, F::ONE, record);
        }),
        // A flat proof takes the root from a record with a signer's flag too.
        relisted(hidden, Digest::default(), |cells| {
            let row = keep(cells, ROOT);
            (row.kept, row.signer, row.union.own) = (F::ZERO, F::ONE, bits(1));
        }),
        false_premise(flat, (TRAILER, 0), |_| {}),
        false_premise(merged, (PROGRAM, 0), |_| {}),
    ]
}

fn tweaks() -> Vec<Cells> {
    // The first `rows` of the merged table say that the one slot is another, by one limb.
    let excused = |limb: usize, rows: usize| {
        false_premise(flat, (TWEAKS, 2), |cells| {
            let excuse = &mut inherited(cells, TWEAKS).excuse;
            excuse.slot[limb] += F::ONE;
            excuse.slot_inverses[limb] = F::NEG_ONE;
            (0..rows).for_each(|at| own(cells, at).scope.slot[limb] += F::ONE);
        })
    };
    let recounted = |i: usize| {
        false_premise(flat, (TWEAKS, TRAILER_COUNTS + i), |cells| {
            keep(cells, TWEAKS).recount[i] = F::NEG_ONE;
        })
    };
    let dropped = false_premise(flat, (TWEAKS, 2), |_| {});
    let scoped = [(0, 0), (0, 1), (0, OWN_ROOT), (1, OWN_ROOT)].map(|(i, rows)| excused(i, rows));
    [vec![dropped], scoped.into(), [0, 1].map(recounted).into()].concat()
}

/// The child has member 1 alone, and the statement has `claimed`.
fn false_signers(
    list: fn(&[scene::ShortClaim]) -> Records,
    claimed: &[u32],
    change: impl FnOnce(&mut Cells),
) -> Cells {
    forge(&voting(merged, claimed), &[voting(list, &[1])], |cells| {
        own(cells, OWN_RUN).records = F::ONE;
        change(cells);
    })
}

/// One more row for the statement's own run, of member 2, that is in no child's list.
fn stray_run(change: impl FnOnce(&mut Inherited)) -> Cells {
    false_signers(flat, &[2], |cells| {
        let (record, at) = (own(cells, OWN_RUN).entry.record, cells.push(Table::Inherited, None));
        let row = inherited(cells, at);
        (row.entry.record, row.union.own) = (record, bits(1 << 2));
        change(row);
    })
}

fn unions() -> Vec<Cells> {
    let joined = |joins: F| {
        false_signers(flat, &[1, 2], |cells| {
            let union = &mut inherited(cells, SIGNER).union;
            (union.joins, union.before) = (joins, bits(1 << 2));
        })
    };
    vec![
        false_signers(flat, &[2], |_| {}),
        false_signers(flat, &[2], |cells| inherited(cells, SIGNER).union.own = bits(1 << 2)),
        false_signers(flat, &[0, 1], |cells| inherited(cells, SIGNER).union.own = bits(0b11)),
        false_signers(merged, &[2], |cells| inherited(cells, THE_RUN).union.own = bits(1 << 2)),
        false_signers(merged, &[31], |cells| inherited(cells, THE_RUN).union.run = F::ONE),
        false_signers(flat, &[2], |cells| {
            let twin = cells.push(Table::Merged, Some(OWN_RUN));
            let twin = own(cells, twin);
            (twin.run, twin.premise) = (F::NEG_ONE, F::ONE);
            (twin.entry.continues, twin.entry.before) = (F::ZERO, Columns::zeroed());
        }),
        joined(F::ZERO),
        joined(F::ONE),
        stray_run(|_| {}),
        stray_run(|row| {
            row.run = F::ONE;
            _ = rehash(&mut row.entry, F::from_u8(records::RUN_FLAG), Digest::default());
        }),
        stray_run(|row| {
            let (record, slot) = (row.entry.record, records::slot_limbs(SLOT));
            let is_not = |kind: u8| (record.kind - F::from_u8(kind)).inverse();
            (row.run, row.dropped) = (F::ONE, F::NEG_ONE);
            row.excuse = Excuse {
                slot,
                slot_inverses: [(slot[0] - record.fields[0]).inverse(), F::ZERO],
                kind_inverses: [
                    -is_not(records::NODE) * is_not(records::TRAILER),
                    -is_not(records::PROGRAM),
                ],
            };
        }),
    ]
}

/// One side of a union spells its member as another one, and makes up the difference at the place
/// of the other side's, where the union is 1 whatever stands there.
fn misspelled(place: usize, is_earlier: bool) -> Cells {
    let [shared, real, claimed] = [0, 1, 2].map(|i| ((place + i) % RUN) as u32);
    let order = if is_earlier { [real, shared] } else { [shared, real] };
    let children = order.map(|member| voting(merged, &[member]));
    forge(&voting(merged, &[shared, claimed]), &children, |cells| {
        let union = &mut inherited(cells, children[0].0.len() + THE_RUN).union;
        let side = if is_earlier { &mut union.before } else { &mut union.own };
        let weight = |member: u32| F::from_u32(1 << member);
        *side = bits(1 << claimed);
        side[place] = (weight(real) - weight(claimed)) / weight(shared);
    })
}

fn children() -> Vec<Cells> {
    // The program has accepted another digest than that of the child's records.
    let other_statement = |element: usize| {
        let mut cells = one_run(|child| child.witness.inputs[element] += F::ONE);
        cells.row::<child::Row<F>>(Table::Child, 0).statement.digest[element] -= F::ONE;
        cells.settled()
    };
    let mut unlisted = voting(merged, &[1]);
    unlisted.0.remove(PROGRAM);

    // Two rows of an empty program, one of them negative, copy two wires to any address.
    let mut copied = HONEST.clone();
    for (active, back) in [(F::ONE, F::ZERO), (F::NEG_ONE, F::TWO)] {
        let at = copied.push(Table::Child, Some(0));
        let row = copied.row::<child::Row<F>>(Table::Child, at);
        (row.active, row.program, row.end) = (active, Digest::default(), row.end - back);
    }
    copied.wanted = copied.falsehoods(Table::Child, 2, "require wire");
    vec![
        other_statement(0),
        other_statement(LIMBS),
        scene::cells(SUITE, &unlisted, &[echo(voting(flat, &[1]))]),
        copied.settled(),
    ]
}

pub fn forgeries() -> Vec<Cells> {
    let bits = (0..RUN).flat_map(|place| [false, true].map(|side| misspelled(place, side)));
    [roots(), tweaks(), unions(), children(), bits.collect()].concat()
}

/// One element of a digest is only worth a forgery after a search, so these take a made-up digest.
pub fn with_made_up_digests() -> Vec<Cells> {
    let of_element = |element: usize| {
        let unit: Digest = bits(1 << element);
        let (mut started, mut ended) = (HONEST.clone(), HONEST.clone());
        ended.public[element] += F::ONE;
        started.public = (0..=OWN_ROOT).rev().fold(unit, |before, at| {
            let row = own(&mut started, at);
            rehash(&mut row.entry, row.run.double(), before)
        });
        [relisted(voting(flat, &[1]), unit, |_| {}), started.settled(), ended]
    };
    (0..DIGEST_LEN).flat_map(of_element).collect()
}

#[test]
fn a_statement_that_follows_meets_no_objection() {
    let (own, children) = (voting(merged, &[1, 2]), [voting(flat, &[1]), voting(merged, &[1, 2])]);
    assert!(follows(&own, &children));
    assert_eq!(scene::cells(SUITE, &own, &children.map(echo)).settled().complaints(), [""; 0]);
    assert_eq!(relisted(voting(flat, &[1]), Digest::default(), |_| {}).complaints(), [""; 0]);
}

#[test]
fn a_record_left_out_or_a_list_that_no_program_accepted() {
    let skipped = false_premise(flat, (TWEAKS, 2), |cells| {
        cells.rows_mut(Table::Inherited).remove(TWEAKS);
    });
    assert_eq!(skipped.complaints(), ["Inherited provide list", "Inherited require list"]);
    let skipped = false_signers(flat, &[2], |cells| {
        cells.rows_mut(Table::Merged).remove(OWN_RUN);
    });
    assert_eq!(skipped.complaints(), ["Merged provide list", "Merged require list"]);
    let other = one_run(|child| child.witness.inputs[0] += F::ONE);
    assert_eq!(other.complaints(), ["Child require list", "Inherited provide list"]);
}

/// A merge drops any other premise whose first two fields are not its one slot.
#[test]
fn every_premise_is_of_the_committee_or_a_program_or_begins_with_its_slot() {
    let slot = 0x1234_5678;
    let lasting = [records::NODE, records::TRAILER, records::PROGRAM];
    for record in [flat, merged].into_iter().flat_map(|list| list(&[(slot, 1, &[0])]).0) {
        if records::flag(&record).is_zero() && !lasting.iter().any(|&kind| record.is(kind)) {
            assert_eq!(record.fields[..2], records::slot_limbs(slot), "{record:?}");
        }
    }
}
