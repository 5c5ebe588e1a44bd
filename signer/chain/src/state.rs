//! The validator registry in the chain's `State`, as a committee.

use hq_committee::{Committee, CommitteeError, MAX_MEMBERS, Member};
use hq_scheme::{Kind, PublicKey, Suite};
use hq_suites::Dimensions;
use ssz::{Decode, DecodeError};
use ssz_derive::Decode;

use crate::attestation::BlockAtSlot;

const INDEX_BYTES: usize = 8;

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

/// The validators, each an attestation key, a proposal key and an index.
struct Registry(Result<Committee, RegistryError>);

impl Decode for Registry {
    fn is_ssz_fixed_len() -> bool {
        false
    }

    fn from_ssz_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let fits = |suite| bytes.len().is_multiple_of(validator_bytes(suite));
        // 14 `keccak` validators are as long as 9 `lean` ones, and then only their indices can tell.
        let counts_up = |suite| (0..).zip(validators(suite, bytes)).all(|(at, one)| one.1 == at);
        let suite = match (fits(Suite::Keccak), fits(Suite::Lean)) {
            (true, lean) if !lean || counts_up(Suite::Keccak) => Suite::Keccak,
            (_, true) => Suite::Lean,
            _ => {
                let cause = format!("{} bytes are no list of validators", bytes.len());
                return Err(DecodeError::BytesInvalid(cause));
            }
        };
        Ok(Self(committee(suite, bytes)))
    }
}

fn validator_bytes(suite: Suite) -> usize {
    2 * Dimensions::of(suite).key_bytes + INDEX_BYTES
}

/// Each validator's attestation key and index.
fn validators(suite: Suite, registry: &[u8]) -> impl ExactSizeIterator<Item = (&[u8], u64)> {
    registry.chunks_exact(validator_bytes(suite)).map(|validator| {
        let (keys, index) = validator.split_last_chunk().expect("a validator ends with its index");
        (&keys[..keys.len() / 2], u64::from_le_bytes(*index))
    })
}

fn committee(suite: Suite, registry: &[u8]) -> Result<Committee, RegistryError> {
    let validators = validators(suite, registry);
    if validators.len() > MAX_MEMBERS {
        return Err(CommitteeError::TooManyMembers.into());
    }
    let members = validators.enumerate().map(|(position, (key, index))| {
        if index != position as u64 {
            return Err(RegistryError::Index { position, index });
        }
        let key = PublicKey::from_bytes(suite, key)
            .map_err(|cause| CommitteeError::Key { member: position, cause })?;
        Ok(Member::new(key, Kind::Xmss).with_name(format!("validator-{position}")))
    });
    Ok(Committee::new(suite, members.collect::<Result<_, _>>()?)?)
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
/// Keys of 32 bytes are of the `keccak` suite, and those of 52 of `lean`.
pub fn committee_from_state(ssz: &[u8]) -> Result<Committee, RegistryError> {
    let state =
        LeanState::from_ssz_bytes(ssz).map_err(|error| RegistryError::Ssz(format!("{error:?}")))?;
    state.validators.0
}
