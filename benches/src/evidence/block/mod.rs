//! A block of 1,000 transactions by 1,000 signers, in every scheme.

mod proof;
mod report;

use hq_scheme::Kind;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::{Deserialize, Serialize};

use super::schemes::{Costs, Scheme, Transaction, classical, ours, post_quantum};
use super::timing::{check_ms, timed};
use crate::failure::Result;
use crate::lab::Lab;

const TRANSACTIONS: usize = 1000;
const TAMPERED: usize = TRANSACTIONS / 2;

#[derive(Serialize, Deserialize)]
pub struct Block {
    machine: String,
    rows: Vec<Row>,
}

#[derive(Serialize, Deserialize)]
struct Row {
    scheme: String,
    library: String,
    /// The proof's profile, where the block has one in place of its signatures.
    profile: Option<String>,
    one: Costs,
    block: Checked,
}

#[derive(Serialize, Deserialize)]
struct Checked {
    /// All signatures, or what stands for them.
    bytes: usize,
    aggregate_ms: Option<f64>,
    /// On one thread, and on all.
    validate_ms: [f64; 2],
    /// For a proof, on all threads: from the keys in `committee.json`, in place of their id.
    validate_from_keys_ms: Option<f64>,
    /// For a proof: how many times as fast as ML-DSA-44, on one thread and on all.
    lead: Option<[f64; 2]>,
    tampering_caught: bool,
}

pub fn measure(lab: &Lab<'_>) -> Result<Block> {
    let (seconds, mut rows) = (lab.args.rivals.signing_seconds, Vec::new());
    let mut add = |scheme: &Scheme, one: &Costs, profile: Option<&str>, block: Checked| {
        let (name, library) = (scheme.name.clone(), scheme.library.into());
        if !block.tampering_caught {
            return Err(format!("{name} accepted a tampered transaction"));
        }
        rows.push(Row {
            scheme: name,
            library,
            profile: profile.map(Into::into),
            one: one.clone(),
            block,
        });
        Ok(())
    };

    let sign = |scheme: &Scheme| -> Result<(Vec<_>, _)> {
        let (signed, one) = scheme.sign_each(TRANSACTIONS, seconds)?;
        Ok((signed.into_iter().cycle().take(TRANSACTIONS).collect(), one))
    };

    let rival = post_quantum::ml_dsa_44();
    let ((rival_block, _), verify) = (sign(&rival)?, rival.verifier());
    let rival = || rival_block.par_iter().all(&verify);
    for (kind, scheme) in [(Kind::Xmss, ours::xmss()), (Kind::Bpqs, ours::bpqs())] {
        // A committee holds no key twice, so these get all the time that they need.
        let (block, one) = scheme.sign_each(TRANSACTIONS, u32::MAX)?;
        add(
            &scheme,
            &one,
            None,
            check(&block, |block| ours::verify_all(ours::SUITE, kind, block))?,
        )?;
        for profile in ["balanced", "small"] {
            add(&scheme, &one, Some(profile), proof::check(lab, kind, profile, &block, &rival)?)?;
        }
    }

    let classical = [classical::ed25519(), classical::ecdsa(), classical::rsa()];
    for scheme in post_quantum::all().into_iter().chain(classical) {
        let ((block, one), verify) = (sign(&scheme)?, scheme.verifier());
        add(&scheme, &one, None, check(&block, |block| block.par_iter().all(&verify))?)?;
    }

    let bls = classical::bls();
    let (block, one) = sign(&bls)?;
    let (aggregate, ms) = timed(|| classical::aggregate_bls(&block));
    let aggregate = aggregate?;
    let checked = check(&block, |block| classical::verify_bls(block, &aggregate).is_some())?;
    add(&bls, &one, None, Checked { bytes: aggregate.len(), aggregate_ms: Some(ms), ..checked })?;
    Ok(Block { machine: lab.describe()?, rows })
}

fn check(block: &[Transaction], valid: impl Fn(&[Transaction]) -> bool + Sync) -> Result<Checked> {
    let single = one_thread()?;
    let validate_ms = [check_ms(|| single.install(|| valid(block)))?, check_ms(|| valid(block))?];
    let mut tampered = block.to_vec();
    tampered[TAMPERED].message[31] ^= 1;
    Ok(Checked {
        bytes: block.iter().map(|one| one.signature.len()).sum(),
        aggregate_ms: None,
        validate_ms,
        validate_from_keys_ms: None,
        lead: None,
        tampering_caught: !valid(&tampered),
    })
}

fn one_thread() -> Result<ThreadPool> {
    Ok(ThreadPoolBuilder::new().num_threads(1).build()?)
}
