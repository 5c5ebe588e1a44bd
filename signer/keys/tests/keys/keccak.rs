//! The `keccak` suite's test vectors. Those for the encoding are right in every other hash.

use hq_keys::testing;
use hq_scheme::{InvalidSignature, Kind, Signed, Suite, verify};
use hq_suites::keccak::sponge::{WIDTH, bytes, hash_vectors};
use hq_suites::keccak::{
    CHAIN_END, CHAINS, Context, HEIGHT, Keccak, Key, Layer, LayerSignature, Payload, Signature,
    TARGET_SUM, Word,
};
use hq_suites::{LeafInput, MessageInput, OneTimeHash, Parent, TreeHash, wots};
use serde_json::Value;

use crate::vectors::{Case, SLOT, message};

const PAR: Word = [0x50; 16];

/// What a digest holds: the sum of the 58 digits that count, and the six spare ones.
#[derive(Clone, Copy)]
struct Encoding {
    sum: usize,
    spare: u128,
}

const VALID: Encoding = Encoding { sum: TARGET_SUM, spare: 0 };
const FAULTS: [(&str, Encoding); 5] = [
    ("sum-105", Encoding { sum: 105, ..VALID }),
    ("sum-107", Encoding { sum: 107, ..VALID }),
    ("digit-58", Encoding { spare: 1, ..VALID }),
    ("digit-63", Encoding { spare: 2 << 10, ..VALID }),
    ("sum-106-with-digit-58", Encoding { sum: 105, spare: 1 }),
];

/// The first `rho` whose digest has `encoding`, and its digits.
fn search(context: Context, payload: Payload, encoding: Encoding) -> (Word, [usize; CHAINS]) {
    let blank = Keccak::digest_input(&MessageInput { par: PAR, context, payload, rho: [0; 16] });
    let mut input = Vec::from_iter(blank.iter().map(|&lane| [lane; WIDTH]));
    let attempt = |first: u64| {
        input[blank.len() - 2] = std::array::from_fn(|at| first + at as u64);
        let [low, high, ..] = hash_vectors(&input);
        (0..WIDTH).find_map(|at| {
            let digest = u128::from(high[at]) << 64 | u128::from(low[at]);
            let digest = (digest >> 116 == encoding.spare).then_some(digest)?;
            let digits = std::array::from_fn(|chain| (digest >> (2 * chain)) as usize & 3);
            let rho = bytes(&[first + at as u64, 0]);
            (digits.iter().sum::<usize>() == encoding.sum).then_some((rho, digits))
        })
    };
    (0..).step_by(WIDTH).find_map(attempt).unwrap()
}

/// A layer that signs `payload`, and the root that a verifier gets who lets its digits pass.
fn layer(layer: Layer, payload: Payload, encoding: Encoding) -> (LayerSignature, Word) {
    let context = layer.key_of(SLOT);
    let (rho, digits) = search(context, payload, encoding);
    let values: [Word; CHAINS] = std::array::from_fn(|chain| [chain as u8; 16]);
    let ends = &std::array::from_fn(|chain| {
        (digits[chain] + 1..=CHAIN_END).fold(values[chain], |value, position| {
            Keccak.chain_hashes(&[Keccak::chain_input(&PAR, &context, chain, position, &value)])[0]
        })
    });
    let (leaf, ()) = Keccak.leaf_hashes(&[LeafInput { par: &PAR, context: &context, ends }])[0];
    let path: [Word; HEIGHT] = std::array::from_fn(|level| [0xa0 + level as u8; 16]);
    let root = (layer.lowest_level()..).zip(&path).fold(leaf, |node, (level, sibling)| {
        Keccak.parents([Parent::on_path(&PAR, SLOT, level, &node, sibling)].into_iter())[0]
    });
    (LayerSignature { wots: wots::Signature { rho, values }, path }, root)
}

fn encoding_cases() -> Vec<Value> {
    let bottom = |encoding| layer(Layer::Bottom, Payload::Message(message()), encoding);
    let case = |(bottom, root): (LayerSignature, Word), encoding| {
        let (top, root) = layer(Layer::Top, Payload::BottomRoot(root), encoding);
        let signature = Signature { slot: SLOT, layers: [bottom, top] }.encode();
        Case::new(Key { root, par: PAR }.into(), SLOT, signature)
    };
    let good = bottom(VALID);
    let mut cases = vec![case(good.clone(), VALID).json("both-encodings-valid", true)];
    for (name, fault) in FAULTS {
        cases.push(case(bottom(fault), VALID).json(&format!("bottom-{name}"), false));
        cases.push(case(good.clone(), fault).json(&format!("top-{name}"), false));
    }
    cases
}

pub fn cases() -> Vec<Value> {
    let [first, good, last] = [0, SLOT, u32::MAX].map(|slot| Case::xmss(Suite::Keccak, slot));
    let mut cases = vec![
        first.json("first-slot", true),
        good.json("typical", true),
        last.json("last-slot", true),
    ];
    cases.extend(good.common_faults());
    cases.push(good.broken("other-slot-in-both-places", |case| {
        (case.slot, case.signature[0]) = (case.slot ^ 1, case.signature[0] ^ 1);
    }));
    let words = [("rho", 4), ("value", 20), ("sibling", 948)];
    for ((name, at), (layer, start)) in
        words.into_iter().flat_map(|word| [("bottom", 0), ("top", 1200)].map(|layer| (word, layer)))
    {
        let change = |case: &mut Case| case.signature[start + at] ^= 1;
        cases.push(good.broken(&format!("{layer}-{name}-changed"), change));
    }
    cases.extend(encoding_cases());
    cases
}

#[test]
fn a_signature_names_its_slot_and_is_never_bpqs() {
    let message = &message();
    let (key, signature) = &testing::xmss(Suite::Keccak, 2, 5, message);
    let good = Signed { kind: Kind::Xmss, key, slot: 5, message, signature };
    let verdict = verify(Suite::Keccak, &Signed { slot: 6, ..good });
    assert_eq!(verdict, Err(InvalidSignature::OtherSlot { named: 5, slot: 6 }));
    let error = verify(Suite::Keccak, &Signed { kind: Kind::Bpqs, ..good }).unwrap_err();
    assert!(error.to_string().contains("has no BPQS keys"), "{error}");
}
