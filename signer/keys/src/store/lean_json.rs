//! The lean chain's key files: a secret as bytes, in hex, or in leanSpec's JSON, which holds one
//! pair or a validator's two.
//!
//! No message here quotes the file, since it holds secrets.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use strum::{VariantArray, VariantNames};
use zeroize::Zeroizing;

use super::error::{KeyError, usage};
use super::lean_file::LeanKey;
use crate::seed::Seed;

/// Two of the largest keys, in hex and UTF-16, take 101 MB.
pub const MAX_BYTES: usize = 128 << 20;

/// Which of a lean validator's two keys.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum LeanRole {
    /// The key that signs votes.
    #[default]
    Attestation = 0,
    /// The key that signs blocks.
    Proposal = 1,
}

hq_suites::names_and_codes!(LeanRole, "role");

#[derive(Deserialize)]
struct KeyFile<'a> {
    #[serde(borrow, alias = "attestationKeypair")]
    attestation_keypair: Option<Box<KeyFile<'a>>>,
    #[serde(borrow, alias = "proposalKeypair")]
    proposal_keypair: Option<Box<KeyFile<'a>>>,
    #[serde(alias = "publicKey")]
    public_key: Option<&'a str>,
    #[serde(alias = "secretKey")]
    secret_key: Option<&'a str>,
    /// Of a keystore.
    crypto: Option<IgnoredAny>,
    /// Of leanSig's own JSON.
    prf_key: Option<IgnoredAny>,
}

/// A secret key of either of the chain's schemes.
pub enum ChainKey {
    Lean(LeanKey),
    /// Only all the work of making the key can check a public key that the file states.
    Keccak {
        seed: Seed,
        stated: Option<Vec<u8>>,
    },
}

impl ChainKey {
    fn decode(secret: &[u8], stated: Option<Vec<u8>>) -> Result<Self, KeyError> {
        if let Ok(seed) = <&[u8; 32]>::try_from(secret) {
            if seed.iter().all(|byte| *byte == seed[0]) {
                return Err(fault("the seed is one byte repeated, so anyone can guess it"));
            }
            return Ok(Self::Keccak { seed: Seed::new(seed), stated });
        }
        let key = LeanKey::decode(secret)?;
        check_stated(stated, &key.public_key).map(|()| Self::Lean(key))
    }
}

pub fn check_stated(stated: Option<Vec<u8>>, public_key: &[u8]) -> Result<(), KeyError> {
    if stated.is_some_and(|stated| stated != public_key) {
        return Err(fault("its `public_key` is not that of its `secret_key`"));
    }
    Ok(())
}

/// Reads a key as bytes, in hex, or in JSON.
pub fn read_either(file: &[u8], role: Option<LeanRole>) -> Result<ChainKey, KeyError> {
    if file.len() > MAX_BYTES {
        return Err(fault("it is larger than 128 MiB"));
    }
    // Random bytes could pass for anything, and decoding them as text would leave copies behind.
    let is_raw = file.len() == 32 || LeanKey::is_ssz(file);
    let text = if is_raw { "".into() } else { hq_committee::json::text(file) };
    let text = Zeroizing::new(text.into_owned());
    if text.trim_start().starts_with('{') {
        return from_json(&text, role);
    }
    if role.is_some() {
        return usage(ONE_KEY);
    }
    // Random bytes are all text with a probability below 2^-44. Such a file would be a weak key.
    if file.len() == 32
        && file.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
    {
        return Err(fault(
            "it is 32 characters of text; a seed is 32 random bytes, or their 64 hex digits",
        ));
    }
    let digits = text.trim().trim_start_matches("0x");
    if digits.len() % 2 == 1 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(fault(&format!("it has {} hex digits, and a seed has 64", digits.len())));
    }
    ChainKey::decode(from_hex(&text).as_ref().map_or(file, |bytes| bytes), None)
}

const ONE_KEY: &str = "the file holds one key, and so no role to choose; drop --role";

fn from_json(text: &str, role: Option<LeanRole>) -> Result<ChainKey, KeyError> {
    let file: KeyFile<'_> = serde_json::from_str(text).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        fault(&format!("its JSON is not leanSpec's, at line {line}, column {column}"))
    })?;
    if file.crypto.is_some() {
        return Err(KeyError::BareKeystore);
    }
    if file.prf_key.is_some() {
        return Err(fault("it is leanSig's JSON; import the same key's .ssz file"));
    }
    let pair = match role {
        Some(_) if file.secret_key.is_some() => return usage(ONE_KEY),
        None if file.secret_key.is_some() => Some(&file),
        None | Some(LeanRole::Attestation) => file.attestation_keypair.as_deref(),
        Some(LeanRole::Proposal) => file.proposal_keypair.as_deref(),
    };
    let Some(&KeyFile { secret_key: Some(secret), public_key, .. }) = pair else {
        let role = role.unwrap_or_default();
        return Err(fault(&format!("it has no `secret_key`, alone or in `{role}_keypair`")));
    };
    let secret = from_hex(secret).ok_or_else(|| fault("its `secret_key` is not hex"))?;
    let stated = public_key.map(|hex| from_hex(hex).map(|key| key.to_vec()).unwrap_or_default());
    ChainKey::decode(&secret, stated)
}

fn from_hex(text: &str) -> Option<Zeroizing<Vec<u8>>> {
    let digits = text.trim();
    let digits = digits.strip_prefix("0x").or(digits.strip_prefix("0X")).unwrap_or(digits);
    let mut bytes = Zeroizing::new(vec![0; digits.len() / 2]);
    (!digits.is_empty() && const_hex::decode_to_slice(digits, &mut bytes).is_ok()).then_some(bytes)
}

fn fault(reason: &str) -> KeyError {
    KeyError::LeanKey(reason.to_owned())
}
