//! A flat proof's tables and shapes, as the Lean terms that `formal/Formal/Rules.lean` defines.

use std::collections::BTreeSet;

use hq_layered::Shape;
use hq_layered_air::TableId;
use hq_layered_air::form::{Cell, Form};
use hq_layered_air::table::Hash;
use hq_suites::KoalaSuite;
use hq_suites::koala::word;

use crate::forms::{InBoth, Pair, signed};

const HEAD: &str = "/- Written by `cargo run -p hq-export definitions`. Do not edit. -/\n";

/// Else the compiler makes a global of every term, which takes minutes.
const NO_CONSTANTS: &str = "set_option compiler.extract_closed false\n";

/// Lean takes longer than in proportion to read a long term, so long lists are defined in parts.
const PART: usize = 16;
/// The variable of the suite. Most tables leave it unused, which Lean allows of such a name.
const SUITE: &str = "_suite";

/// Each module's name and text: one for each table, and one that lists them.
pub fn modules() -> Vec<(String, String)> {
    let flat = Vec::from_iter(Shape::all().filter(|shape| matches!(shape, Shape::Flat { .. })));
    let is_flat = |id: &TableId| flat.iter().any(|shape| shape.rows(*id) > 0);
    let ids = Vec::from_iter(TableId::ALL.iter().copied().filter(is_flat));

    let tables = ids.iter().map(|&id| (format!("{id:?}"), table(id)));
    tables.chain([("Circuit".into(), circuit(&ids, &flat))]).collect()
}

fn circuit(ids: &[TableId], flat: &[Shape]) -> String {
    let mut out = String::from(HEAD);
    out.extend(ids.iter().map(|id| format!("import Formal.Generated.{id:?}\n")));
    out += "\nnamespace Formal\n\ndef table (suite : Suite) : TableId → Table\n";
    for id in ids {
        out += &format!("  | .{} => Generated.{id:?}.table suite\n", camel(id));
    }
    out += "\n/-- Where the leaf's sponge starts. -/\ndef Suite.capacity : Suite → List Nat\n";
    for suite in KoalaSuite::ALL {
        out += &format!("  | .{} => {:?}\n", camel(suite), suite.hasher().capacity.map(word));
    }
    let heights = |shape: &Shape| Vec::from_iter(ids.iter().map(|&id| shape.rows(id)));
    let shapes = BTreeSet::from_iter(flat.iter().map(heights));
    out += &format!(
        "\n/-- The tables' heights in each flat shape that the verifier accepts. -/\n\
         def shapes : List (List (TableId × Nat)) := List.map (List.zip {}) {}\n\nend Formal\n",
        inline(ids.iter().map(|id| format!(".{}", camel(id)))),
        lines(&Vec::from_iter(shapes.iter().map(|heights| format!("{heights:?}")))),
    );
    out
}

fn table(id: TableId) -> String {
    let pair = Pair::of(id);
    let table = pair.table();
    let list = |forms: Vec<InBoth>| inline(forms.into_iter().map(in_both));
    let mut out = format!(
        "{HEAD}import Formal.Rules\n\nnamespace Formal.Generated.{id:?}\nopen Cell\n{NO_CONSTANTS}"
    );

    // The proof knows only the suite's permutations.
    assert!(table.slots(Hash::ProofNarrow).is_empty() && table.slots(Hash::ProofWide).is_empty());
    let [narrow, wide] =
        [("narrow inputs", Hash::Narrow), ("wide inputs", Hash::Wide)].map(|(name, hash)| {
            let inputs = |slot: usize| list(pair.forms(|table| &table.slots(hash)[slot]));
            define(&mut out, name, "(List Form)", (0..table.slots(hash).len()).map(inputs))
        });

    let mut names = Vec::new();
    for product in &table.products {
        if !names.contains(&product.name) {
            names.push(product.name);
        }
    }
    let products = inline(names.into_iter().map(|name| {
        let places = (0..table.products.len()).filter(|&at| table.products[at].name == name);
        let product = |at: usize| {
            let forms = pair.forms(|table| &table.products[at].forms);
            format!("⟨{}⟩", Vec::from_iter(forms.into_iter().map(in_both)).join(", "))
        };
        define(&mut out, name, "Product", places.map(product))
    }));

    let messages = table.messages.iter().enumerate().map(|(at, message)| {
        let count = in_both(pair.forms(|table| std::slice::from_ref(&table.messages[at].count))[0]);
        let fields = list(pair.forms(|table| &table.messages[at].fields));
        format!("⟨{}, {count}, {fields}⟩", message.bus as u8)
    });
    let messages = define(&mut out, "messages", "BusMessage", messages);
    out + &format!(
        "\ndef table ({SUITE} : Suite) : Table :=\n  ⟨{narrow}, {wide}, {products}, {messages}⟩\n\n\
         end Formal.Generated.{id:?}\n"
    )
}

/// Writes a list's definition, and returns the term that names it. Most do not depend on the suite,
/// so that the proof checks them once for both.
fn define(
    out: &mut String,
    name: &str,
    element: &str,
    entries: impl Iterator<Item = String>,
) -> String {
    let mut write = |name: &str, body: String| {
        let (binder, term) = if body.contains(SUITE) {
            (format!(" ({SUITE} : Suite)"), format!("«{name}» {SUITE}"))
        } else {
            (String::new(), format!("«{name}»"))
        };
        *out += &format!("\ndef «{name}»{binder} : List {element} := {body}\n");
        term
    };
    let entries = Vec::from_iter(entries);
    if entries.len() <= PART {
        return write(name, lines(&entries));
    }
    let parts = (1..).zip(entries.chunks(PART));
    let parts = inline(parts.map(|(at, some)| write(&format!("{name} {at}"), lines(some))));
    write(name, format!("List.flatten {parts}"))
}

fn in_both([poseidon2, lean]: InBoth) -> String {
    if poseidon2 == lean {
        form(poseidon2)
    } else {
        format!("{SUITE}.pick {} {}", form(poseidon2), form(lean))
    }
}

fn form(form: &Form) -> String {
    inline(form.terms().iter().map(|&(cell, coefficient)| {
        let cell = match cell {
            Cell::One => "one".into(),
            Cell::Row => "row".into(),
            Cell::IsFirst => "isFirst".into(),
            Cell::Public(at) => format!("pub {at}"),
            Cell::Column(at) => format!("col {at}"),
            Cell::Output { hash, slot, element } => format!("{} {slot} {element}", camel(&hash)),
        };
        format!("⟨{}, {cell}⟩", signed(coefficient))
    }))
}

fn inline(entries: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(entries).join(", "))
}

fn lines(entries: &[String]) -> String {
    format!("[{}]", String::from_iter(entries.iter().map(|entry| format!("\n  {entry},"))))
}

/// A Rust variant's name as Lean spells it.
fn camel(variant: &impl std::fmt::Debug) -> String {
    let name = format!("{variant:?}");
    name[..1].to_lowercase() + &name[1..]
}
