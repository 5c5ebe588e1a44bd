//! The generic Winternitz scheme, in every combination.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use hq_keys::{ExtKey, OneTimeKey};
use hq_scheme::winternitz::{
    ChainHash, Checksum, EXT_SIGNATURES, Encoding, ParameterError, Poseidon, Sha256, Sha384,
    TargetSum, Winternitz,
};
use hq_scheme::{Message, Suite};
use hq_suites::winternitz::LevelPars;

fn flip(bytes: &[u8], at: usize) -> Vec<u8> {
    [&bytes[..at], &[bytes[at] ^ 1], &bytes[at + 1..]].concat()
}

fn round_trip(hash: impl ChainHash, encoding: impl Encoding) {
    let scheme = Winternitz::new(hash, encoding).unwrap();
    let (key, message) = (OneTimeKey::generate(&scheme).unwrap(), &[1; 32].into());
    let (public, signature) = (key.public_key(), key.sign(message));
    assert_eq!(scheme.verify(&public, message, &signature), Ok(()));
    assert!(scheme.verify(&public, &[2; 32].into(), &signature).is_err());
    assert!(scheme.verify(&public, message, &signature[1..]).is_err());
    for at in [0, signature.len() / 2, signature.len() - 1] {
        assert!(scheme.verify(&public, message, &flip(&signature, at)).is_err());
    }
    for at in [0, public.len() - 1] {
        assert!(scheme.verify(&flip(&public, at), message, &signature).is_err());
    }
}

fn every_encoding<H: ChainHash + Copy>(hash: H) {
    for bits in [1, 2, 4, 8] {
        round_trip(hash, Checksum::new(bits, H::MESSAGE_BITS).unwrap());
        round_trip(hash, TargetSum::new(bits, H::MESSAGE_BITS).unwrap());
    }
}

#[test]
fn every_hash_signs_with_every_encoding() {
    every_encoding(Sha256);
    every_encoding(Sha384);
    Suite::ALL.iter().filter_map(|&suite| Poseidon::new(suite)).for_each(every_encoding);
}

fn extend<H: ChainHash>(hash: H, encoding: impl Encoding) {
    let scheme = Winternitz::new(hash, encoding).unwrap();
    let link = (scheme.encoding().chains() + 2) * H::BYTES;
    for key in [ExtKey::generate(&scheme), ExtKey::generate_cached(&scheme)] {
        let mut key = key.unwrap();
        let public = key.public_key();
        for links in 1..=3 {
            let message = &[links as u8; 32].into();
            let signature = key.sign(message).unwrap();
            let valid = |signature: &[u8]| scheme.verify_ext(&public, message, signature).is_ok();
            assert_eq!(signature.len(), links * link);
            assert!(valid(&signature));
            assert!(scheme.verify_ext(&public, &[0; 32].into(), &signature).is_err());
            for at in
                (0..links).flat_map(|number| [0, link / 2, link - 4].map(|at| number * link + at))
            {
                assert!(!valid(&flip(&signature, at)));
            }
            assert!(!valid(&signature[link..]) && !valid(&signature[..signature.len() - link]));
            assert!(!valid(&[&signature[..], &[0]].concat()));
            for at in [0, H::BYTES] {
                assert!(scheme.verify_ext(&flip(&public, at), message, &signature).is_err());
            }
        }
    }
}

#[test]
fn an_ext_key_signs_again_and_again_with_cached_chains_or_without() {
    extend(Sha256, Checksum::new(8, 256).unwrap());
    extend(Sha384, TargetSum::new(2, 384).unwrap());
    extend(Poseidon::new(Suite::Poseidon2).unwrap(), Checksum::new(4, 192).unwrap());
}

/// Else a certificate could pass for a message's signature, or one level's for another's.
#[test]
fn no_two_roles_or_levels_share_a_parameter() {
    let scheme = Winternitz::new(Sha256, Checksum::new(4, 256).unwrap()).unwrap();
    let levels = (0..EXT_SIGNATURES).map(|number| LevelPars::new(scheme.hash(), &[1; 32], number));
    let pars: HashSet<_> =
        levels.flat_map(|level| [level.message, level.fallback, level.node]).collect();
    assert_eq!(pars.len(), 3 * usize::from(EXT_SIGNATURES));
}

#[test]
fn an_ext_key_stops_at_the_most_that_a_verifier_takes() {
    let scheme = Winternitz::new(Sha256, Checksum::new(2, 128).unwrap()).unwrap();
    let (mut key, message) = (ExtKey::generate(&scheme).unwrap(), &[1; 32].into());
    let last =
        (0..EXT_SIGNATURES).map(|_| key.sign(message).unwrap()).reduce(|_, next| next).unwrap();
    assert_eq!(scheme.verify_ext(&key.public_key(), message, &last), Ok(()));
    assert_eq!(key.sign(message), None);
    let refusal = scheme.verify_ext(&key.public_key(), message, &last.repeat(2)).unwrap_err();
    assert!(refusal.to_string().contains("too many links"), "{refusal}");
}

/// SHA-256, except that it panics on the message of zeros.
struct Fragile;

impl ChainHash for Fragile {
    type Digest = [u8; 32];
    const BYTES: usize = Sha256::BYTES;
    const MESSAGE_BITS: usize = Sha256::MESSAGE_BITS;

    fn sample(&self, random: &[u8; 128]) -> [u8; 32] {
        Sha256.sample(random)
    }
    fn encode(&self, digest: &[u8; 32], out: &mut Vec<u8>) {
        Sha256.encode(digest, out);
    }
    fn decode(&self, bytes: &[u8]) -> Option<[u8; 32]> {
        Sha256.decode(bytes)
    }
    fn step(&self, par: &[u8; 32], chain: u16, position: u8, before: &[u8; 32]) -> [u8; 32] {
        Sha256.step(par, chain, position, before)
    }
    fn root(&self, par: &[u8; 32], ends: &[[u8; 32]]) -> [u8; 32] {
        Sha256.root(par, ends)
    }
    fn message(&self, par: &[u8; 32], rho: &[u8; 32], message: &Message) -> Option<Vec<u8>> {
        assert_ne!(*message, [0; 32].into());
        Sha256.message(par, rho, message)
    }
}

#[test]
fn an_ext_key_is_spent_once_its_hash_has_panicked() {
    let scheme = Winternitz::new(Fragile, Checksum::new(4, 256).unwrap()).unwrap();
    let mut key = ExtKey::generate(&scheme).unwrap();
    assert!(key.sign(&[1; 32].into()).is_some());
    assert!(catch_unwind(AssertUnwindSafe(|| key.sign(&[0; 32].into()))).is_err());
    assert_eq!(key.sign(&[2; 32].into()), None);
}

#[test]
fn chain_counts_are_the_published_ones() {
    assert_eq!(
        [1, 2, 4, 8].map(|bits| Checksum::new(bits, 155).unwrap().chains()),
        [163, 82, 42, 22]
    );
    assert_eq!(
        [1, 2, 4, 8].map(|bits| TargetSum::new(bits, 155).unwrap().chains()),
        [155, 78, 39, 20]
    );
    assert_eq!(Checksum::new(4, 256).unwrap().chains(), 67);
}

/// Anyone can move a value up its chain, so that must never give another codeword.
#[test]
fn raising_a_chunk_lowers_the_checksum() {
    for bits in [1, 2, 4, 8] {
        let (encoding, mut hash) = (Checksum::new(bits, 128).unwrap(), [0u8; 16]);
        let mut earlier = vec![encoding.encode(&hash).unwrap()];
        for bit in 0..128 {
            hash[bit / 8] |= 1 << (bit % 8);
            let raised = encoding.encode(&hash).unwrap();
            assert!(earlier.iter().all(|old| old.iter().zip(&raised).any(|(old, new)| new < old)));
            earlier.push(raised);
        }
    }
}

#[test]
fn weak_or_impossible_parameters_are_refused() {
    assert_eq!(Checksum::new(3, 256).err(), Some(ParameterError::ChunkBits(3)));
    assert_eq!(TargetSum::new(4, 64).err(), Some(ParameterError::MessageBits(64)));
    let short = Winternitz::new(Sha256, Checksum::new(8, 257).unwrap()).err();
    assert_eq!(short, Some(ParameterError::ShortHash { needed: 264, available: 256 }));
}
