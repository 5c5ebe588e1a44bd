//! One signature, from whichever folders hold its key.

use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use hq_chain::AttestationData;
use hq_scheme::Kind;
use tokio::time::timeout;

use crate::keys::{Entry, Key, Order, Ring, Signed, State};
use crate::refusal::{Code, Refusal};

/// How long a refusal waits for its folder to be checked, and perhaps unlocked again.
const SECOND_LOOK: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Wish {
    pub public_key: Vec<u8>,
    pub order: Order,
    /// Then a key whose signature no attestation can hold is refused before it signs.
    pub is_attestation: bool,
}

pub type Outcome = Result<Signed, Refusal>;

pub async fn sign(ring: &Arc<Ring>, wish: &Wish) -> Outcome {
    let mut holders = ring.holders(&wish.public_key);
    holders.sort_by_key(|holder| holder.key.is_none());
    // Ranges of slots are disjoint. Two ranges of a counter could each sign the same slot.
    // A folder that is locked or loading now may have signed a moment ago.
    let has_counter =
        holders.iter().flat_map(|holder| &holder.key).any(|key| key.kind != Kind::Xmss);
    let in_use =
        holders.iter().filter(|holder| !matches!(holder.state, State::Paused | State::Inactive));
    if has_counter && in_use.count() > 1 {
        return Err(
            Code::Unavailable.because("several folders hold this bpqs key; pause all but one")
        );
    }
    let is_joint = holders.iter().any(|holder| is_party(holder));
    let folders = holders.into_iter().map(|holder| holder.folder.clone()).collect();
    let outcome = if is_joint {
        all_at_once(ring, folders, wish).await
    } else {
        in_turn(ring, folders, wish).await
    };
    outcome.map_err(|refusals| {
        let nearest = refusals.into_iter().min_by_key(|refusal| remoteness(refusal.code));
        nearest.unwrap_or_else(|| {
            Code::UnknownKey.because("this service has no such key; see /v1/keys")
        })
    })
}

/// Every party takes part, or there might be no quorum. Each goes on after the first has answered.
async fn all_at_once(
    ring: &Arc<Ring>,
    folders: Vec<String>,
    wish: &Wish,
) -> Result<Signed, Vec<Refusal>> {
    let ask = |folder: String| {
        let (ring, wish) = (ring.clone(), wish.clone());
        tokio::spawn(async move { sign_in(&ring, &folder, &wish).await })
    };
    let (mut parties, mut refusals) =
        (FuturesUnordered::from_iter(folders.into_iter().map(ask)), Vec::new());
    while let Some(outcome) = parties.next().await {
        match outcome.unwrap_or_else(|_| Err(Code::Internal.because("signing crashed"))) {
            Ok(signed) => return Ok(signed),
            Err(refusal) => refusals.push(refusal),
        }
    }
    Err(refusals)
}

/// Stops at the folder that has the slot.
async fn in_turn(ring: &Ring, folders: Vec<String>, wish: &Wish) -> Result<Signed, Vec<Refusal>> {
    let mut refusals = Vec::new();
    for folder in folders {
        match sign_in(ring, &folder, wish).await {
            Ok(signed) => return Ok(signed),
            Err(refusal) if remoteness(refusal.code) == 0 => return Err(vec![refusal]),
            Err(refusal) => refusals.push(refusal),
        }
    }
    Err(refusals)
}

/// A folder may have been recovered or replaced since the last scan, so a failure has it checked.
async fn sign_in(ring: &Ring, folder: &str, wish: &Wish) -> Outcome {
    let entry = ring.entry(folder);
    let tried = key_of(&entry);
    // Unlocking can take hours, and must not delay every batch that names the key.
    let loads_long = entry
        .as_ref()
        .is_some_and(|entry| entry.state == State::Loading && entry.since.elapsed() > SECOND_LOOK);
    let outcome = attempt(entry, wish).await;
    let may_be_stale = |Refusal { code, .. }: &Refusal| code.is_fault() || *code == Code::Inactive;
    if loads_long || !outcome.as_ref().is_err_and(may_be_stale) {
        return outcome;
    }
    let _ =
        timeout(SECOND_LOOK, async { ring.check(folder).await.settle(SECOND_LOOK).await }).await;
    let entry = ring.entry(folder);
    if key_of(&entry).ptr_eq(&tried) { outcome } else { attempt(entry, wish).await }
}

async fn attempt(entry: Option<Arc<Entry>>, wish: &Wish) -> Outcome {
    let entry = entry.filter(|entry| entry.public_key.as_ref() == Some(&wish.public_key));
    let entry = entry.ok_or_else(|| Code::UnknownKey.because("the key's folder is gone"))?;
    let Some(key) = &entry.key else {
        let code = if entry.state == State::Inactive { Code::Inactive } else { Code::Unavailable };
        let reason = entry.reason.as_deref().unwrap_or("it is being unlocked");
        return Err(
            code.because(format_args!("the folder {:?} is not serving: {reason}", entry.folder))
        );
    };
    if wish.is_attestation && !AttestationData::can_be_signed_by(key.suite, key.kind) {
        return Err(Code::Malformed
            .because("an attestation takes an xmss key of the suite keccak, lean or poseidon2"));
    }
    key.sign(wish.order).await
}

/// Weak, so that it does not hold up the key's release.
fn key_of(entry: &Option<Arc<Entry>>) -> Weak<Key> {
    entry.as_ref().and_then(|entry| entry.key.as_ref()).map_or_else(Weak::new, Arc::downgrade)
}

pub fn is_party(entry: &Entry) -> bool {
    entry.key.as_ref().is_some_and(|key| key.is_party())
}

/// Of several folders' refusals, the one from the folder that came nearest to signing is given.
const fn remoteness(code: Code) -> u8 {
    match code {
        Code::SlotUsed | Code::TooFar | Code::Malformed => 0,
        Code::NoQuorum | Code::Unrecorded | Code::Busy | Code::Internal | Code::TimedOut => 1,
        Code::SlotClosed => 2,
        Code::Unavailable => 3,
        Code::OutOfRange => 4,
        Code::Spent => 5,
        Code::Inactive | Code::UnknownKey | Code::Unauthorized => 6,
    }
}
