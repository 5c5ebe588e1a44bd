//! The generic Winternitz scheme, in every combination.

use hq_keys::OneTimeKey;
use hq_scheme::Suite;
use hq_scheme::winternitz::{
    ChainHash, Checksum, Encoding, ParameterError, Poseidon, Sha256, Sha384, TargetSum, Winternitz,
};

fn round_trip(hash: impl ChainHash, encoding: impl Encoding) {
    let scheme = Winternitz::new(hash, encoding).unwrap();
    let (key, message) = (OneTimeKey::generate(&scheme).unwrap(), &[1; 32].into());
    let (public, signature) = (key.public_key(), key.sign(message));
    assert_eq!(scheme.verify(&public, message, &signature), Ok(()));
    assert!(scheme.verify(&public, &[2; 32].into(), &signature).is_err());
    assert!(scheme.verify(&public, message, &signature[1..]).is_err());
    let flip =
        |bytes: &[u8], at: usize| [&bytes[..at], &[bytes[at] ^ 1], &bytes[at + 1..]].concat();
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
