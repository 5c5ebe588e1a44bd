//! Our signatures, from keys in memory, so with no journal.

use hq_keys::testing::{Bpqs, SampleKey};
use hq_keys::{ExtKey, Fallback, Mode, SAMPLE_SLOTS};
use hq_scheme::winternitz::{ChainHash, Checksum, Encoding, Winternitz};
use hq_scheme::{Kind, PublicKey, Signed, Suite};

use super::{Message, Scheme, Transaction};
use crate::failure::Result;

pub const SUITE: Suite = Suite::Poseidon2;
pub const SLOT: u32 = 0;
const LIBRARY: &str = "hashquorum";

/// A key of 16 slots. Its signatures are as long as any other's.
pub fn xmss() -> Scheme {
    let generate = |number| {
        let key = SampleKey::new(SUITE, number, 0, SLOT);
        let public = key.public_key().to_bytes();
        Ok((public, move |message: &Message| Ok(key.sign(SLOT, &(*message).into()))))
    };
    Scheme::new("XMSS", LIBRARY, [52, 2536], generate, |one| verify(Kind::Xmss, one))
}

/// The first signature of an `ext` key.
pub fn bpqs() -> Scheme {
    let generate = |number| {
        let mut key = bpqs_key(number, Mode::Ext, 1);
        let public = key.public_key().to_bytes();
        Ok((public, move |message: &Message| Ok(key.sign(0, SLOT, &(*message).into()))))
    };
    Scheme::new("BPQS", LIBRARY, [52, 1540], generate, |one| verify(Kind::Bpqs, one))
}

pub fn bpqs_key(seed: u64, mode: Mode, height: u8) -> Bpqs {
    Bpqs::new(SUITE, seed, (mode, height), (Fallback::Xmss, 0..=SAMPLE_SLOTS - 1))
}

/// The first signature of BPQS-EXT as in its paper: a checksum over the whole message hash.
pub fn ext<H>(name: &str, hash: H, chunk_bits: usize, cached: bool) -> Result<Scheme>
where
    H: ChainHash + Sync + 'static,
{
    let scheme = Winternitz::new(hash, Checksum::new(chunk_bits, H::MESSAGE_BITS)?)?;
    // Keys borrow their scheme, and a run makes only a few.
    let scheme = &*Box::leak(Box::new(scheme));
    let generate = move |_| {
        let mut key =
            if cached { ExtKey::generate_cached(scheme) } else { ExtKey::generate(scheme) }?;
        Ok((key.public_key(), move |message: &Message| {
            Ok(key.sign(&(*message).into()).ok_or("the key is spent")?)
        }))
    };
    let sizes = [2, scheme.encoding().chains() + 2].map(|digests| digests * H::BYTES);
    Ok(Scheme::new(name, LIBRARY, sizes, generate, |one| {
        scheme.verify_ext(&one.key, &one.message.into(), &one.signature).ok()
    }))
}

pub fn verify(kind: Kind, one: &Transaction) -> Option<()> {
    let (key, message) = (&PublicKey::from_bytes(SUITE, &one.key).ok()?, &one.message.into());
    hq_scheme::verify(SUITE, &Signed { kind, key, slot: SLOT, message, signature: &one.signature })
        .ok()
}

/// In vector lanes, on rayon's threads.
pub fn verify_all(suite: Suite, kind: Kind, block: &[Transaction]) -> bool {
    let decode = |one: &Transaction| {
        Some((PublicKey::from_bytes(suite, &one.key).ok()?, one.message.into()))
    };
    let Some(decoded) = block.iter().map(decode).collect::<Option<Vec<_>>>() else { return false };
    let batch: Vec<_> = (decoded.iter().zip(block))
        .map(|((key, message), one)| Signed {
            kind,
            key,
            slot: SLOT,
            message,
            signature: &one.signature,
        })
        .collect();
    hq_scheme::verify_batch(suite, &batch).iter().all(|verdict| verdict.is_ok())
}
