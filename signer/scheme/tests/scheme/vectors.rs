//! Verdicts on our own test vectors and on the outside ones.

use hq_scheme::{
    Kind, Message, PublicKey, Signed, Suite, decode_hex, verify, verify_batch,
    verify_with_checkpoint,
};
use hq_testkit::{fixture, outside_vector};
use serde_json::Value;

fn accepts(suite: Suite, kind: Kind, case: &Value) -> Option<()> {
    let key = &PublicKey::from_hex(suite, case["public_key"].as_str()?).ok()?;
    let slot = u32::try_from(case["slot"].as_u64()?).ok()?;
    let message: &Message = &case["message"].as_str()?.parse().ok()?;
    let signature = &decode_hex(case["signature"].as_str()?).ok()?;
    let signed = Signed { kind, key, slot, message, signature };
    if let Some(known) = case["checkpoint"].as_str() {
        return verify_with_checkpoint(suite, &signed, Some(&known.parse().unwrap()))
            .ok()
            .map(drop);
    }
    let verdict = verify(suite, &signed);
    assert_eq!(verify_batch(suite, &[signed; 3]), [(); 3].map(|()| verdict.clone()));
    verdict.ok()
}

fn check(file: &[u8]) {
    let file: Value = serde_json::from_slice(file).unwrap();
    let suite = file["suite"].as_str().unwrap().parse().unwrap();
    let kind = file["kind"].as_str().map_or(Kind::Xmss, |kind| kind.parse().unwrap());
    for case in file["cases"].as_array().unwrap() {
        assert_eq!(
            accepts(suite, kind, case).is_some(),
            case["valid"],
            "{suite}: {}",
            case["name"]
        );
    }
}

#[test]
fn our_vectors_get_their_verdicts() {
    for suite in Suite::ALL {
        for kind in suite.kinds() {
            check(&std::fs::read(fixture(&format!("vectors/{suite}/{kind}.json"))).unwrap());
        }
    }
}

#[test]
#[ignore = "needs ../shared/vectors"]
fn with_vectors_outside_signatures_get_their_verdicts() {
    let names = ["poseidon2/signatures.json", "lean/signatures.json", "lean/upstream.json"];
    names.into_iter().map(outside_vector).for_each(|file| check(&file));
}
