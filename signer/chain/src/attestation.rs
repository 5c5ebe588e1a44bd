//! Votes: `AttestationData` and `SignedAttestation`.

use hq_committee::json::{self, Integer};
use hq_committee::{Record, SignatureLine};
use hq_scheme::{Kind, Message, Suite, decode_hex, encode_hex};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Value, json};
use ssz::Decode;
use ssz_derive::Decode;
use tree_hash::TreeHash;
use tree_hash_derive::TreeHash;

/// A signature of `lean` or `poseidon2`.
type KoalaSignature = hq_suites::xmss::Signature<hq_suites::koala::Hasher>;

const KOALA_BYTES: usize = KoalaSignature::BYTES;
const KECCAK_BYTES: usize = hq_suites::keccak::Signature::BYTES;
/// The validator's index and the data, which come before the signature in SSZ.
const HEAD_BYTES: usize = 136;

/// The chain's `Checkpoint`. Here that word belongs to BPQS.
#[derive(Decode, Deserialize, Serialize, TreeHash)]
pub struct BlockAtSlot {
    #[serde(deserialize_with = "hex", serialize_with = "as_hex")]
    root: [u8; 32],
    #[serde(deserialize_with = "integer")]
    slot: u64,
}

/// What a validator votes for.
#[derive(Decode, Deserialize, Serialize, TreeHash)]
pub struct AttestationData {
    #[serde(deserialize_with = "integer")]
    slot: u64,
    head: BlockAtSlot,
    target: BlockAtSlot,
    source: BlockAtSlot,
}

#[derive(Deserialize)]
struct SignedAttestation {
    #[serde(rename = "validatorIndex", alias = "validator_index", deserialize_with = "integer")]
    validator_index: u64,
    data: AttestationData,
    #[serde(deserialize_with = "signature")]
    signature: Vec<u8>,
}

impl AttestationData {
    /// The slot to sign at, and the message: the data's `hash_tree_root`.
    pub fn subject(&self) -> Result<(u32, Message), String> {
        Ok((narrow("slot", self.slot)?, self.tree_hash_root().0.into()))
    }

    /// Whether a key's signatures have the layout of a `SignedAttestation`'s.
    pub fn can_be_signed_by(suite: Suite, kind: Kind) -> bool {
        kind == Kind::Xmss && matches!(suite, Suite::Keccak | Suite::Lean | Suite::Poseidon2)
    }

    /// The `SignedAttestation`, as the chain's JSON has it.
    pub fn signed(&self, validator_index: u32, signature: &[u8]) -> Value {
        json!({"validatorIndex": validator_index, "data": self, "signature": encode_hex(signature)})
    }
}

impl SignedAttestation {
    fn from_ssz(bytes: &[u8]) -> Result<Self, String> {
        let (head, signature) = bytes.split_at(HEAD_BYTES);
        let (validator_index, data) =
            Decode::from_ssz_bytes(head).map_err(|error| format!("{error:?}"))?;
        Ok(Self { validator_index, data, signature: signature.to_vec() })
    }

    fn into_line(self) -> Result<SignatureLine, String> {
        let member = narrow("validator index", self.validator_index)?;
        let (slot, message) = self.data.subject()?;
        Ok(SignatureLine::by_member(member, slot, message, self.signature))
    }
}

/// `SignedAttestation`s in any layout that `signatures.jsonl` may have.
pub fn attestations_from_json(bytes: &[u8]) -> Vec<Record<SignatureLine>> {
    json::records(bytes, SignedAttestation::into_line)
}

/// One `SignedAttestation`, or several end to end. A record's line is its place among them.
pub fn attestations_from_ssz(bytes: &[u8]) -> Result<Vec<Record<SignatureLine>>, String> {
    let (koala, keccak, found) = (HEAD_BYTES + KOALA_BYTES, HEAD_BYTES + KECCAK_BYTES, bytes.len());
    // 668 of `keccak` are as long as 635 of the others, whose signatures have fixed offsets.
    let starts_as_koala =
        || bytes.get(HEAD_BYTES..koala).is_some_and(|first| KoalaSignature::decode(first).is_ok());
    let each = match (found.is_multiple_of(koala), found.is_multiple_of(keccak)) {
        (true, both) if !both || starts_as_koala() => koala,
        (_, true) => keccak,
        _ => {
            return Err(format!(
                "an SSZ SignedAttestation has {koala} bytes, or {keccak} in the keccak suite, and \
                 the body has {found}"
            ));
        }
    };
    let line = |one| SignedAttestation::from_ssz(one)?.into_line();
    let lines = bytes.chunks_exact(each).map(|one| line(one).map_err(json::bad_fields));
    Ok((1..).zip(lines).map(|(line, value)| Record { line, value }).collect())
}

fn narrow(field: &str, value: u64) -> Result<u32, String> {
    u32::try_from(value).map_err(|_| format!("{field} {value} is not below 2^32"))
}

fn as_hex<S: Serializer>(root: &[u8; 32], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&encode_hex(root))
}

fn integer<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
    Ok(Integer::deserialize(from)?.0)
}

fn signature<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
    let bytes = hex_bytes(from)?;
    match bytes.len() {
        KOALA_BYTES | KECCAK_BYTES => Ok(bytes),
        found => Err(de::Error::custom(format!(
            "expected {KOALA_BYTES} bytes of hex, or {KECCAK_BYTES} in the keccak suite, found {found}"
        ))),
    }
}

fn hex<'de, D: Deserializer<'de>, const N: usize>(from: D) -> Result<[u8; N], D::Error> {
    let wrong = |bytes: Vec<u8>| format!("expected {N} bytes of hex, found {}", bytes.len());
    hex_bytes(from)?.try_into().map_err(|bytes| de::Error::custom(wrong(bytes)))
}

fn hex_bytes<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
    decode_hex(&String::deserialize(from)?).map_err(de::Error::custom)
}

#[cfg(test)]
mod tests {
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
                let claim = hq_statement::Claim::new(0, [0; 32].into(), set).unwrap();
                assert_eq!(claim.bitlist(), bytes(&case["ssz"]));
                compared += 1;
            }
        }
        assert!(compared >= 6);
    }
}
