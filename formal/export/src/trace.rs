//! Real traces, on which `formal/Check` evaluates the theorem's hypotheses and its extractor.

use hq_columns::Columns;
use hq_keys::Mode;
use hq_layered::prover::flat;
use hq_layered::public_values;
use hq_layered_air::TableId;
use hq_layered_air::form::Cell;
use hq_layered_air::table::Hash;
use hq_layered_air::trace::Trace;
use hq_soundness::honest::{Signed, Signer};
use hq_statement::Profile;
use hq_suites::koala::word;
use hq_suites::{KoalaSuite, Suite};
use serde_json::{Value, json};

/// The first slot at which a tweak carries in the middle of a signature.
const CARRYING_SLOT: u32 = 127 * 257;

pub fn samples() -> Value {
    KoalaSuite::ALL
        .iter()
        .map(|&suite| (Suite::from(suite).to_string(), sample(suite.into())))
        .collect()
}

fn sample(suite: Suite) -> Value {
    let xmss = [CARRYING_SLOT, u32::MAX]
        .map(|slot| Signer::xmss(suite, slot.into(), slot, [7; 32].into()));
    // Together these take every rule of the BPQS table.
    let bpqs = [(Mode::CombinedA, 1, 1), (Mode::CombinedB, 1, 2), (Mode::Few, 1, 0)]
        .map(|key| Signer::bpqs(suite, 70_000, key));
    let signed = Signed::new(suite, &Vec::from_iter(xmss.into_iter().chain(bpqs)));
    let signatures = signed.signatures();
    let (_, mut trace) =
        flat::trace(&signed.statement, &signed.committee, &signatures, Profile::Balanced)
            .expect("the signatures are valid");
    let alone = Signed::new(suite, &[Signer::xmss(suite, 0, 0, [0xff; 32].into())]);
    json!({
        "statement": statement(&signed),
        "signatures": Value::from_iter(signatures.iter().map(const_hex::encode_prefixed)),
        "tables": Value::from_iter(TableId::ALL.iter().map(|&id| rows(&mut trace, id))),
        "otherStatements": [statement(&alone), statement(&Signed::scattered(suite))],
    })
}

fn statement(Signed { statement, committee, .. }: &Signed) -> Value {
    let members = committee.members().iter().map(|member| {
        json!({"kind": member.kind.to_string(), "public_key": member.public_key.to_string()})
    });
    let claims = statement.claims.iter().map(|claim| {
        json!({"slot": claim.slot, "message": claim.message.to_string(), "signers": claim.signers})
    });
    let (_, public) = public_values(statement).expect("the statement is well formed");
    json!({
        "members": Value::from_iter(members),
        "claims": Value::from_iter(claims),
        "publicValues": Value::from_iter(public.cells().iter().copied().map(word)),
    })
}

fn rows(trace: &mut Trace, id: TableId) -> Value {
    let table = id.table(trace.layout.suite);
    let rows = (0..trace.layout.rows(id)).map(|row| {
        let [narrow, wide] = [Hash::Narrow, Hash::Wide].map(|hash| {
            Value::from_iter((0..table.slots(hash).len() as u8).map(|slot| {
                let cells =
                    (0..hash.outputs() as u8).map(|element| Cell::Output { hash, slot, element });
                Value::from_iter(cells.map(|cell| word(*trace.virtual_cell(id, row, cell))))
            }))
        });
        let columns = Value::from_iter(trace.row(id, row).into_iter().map(word));
        json!({"columns": columns, "narrow": narrow, "wide": wide})
    });
    rows.collect()
}
