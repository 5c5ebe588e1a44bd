//! The manual's data files, which `docs/circuit-2/README.md` explains.

use hq_layered::recursion::accepted;
use hq_layered::whir::{Round, Tuning, VARIABLES, Whir};
use hq_layered_air::TableId;
use hq_layered_air::form::{Cell, Form};
use hq_layered_air::table::Hash;
use hq_suites::KoalaSuite;
use hq_suites::koala::word;
use serde_json::{Value, json};

use crate::forms::{InBoth, Pair, signed};

/// A list or object at most this long is written on one line.
const LINE: usize = 400;

pub fn tables() -> String {
    text(&TableId::ALL.iter().map(|&id| table(id)).collect())
}

pub fn parameters() -> String {
    let of_tuning = |tuning: Tuning| {
        let of_size = |variables: usize| {
            let rounds =
                Value::from_iter(Whir::new(tuning, 1 << variables).rounds().iter().map(round));
            (variables.to_string(), rounds)
        };
        (format!("{tuning:?}").to_lowercase(), Value::from_iter(VARIABLES.map(of_size)))
    };
    let programs = |suite| accepted::digest(suite).map(word);
    text(&json!({
        "programs": {
            "poseidon2": programs(KoalaSuite::Poseidon2),
            "lean": programs(KoalaSuite::Lean),
        },
        "whir": Value::from_iter(Tuning::ALL.map(of_tuning)),
    }))
}

/// JSON with a line for each rule, so that a change reads well.
pub fn text(value: &Value) -> String {
    folded(value, 0) + "\n"
}

fn folded(value: &Value, depth: usize) -> String {
    let (line, indent) = (value.to_string(), " ".repeat(depth));
    let (brackets, entries): (_, Vec<_>) = match value {
        _ if line.len() <= LINE => return line,
        Value::Array(items) => {
            (['[', ']'], items.iter().map(|one| folded(one, depth + 1)).collect())
        }
        Value::Object(fields) => {
            // A cargo feature that another crate may turn on decides the map's own order.
            let mut fields = Vec::from_iter(fields);
            fields.sort_by_key(|&(key, _)| key);
            let field = |(key, one)| format!("\"{key}\":{}", folded(one, depth + 1));
            (['{', '}'], fields.into_iter().map(field).collect())
        }
        _ => return line,
    };
    let [open, close] = brackets;
    format!("{open}\n{indent} {}\n{indent}{close}", entries.join(&format!(",\n{indent} ")))
}

fn round(round: &Round) -> Value {
    let Round { fold, log_inv_rate, johnson, fold_work, queries, query_work, .. } = round;
    json!({
        "fold": fold, "fold_work": fold_work, "johnson": johnson, "log_inv_rate": log_inv_rate,
        "queries": queries, "query_work": query_work,
    })
}

fn table(id: TableId) -> Value {
    let pair = Pair::of(id);
    let table = pair.table();
    let list = |forms: Vec<InBoth>| Value::from_iter(forms.into_iter().map(in_both));
    let slots = |hash| {
        let inputs = |slot: usize| list(pair.forms(|table| &table.slots(hash)[slot]));
        (hash_name(hash), Value::from_iter((0..table.slots(hash).len()).map(inputs)))
    };
    let products = table.products.iter().enumerate().map(|(at, product)| {
        json!({"forms": list(pair.forms(|table| &table.products[at].forms)), "name": product.name})
    });
    let messages = table.messages.iter().enumerate().map(|(at, message)| {
        let count = pair.forms(|table| std::slice::from_ref(&table.messages[at].count));
        json!({
            "bus": message.bus as u8,
            "count": in_both(count[0]),
            "fields": list(pair.forms(|table| &table.messages[at].fields)),
        })
    });
    json!({
        "columns": table.width,
        "hashes": Value::from_iter(Hash::ALL.map(slots)),
        "messages": Value::from_iter(messages),
        "name": format!("{id:?}"),
        "products": Value::from_iter(products),
    })
}

fn in_both([poseidon2, lean]: InBoth) -> Value {
    if poseidon2 == lean {
        form(poseidon2).into()
    } else {
        json!({"lean": form(lean), "poseidon2": form(poseidon2)})
    }
}

fn form(form: &Form) -> String {
    let term = |&(cell, coefficient)| match (cell_name(cell), signed(coefficient)) {
        (None, constant) => constant.to_string(),
        (Some(name), 1) => name,
        (Some(name), factor) => format!("{factor}*{name}"),
    };
    let terms = Vec::from_iter(form.terms().iter().map(term));
    if terms.is_empty() { "0".into() } else { terms.join(" + ") }
}

fn cell_name(cell: Cell) -> Option<String> {
    Some(match cell {
        Cell::One => return None,
        Cell::Row => "row".into(),
        Cell::IsFirst => "first".into(),
        Cell::Public(at) => format!("public.{at}"),
        Cell::Column(at) => format!("c.{at}"),
        Cell::Output { hash, slot, element } => format!("{}.{slot}.{element}", hash_name(hash)),
    })
}

const fn hash_name(hash: Hash) -> &'static str {
    match hash {
        Hash::Narrow => "narrow",
        Hash::Wide => "wide",
        Hash::ProofNarrow => "proof_narrow",
        Hash::ProofWide => "proof_wide",
    }
}
