//! The signatures that a quantum computer breaks, for reference.

use blst::min_pk::{AggregateSignature, PublicKey, SecretKey, Signature};
use blst::{BLST_ERROR, Pairing, blst_p1_affine, blst_p2_affine};
use rayon::prelude::*;

use super::{Message, Scheme, Transaction, debug, random};
use crate::failure::Result;

/// The ciphersuite of Ethereum's validators, whose keys are checked once, when they register.
const BLS_SUITE: &[u8] = b"BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_";

pub fn ed25519() -> Scheme {
    use ed25519_dalek::{Signature, Signer, SigningKey, Verifier, VerifyingKey};
    let generate = |_| {
        let key = SigningKey::from_bytes(&random()?);
        let public = key.verifying_key().to_bytes().to_vec();
        Ok((public, move |message: &Message| Ok(key.sign(message).to_bytes().to_vec())))
    };
    Scheme::new("Ed25519", "ed25519-dalek", [32, 64], generate, |one| {
        let key = VerifyingKey::try_from(&one.key[..]).ok()?;
        key.verify(&one.message, &Signature::from_slice(&one.signature).ok()?).ok()
    })
}

pub fn ecdsa() -> Scheme {
    use secp256k1::{Message as Digest, PublicKey, SecretKey, ecdsa};
    let generate = |_| {
        let key = SecretKey::from_secret_bytes(random()?)?;
        Ok((PublicKey::from_secret_key(&key).serialize().to_vec(), move |message: &Message| {
            Ok(ecdsa::sign(Digest::from_digest(*message), &key).serialize_compact().to_vec())
        }))
    };
    Scheme::new("ECDSA secp256k1", "secp256k1", [33, 64], generate, |one| {
        let signature = ecdsa::Signature::from_compact(&one.signature).ok()?;
        let key = PublicKey::from_slice(&one.key).ok()?;
        ecdsa::verify(&signature, Digest::from_digest(one.message), &key).ok()
    })
}

/// PKCS #1 v1.5. The public key is the modulus, as the exponent is always 65,537.
pub fn rsa() -> Scheme {
    use rsa::sha2::Sha256;
    use rsa::traits::PublicKeyParts;
    use rsa::{BoxedUint, Generate, PrivateKey, PublicKey};
    let generate = |_| {
        let key = PrivateKey::generate();
        let public = key.n_bytes().to_vec();
        Ok((public, move |message: &Message| Ok(key.pkcs1v15_sign_prehash::<Sha256>(message)?)))
    };
    Scheme::new("RSA-3072", "rsa", [384, 384], generate, |one| {
        let modulus = BoxedUint::from_be_slice(&one.key, 3072).ok()?;
        let key = PublicKey::new(modulus, 65537u32.into()).ok()?;
        key.pkcs1v15_verify_prehash::<Sha256>(&one.message, &one.signature).ok()
    })
}

pub fn bls() -> Scheme {
    let generate = |_| {
        let key = SecretKey::key_gen(&random()?, &[]).map_err(debug)?;
        Ok((key.sk_to_pk().compress().to_vec(), move |message: &Message| {
            Ok(key.sign(message, BLS_SUITE, &[]).compress().to_vec())
        }))
    };
    Scheme::new("BLS12-381", "blst", [48, 96], generate, |one| {
        let (key, signature) =
            (PublicKey::uncompress(&one.key), Signature::uncompress(&one.signature));
        let verdict = signature.ok()?.verify(true, &one.message, BLS_SUITE, &[], &key.ok()?, false);
        (verdict == BLST_ERROR::BLST_SUCCESS).then_some(())
    })
}

pub fn aggregate_bls(block: &[Transaction]) -> Result<Vec<u8>> {
    let signatures: Vec<_> = block.iter().map(|one| &one.signature[..]).collect();
    let sum = AggregateSignature::aggregate_serialized(&signatures, false).map_err(debug)?;
    Ok(sum.to_signature().compress().to_vec())
}

/// As `aggregate_verify` does, but on rayon's threads, whose number the caller sets.
pub fn verify_bls(block: &[Transaction], aggregate: &[u8]) -> Option<()> {
    let signature: blst_p2_affine = Signature::sig_validate(aggregate, true).ok()?.into();
    let succeeded = |status| (status == BLST_ERROR::BLST_SUCCESS).then_some(());
    let pair = |(share, transactions): (usize, &[Transaction])| {
        let mut pairing = Pairing::new(true, BLS_SUITE);
        for (at, one) in transactions.iter().enumerate() {
            let key: blst_p1_affine = PublicKey::uncompress(&one.key).ok()?.into();
            let once: &dyn std::any::Any = if (share, at) == (0, 0) { &signature } else { &() };
            succeeded(pairing.aggregate(&key, false, once, false, &one.message, &[]))?;
        }
        pairing.commit();
        Some(pairing)
    };
    let shares = block.par_chunks(block.len().div_ceil(rayon::current_num_threads()));
    let merge =
        |mut all: Pairing<'static>, one: Pairing<'static>| succeeded(all.merge(&one)).map(|()| all);
    shares.enumerate().map(pair).try_reduce_with(merge)??.finalverify(None).then_some(())
}
