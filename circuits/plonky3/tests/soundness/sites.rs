//! A name for every constraint and bus message, in the order that each table emits them.

use std::collections::HashMap;
use std::sync::LazyLock;

use hq_plonky3_air::Table;
use hq_plonky3_air::rounds::{NARROW_CHECKPOINTS, WIDE_CHECKPOINTS};

/// A table, a name, and which of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site(pub Table, pub &'static str, pub usize);

impl Site {
    pub fn of(table: Table) -> &'static [Self] {
        static SITES: LazyLock<Vec<Vec<Site>>> = LazyLock::new(|| tables().map(number).collect());
        &SITES[table as usize]
    }

    pub fn provides(self) -> bool {
        self.1.starts_with("provide")
    }

    pub fn is_message(self) -> bool {
        self.provides() || self.1.starts_with("require")
    }

    /// Whether its bus has each fact provided just as often as a row's flags say.
    pub fn is_exact(self) -> bool {
        let fact = self.1.split_once(' ').map_or("", |(_, fact)| fact);
        self.is_message() && ["prefix", "step", "list", "fold"].contains(&fact)
    }
}

/// Every table, in the order of their declaration.
pub fn tables() -> impl Iterator<Item = Table> {
    Table::FLAT.into_iter().chain(Table::MERGE.into_iter().filter(|&table| table != Table::Hash))
}

fn number(table: Table) -> Vec<Site> {
    let mut seen = HashMap::new();
    let each = names(table).into_iter().flat_map(|(name, count)| std::iter::repeat_n(name, count));
    each.map(|name| Site(table, name, *seen.entry(name).and_modify(|n| *n += 1).or_insert(0)))
        .collect()
}

fn names(table: Table) -> Vec<(&'static str, usize)> {
    let names: &[_] = match table {
        Table::Chain => &[
            ("checkpoint", NARROW_CHECKPOINTS),
            ("carry", 1),
            ("continues is a bit", 1),
            ("first step", 1),
            ("require run", 1),
            ("provide run", 1),
        ],
        Table::Hash => &[("checkpoint", WIDE_CHECKPOINTS), ("tail", 8), ("provide hash", 1)],
        Table::Wots => &[
            ("flag is a bit", 2),
            ("one flag", 1),
            ("digit bit", 48 * 3),
            ("remainder bit", 6 * 7),
            ("target sum", 1),
            ("require message hash", 1),
            ("carry flag", 47),
            ("carry count", 1),
            ("require run", 46),
            ("require sponge", 25),
            ("require slot", 1),
            ("provide one-time", 1),
            ("provide leaf", 1),
        ],
        Table::Path => &[
            ("active is a bit", 1),
            ("require turns", 1),
            ("require node", 1),
            ("require parent", 4),
            ("provide node", 1),
        ],
        Table::Bpqs => &[
            ("flag is a bit", 7),
            ("one flag", 1),
            ("side", 1),
            ("position bit", 8),
            ("pair place", 3),
            ("scheme name", 3),
            ("require hash", 1),
            ("require one-time", 1),
            ("require node", 1),
            ("provide node", 1),
        ],
        Table::Roster => &[
            ("active is a bit", 1),
            ("require node", 1),
            ("require hash", 1),
            ("padding is unused", 1),
            ("provide child", 1),
            ("padding is unused", 1),
            ("provide child", 1),
        ],
        Table::Statement => &[
            ("active is a bit", 1),
            ("continues is a bit", 1),
            ("start", 8),
            ("row 0 is active", 1),
            ("public digest", 8),
            ("require hash", 1),
            ("require prefix", 1),
            ("provide prefix", 1),
            ("padding is unused", 1),
            ("provide record", 1),
            ("signer is a bit", 1),
            ("require seat", 1),
            ("require leaf hash", 1),
            ("require signature", 1),
        ],
        _ => return super::merge::sites::names(table),
    };
    names.to_vec()
}
