//! A lean chain's genesis `config.yaml`, whose validators are a committee: of the `keccak` suite
//! if their keys have 32 bytes, and else of `lean`.
//!
//! It is read as lean-quickstart, leanSpec and the chain's clients write it. A validator votes
//! with its attestation key, so that is the member's.

use hq_scheme::{Kind, PublicKey, Suite};
use hq_suites::text::abridge;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::json::{Integer, MAX_ERROR_CHARS};
use crate::{Committee, CommitteeError, Member};

#[derive(Deserialize)]
struct Genesis<V> {
    #[serde(rename = "GENESIS_VALIDATORS")]
    validators: Vec<V>,
    #[serde(rename = "VALIDATOR_COUNT")]
    validator_count: Option<Integer>,
    #[serde(rename = "NUM_VALIDATORS")]
    num_validators: Option<Integer>,
}

/// Before validators had a second key, for proposals, each was its one key alone.
#[derive(Deserialize)]
struct Validator {
    #[serde(alias = "attestation_public_key")]
    attestation_pubkey: String,
}

impl From<Validator> for String {
    fn from(validator: Validator) -> Self {
        validator.attestation_pubkey
    }
}

/// Whether `text` is meant as a genesis, and not as JSON.
pub fn is_genesis(text: &str) -> bool {
    !text.trim_start().starts_with('{') && text.contains("GENESIS_VALIDATORS")
}

pub fn committee(text: &str) -> Result<Committee, CommitteeError> {
    // Each form is asked for by type: left to guess, YAML takes unquoted hex for a number.
    let read = keys::<Validator>(text).or_else(|first| {
        // The form that was meant is the one that got further.
        let line = |error: &serde_saphyr::Error| error.location().map(|place| place.line());
        keys::<String>(text)
            .map_err(|other| if line(&other) > line(&first) { other } else { first })
    });
    let (keys, counts) = read.map_err(|error| {
        let cause = error.without_snippet().to_string();
        CommitteeError::Genesis(abridge(&cause, MAX_ERROR_CHARS).into_owned())
    })?;
    // YAML has no closing bracket, so only the count shows a file that was cut short.
    let listed = Integer(keys.len() as u64);
    if let Some(Integer(count)) = counts.into_iter().flatten().find(|&count| count != listed) {
        let cause = format!("it counts {count} validators, but lists {}", keys.len());
        return Err(CommitteeError::Genesis(cause));
    }
    let is_keccak = keys.first().is_some_and(|key| PublicKey::from_hex(Suite::Keccak, key).is_ok());
    let suite = if is_keccak { Suite::Keccak } else { Suite::Lean };
    let members = keys.iter().enumerate().map(|(member, key)| {
        let key = PublicKey::from_hex(suite, key)
            .map_err(|cause| CommitteeError::Key { member, cause })?;
        Ok(Member::new(key, Kind::Xmss).with_name(format!("validator-{member}")))
    });
    Committee::new(suite, members.collect::<Result<_, CommitteeError>>()?)
}

type Listed = (Vec<String>, [Option<Integer>; 2]);

fn keys<V: DeserializeOwned + Into<String>>(text: &str) -> Result<Listed, serde_saphyr::Error> {
    let Genesis::<V> { validators, validator_count, num_validators } =
        serde_saphyr::from_str(text)?;
    Ok((validators.into_iter().map(Into::into).collect(), [validator_count, num_validators]))
}
