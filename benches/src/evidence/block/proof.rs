//! The block as one proof with a claim for each transaction, made and checked by the commands.

use std::collections::BTreeSet;
use std::fs;

use hq_scheme::{Kind, encode_hex};
use serde_json::{Value, json};

use super::{Checked, TAMPERED, one_thread};
use crate::evidence::schemes::{Transaction, ours};
use crate::evidence::timing::proof_check_lead;
use crate::failure::Result;
use crate::lab::{Case, Lab, by_id};

/// `rival` checks a block of the scheme that the proof is to beat.
pub fn check(
    lab: &Lab<'_>,
    kind: Kind,
    profile: &str,
    block: &[Transaction],
    rival: &(impl Fn() -> bool + Sync),
) -> Result<Checked> {
    write_inputs(lab, kind, block)?;
    let case = Case { profile: profile.into(), ..Case::of(block.len()) };
    let (proved, report) = lab.prove_files(&case)?;
    let trust = by_id(&report)?;
    if !claims_are(block, &lab.verify(&case, &trust)?) {
        return Err("the proof's claims are not the block's transactions".into());
    }
    let single = Case { threads: Some(1), ..case.clone() };
    let validate_ms = [lab.verify_ms(&single, &trust)?, lab.verify_ms(&case, &trust)?];
    let pool = one_thread()?;
    let lead = [
        proof_check_lead(lab, &single, &trust, || pool.install(rival))?,
        proof_check_lead(lab, &case, &trust, rival)?,
    ];
    let validate_from_keys_ms = Some(lab.verify_ms(&case, "--committee committee.json")?);

    // The claim changes with its transaction, or comparing the two would catch it with no STARK.
    // It changes in its last byte, so that the claims stay in order and the file well formed.
    let (file, message) = (lab.folder.path().join("proof.bin"), block[TAMPERED].message);
    let mut proof = fs::read(&file)?;
    let at = proof.array_windows().position(|bytes| *bytes == message).ok_or("no such claim")?;
    proof[at + message.len() - 1] ^= 1;
    fs::write(file, &proof)?;
    let verdict: Value = serde_json::from_slice(&lab.verifier(&trust).output()?.stdout)?;
    Ok(Checked {
        bytes: proof.len(),
        aggregate_ms: Some(proved.seconds * 1e3),
        validate_ms,
        validate_from_keys_ms,
        lead: Some(lead),
        tampering_caught: verdict["accepted"] == false,
    })
}

fn write_inputs(lab: &Lab<'_>, kind: Kind, block: &[Transaction]) -> Result<()> {
    let member = |one: &Transaction| json!({"public_key": encode_hex(&one.key), "kind": kind});
    let committee =
        json!({"suite": ours::SUITE, "members": Value::from_iter(block.iter().map(member))});
    let line = |(member, one): (usize, &Transaction)| {
        let (message, signature) = (encode_hex(&one.message), encode_hex(&one.signature));
        json!({"member": member, "slot": ours::SLOT, "message": message, "signature": signature})
            .to_string()
            + "\n"
    };
    let lines: String = block.iter().enumerate().map(line).collect();
    fs::write(lab.folder.path().join("committee.json"), committee.to_string())?;
    Ok(fs::write(lab.folder.path().join("signatures.jsonl"), lines)?)
}

/// Whether member i, and no other, is proved to have signed transaction i.
fn claims_are(block: &[Transaction], verdict: &Value) -> bool {
    let claims = verdict["claims"].as_array().into_iter().flatten();
    let proved: BTreeSet<_> =
        claims.map(|claim| json!([claim["message"], claim["signers"]]).to_string()).collect();
    let expected = |(member, one): (usize, &Transaction)| {
        json!([encode_hex(&one.message), [member]]).to_string()
    };
    proved == block.iter().enumerate().map(expected).collect()
}
