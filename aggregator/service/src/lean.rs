//! The lean chain's containers, as leanSpec has them at commit 43246bd.

use hq_circuits::{
    Committee, CommitteeError, Kind, MAX_MEMBERS, Member, ParseError, PublicKey, Record,
    SignatureLine, Suite, decode_hex,
};
use hq_committee::json::{self, Integer};
use serde::{Deserialize, Deserializer, de};
use ssz::{Decode, DecodeError};
use ssz_derive::Decode;
use tree_hash::TreeHash;
use tree_hash_derive::TreeHash;

const KEY_BYTES: usize = 52;
const SIGNATURE_BYTES: usize = 2536;
/// The sizes in the scheme that the chain has since moved to, which are refused by its name.
const LEAN_XMSS_KEY_BYTES: usize = 32;
const LEAN_XMSS_SIGNATURE_BYTES: usize = 2404;
const LEAN_XMSS_SIGNATURE: ParseError =
    ParseError::LeanXmss { what: "the signature", found: LEAN_XMSS_SIGNATURE_BYTES };

/// The chain's `Checkpoint`. Here that word belongs to BPQS.
#[derive(Decode, Deserialize, TreeHash)]
struct BlockAtSlot {
    #[serde(deserialize_with = "hex")]
    root: [u8; 32],
    #[serde(deserialize_with = "integer")]
    slot: u64,
}

#[derive(Decode, Deserialize, TreeHash)]
struct AttestationData {
    #[serde(deserialize_with = "integer")]
    slot: u64,
    head: BlockAtSlot,
    target: BlockAtSlot,
    source: BlockAtSlot,
}

#[derive(Decode, Deserialize)]
struct SignedAttestation {
    #[serde(rename = "validatorIndex", alias = "validator_index", deserialize_with = "integer")]
    validator_index: u64,
    data: AttestationData,
    #[serde(deserialize_with = "signature")]
    signature: [u8; SIGNATURE_BYTES],
}

impl SignedAttestation {
    fn into_line(self) -> Result<SignatureLine, String> {
        let narrow = |field, value: u64| {
            u32::try_from(value).map_err(|_| format!("{field} {value} is not below 2^32"))
        };
        let member = narrow("validator index", self.validator_index)?;
        let (slot, message) =
            (narrow("slot", self.data.slot)?, self.data.tree_hash_root().0.into());
        Ok(SignatureLine::by_member(member, slot, message, self.signature.to_vec()))
    }
}

/// `SignedAttestation`s in any layout that `signatures.jsonl` may have.
pub fn attestations_from_json(bytes: &[u8]) -> Vec<Record<SignatureLine>> {
    json::records(bytes, SignedAttestation::into_line)
}

/// One `SignedAttestation`, or several end to end. A record's line is its place among them.
pub fn attestations_from_ssz(bytes: &[u8]) -> Result<Vec<Record<SignatureLine>>, String> {
    let attestations = Vec::<SignedAttestation>::from_ssz_bytes(bytes).map_err(|_| {
        let each = SignedAttestation::ssz_fixed_len();
        if bytes.len().is_multiple_of(each - SIGNATURE_BYTES + LEAN_XMSS_SIGNATURE_BYTES) {
            return LEAN_XMSS_SIGNATURE.to_string();
        }
        format!("an SSZ SignedAttestation has {each} bytes, and the body has {}", bytes.len())
    })?;
    let lines = attestations.into_iter().map(|one| one.into_line().map_err(json::bad_fields));
    Ok((1..).zip(lines).map(|(line, value)| Record { line, value }).collect())
}

#[derive(Decode)]
struct Validator {
    attestation_public_key: [u8; KEY_BYTES],
    _proposal_public_key: [u8; KEY_BYTES],
    index: u64,
}

/// A list that is not copied. The history and the open votes reach 144 MiB at leanSpec's limits.
struct Unread;

impl Decode for Unread {
    fn is_ssz_fixed_len() -> bool {
        false
    }

    fn from_ssz_bytes(_: &[u8]) -> Result<Self, DecodeError> {
        Ok(Self)
    }
}

/// An error if it can be no committee, and then it is not read.
struct Registry(Result<Vec<Validator>, CommitteeError>);

impl Decode for Registry {
    fn is_ssz_fixed_len() -> bool {
        false
    }

    fn from_ssz_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        Ok(Self(if has_lean_xmss_keys(bytes) {
            let cause = ParseError::LeanXmss { what: "the public key", found: LEAN_XMSS_KEY_BYTES };
            Err(CommitteeError::Key { member: 0, cause })
        } else if bytes.len() / Validator::ssz_fixed_len() > MAX_MEMBERS {
            Err(CommitteeError::TooManyMembers)
        } else {
            Ok(Vec::from_ssz_bytes(bytes)?)
        }))
    }
}

/// The length cannot tell, since 14 such validators are as long as 9 of ours. Their indices can.
fn has_lean_xmss_keys(registry: &[u8]) -> bool {
    let (validators @ [_, ..], []) = registry.as_chunks::<{ 2 * LEAN_XMSS_KEY_BYTES + 8 }>() else {
        return false;
    };
    (0u64..).zip(validators).all(|(index, validator)| validator.ends_with(&index.to_le_bytes()))
}

/// Of the fields before and after the registry, only the sizes matter here.
#[derive(Decode)]
struct LeanState {
    _genesis_time: u64,
    _slot: u64,
    _latest_block_header: [u8; 112],
    _latest_justified: BlockAtSlot,
    _latest_finalized: BlockAtSlot,
    _historical_block_hashes: Unread,
    _justified_slots: Unread,
    validators: Registry,
    _justifications_roots: Unread,
    _justifications_validators: Unread,
}

/// A state whose validator registry is no committee.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum RegistryError {
    #[error("not the SSZ of a lean chain's State: {0}")]
    Ssz(String),
    #[error("the validator at position {position} of the registry has index {index}")]
    Index { position: usize, index: u64 },
    #[error(transparent)]
    Committee(#[from] CommitteeError),
}

/// The validators' attestation keys in a `State`, as `GET /lean/v0/states/finalized` gives it.
pub fn committee_from_state(ssz: &[u8]) -> Result<Committee, RegistryError> {
    let state =
        LeanState::from_ssz_bytes(ssz).map_err(|error| RegistryError::Ssz(format!("{error:?}")))?;
    let validators = state.validators.0?;
    let members = validators.iter().enumerate().map(|(position, validator)| {
        if validator.index != position as u64 {
            return Err(RegistryError::Index { position, index: validator.index });
        }
        let key = PublicKey::from_bytes(Suite::Lean, &validator.attestation_public_key)
            .map_err(|cause| CommitteeError::Key { member: position, cause })?;
        Ok(Member::new(key, Kind::Xmss).with_name(format!("validator-{position}")))
    });
    Ok(Committee::new(Suite::Lean, members.collect::<Result<_, _>>()?)?)
}

fn integer<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
    Ok(Integer::deserialize(from)?.0)
}

fn signature<'de, D: Deserializer<'de>>(from: D) -> Result<[u8; SIGNATURE_BYTES], D::Error> {
    match hex_bytes(from)? {
        bytes if bytes.len() == LEAN_XMSS_SIGNATURE_BYTES => {
            Err(de::Error::custom(LEAN_XMSS_SIGNATURE))
        }
        bytes => exactly(bytes),
    }
}

fn hex<'de, D: Deserializer<'de>, const N: usize>(from: D) -> Result<[u8; N], D::Error> {
    exactly(hex_bytes(from)?)
}

fn hex_bytes<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
    decode_hex(&String::deserialize(from)?).map_err(de::Error::custom)
}

fn exactly<E: de::Error, const N: usize>(bytes: Vec<u8>) -> Result<[u8; N], E> {
    let wrong =
        |bytes: Vec<u8>| E::custom(format!("expected {N} bytes of hex, found {}", bytes.len()));
    bytes.try_into().map_err(wrong)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    #[ignore = "needs ../shared/vectors"]
    fn with_vectors_roots_and_bitlists_match() {
        let file = hq_testkit::outside_vector("lean/attestations.json");
        let file: Value = serde_json::from_slice(&file).unwrap();
        let bytes = |value: &Value| decode_hex(value.as_str().unwrap()).unwrap();
        for case in file["attestations"].as_array().unwrap() {
            let from_json = AttestationData::deserialize(&case["data"]).unwrap();
            let from_ssz = AttestationData::from_ssz_bytes(&bytes(&case["ssz"])).unwrap();
            for data in [from_json, from_ssz] {
                assert_eq!(data.tree_hash_root().to_vec(), bytes(&case["hash_tree_root"]));
            }
        }
        // We write only the lists that end at their highest signer, as the chain does.
        let mut compared = 0;
        for case in file["bitlists"].as_array().unwrap() {
            let set = Vec::<u32>::deserialize(&case["set"]).unwrap();
            if set.last().is_some_and(|last| case["length"] == last + 1) {
                let claim = hq_circuits::Claim::new(0, [0; 32].into(), set).unwrap();
                assert_eq!(claim.bitlist(), bytes(&case["ssz"]));
                compared += 1;
            }
        }
        assert!(compared >= 6);
    }
}
