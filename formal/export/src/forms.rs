//! What both outputs need of a table: its forms in every suite, with small coefficients.

use hq_layered_air::TableId;
use hq_layered_air::form::Form;
use hq_layered_air::table::Table;
use hq_suites::KoalaSuite;
use hq_suites::koala::{F, P, word};

/// One form in `poseidon2` and in `lean`.
pub type InBoth = [&'static Form; 2];

/// A table in both suites, whose rules differ in their forms alone.
pub struct Pair([&'static Table; 2]);

impl Pair {
    pub fn of(id: TableId) -> Self {
        let [first, second] = [KoalaSuite::Poseidon2, KoalaSuite::Lean].map(|one| id.table(one));
        assert_eq!(outline(first), outline(second), "{id:?} has other rules in each suite");
        Self([first, second])
    }

    /// For all but the forms.
    pub const fn table(&self) -> &'static Table {
        self.0[0]
    }

    pub fn forms(&self, pick: impl Fn(&'static Table) -> &'static [Form]) -> Vec<InBoth> {
        let [first, second] = self.0.map(pick);
        first.iter().zip(second).map(Into::into).collect()
    }
}

fn outline(table: &Table) -> impl PartialEq + std::fmt::Debug {
    let slots = hq_layered_air::table::Hash::ALL.map(|hash| table.slots(hash).len());
    let products = Vec::from_iter(table.products.iter().map(|one| one.name));
    let messages = Vec::from_iter(table.messages.iter().map(|one| (one.bus, one.fields.len())));
    (table.width, slots, products, messages)
}

/// The integer nearest to zero that stands for `element`.
pub fn signed(element: F) -> i64 {
    let value = i64::from(word(element));
    if word(element) > P / 2 { value - i64::from(P) } else { value }
}
