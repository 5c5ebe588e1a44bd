//! The names of the merge tables' constraints and messages.

use hq_plonky3_air::Table;
use hq_plonky3_air::records::RUN;
use hq_plonky3_air::rounds::{NARROW_CHECKPOINTS, WIDE_CHECKPOINTS};

type Names = &'static [(&'static str, usize)];

const LINE: Names =
    &[("active is a bit", 1), ("require link", 1), ("require step", 1), ("provide step", 1)];
const WRITE: Names = &[("padding is unused", 1), ("provide wire", 1)];
const ENTRY: Names = &[
    ("continues is a bit", 1),
    ("start", 8),
    ("require hash", 1),
    ("require list", 1),
    ("provide list", 1),
];

pub fn names(table: Table) -> Vec<(&'static str, usize)> {
    match table {
        Table::Link => vec![("checkpoint", WIDE_CHECKPOINTS), ("provide link", 1)],
        Table::Constant => [LINE, &WRITE.repeat(5)].concat(),
        Table::Arithmetic => [LINE, &[&[("require wire", 3)], WRITE].concat().repeat(5)].concat(),
        Table::Sponge => [
            LINE,
            &[("taken is a bit", 5), ("one limb", 1), ("rate", 1), ("require wire", 1)].repeat(8),
            &[("require wire", 2), ("checkpoint", NARROW_CHECKPOINTS)],
            &WRITE.repeat(10),
        ]
        .concat(),
        Table::Draw => [
            LINE,
            &[("bit", 31), ("kept", 25), ("top has no zero", 1), ("canonical", 1)],
            &[("require wire", 1)],
            &WRITE.repeat(2),
        ]
        .concat(),
        Table::Query => [
            LINE,
            &[("require wire", 3), ("provide node", 1), ("require node", 1), ("require fold", 1)],
            &WRITE.repeat(2),
        ]
        .concat(),
        Table::Leaf => vec![
            ("flag is a bit", 2),
            ("one flag", 1),
            ("first link", 1),
            ("require fold", 1),
            ("require link", 1),
            ("require wire", 24),
            ("provide fold", 1),
        ],
        Table::Branch => [
            &[("active is a bit", 1), ("checkpoint", NARROW_CHECKPOINTS), ("require node", 1)][..],
            &[("padding is unused", 1), ("provide node", 1)].repeat(2),
        ]
        .concat(),
        Table::Child => vec![
            ("active is a bit", 1),
            ("require step", 1),
            ("provide step", 1),
            ("require program", 1),
            ("require wire", 2),
            ("require list", 1),
        ],
        Table::Inherited => [
            &[("flag is a bit", 4), ("one flag", 1)],
            ENTRY,
            &[("recount", 2), ("require premise", 1), ("require scope", 1), ("other slot", 1)],
            &[("not the committee", 1), ("not a program", 1), ("signer's kind", 1)],
            &[("own bit", RUN), ("earlier bit", RUN), ("one signer", 1), ("signer's place", 1)],
            &[("run's place", 1), ("run's bits", 1), ("joins is a bit", 1), ("none earlier", 1)],
            &[("require union", 1), ("padding is unused", 1), ("provide union", 1)],
        ]
        .concat(),
        Table::Merged => [
            &[("one flag", 1), ("run is a bit", 1), ("premise is a bit", 1)][..],
            &[("row 0 is active", 1), ("public digest", 8)],
            ENTRY,
            &[("padding is unused", 1), ("provide record", 1), ("require union", 1)],
            &[("provide scope", 1), ("require scope", 1), ("single slot", 2)],
        ]
        .concat(),
        _ => unreachable!("a table of flat proofs"),
    }
}
