//! The `keccak` suite's sponge and committee tree, against a Keccak-256 of bytes.

use hq_scheme::{Kind, ParseError, PublicKey, Suite};
use hq_suites::CommitteeTree;
use hq_suites::keccak::sponge::{self, WIDTH};
use p3_keccak::Keccak256Hash;
use p3_symmetric::CryptographicHasher;

fn keccak(parts: &[&[u8]]) -> [u8; 32] {
    Keccak256Hash.hash_slice(&parts.concat())
}

#[test]
fn every_length_hashes_as_its_bytes_do() {
    for length in 0..=2 * sponge::RATE as u64 + 1 {
        let input = |one: u64| Vec::from_iter((0..length).map(|at| !(at << 40) ^ one));
        let inputs = Vec::from_iter((0..=WIDTH as u64).map(input));
        let hashes = sponge::hash_each(&inputs);
        for (input, hash) in inputs.iter().zip(&hashes) {
            let bytes = Vec::from_iter(input.iter().flat_map(|lane| lane.to_le_bytes()));
            assert_eq!(sponge::bytes(hash), keccak(&[&bytes]), "{length} lanes");
        }
        let vector = |lane| std::array::from_fn(|at| inputs[at][lane]);
        let vectors = sponge::hash_vectors(&Vec::from_iter((0..length as usize).map(vector)));
        assert!((0..WIDTH).all(|at| vectors.map(|lane| lane[at]) == hashes[at]), "{length} lanes");
    }
}

/// As `docs/keccak.md` defines it.
fn node(keys: &[PublicKey], height: u64, (depth, index): (u64, u64)) -> [u8; 32] {
    match keys.get((index << (height - depth)) as usize) {
        None => [0; 32],
        Some(key) if depth == height => keccak(&[b"hqmember", &key.to_bytes()]),
        Some(_) => {
            let [left, right] =
                [0, 1].map(|side| node(keys, height, (depth + 1, 2 * index + side)));
            keccak(&[b"hqparent", &depth.to_le_bytes(), &index.to_le_bytes(), &left, &right])
        }
    }
}

#[test]
fn a_committees_root_is_the_documented_one() {
    let key =
        |at: u32| PublicKey::from_bytes(Suite::Keccak, &keccak(&[&at.to_le_bytes()])).unwrap();
    for (members, height) in [(1, 0), (2, 1), (5, 3), (700, 10)] {
        let keys = Vec::from_iter((0..members).map(key));
        let tree = CommitteeTree::new(Suite::Keccak, keys.iter().map(|key| (Kind::Xmss, key)));
        assert_eq!(tree.unwrap().node(0, 0), node(&keys, height, (0, 0)), "{members} members");
    }
    let mixed = [(Kind::Xmss, &key(0)), (Kind::Bpqs, &key(1))];
    let refusal = CommitteeTree::new(Suite::Keccak, mixed.into_iter()).unwrap_err();
    assert_eq!(refusal, (1, ParseError::NoBpqs));
}
