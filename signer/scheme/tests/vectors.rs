//! Verdicts on the outside test vectors, where that folder is beside the repository.

use std::path::Path;

use hq_scheme::{Kind, Message, PublicKey, Signed, Suite, decode_hex, verify};
use serde_json::Value;

fn accepts(suite: Suite, case: &Value) -> Option<()> {
    let key = PublicKey::from_hex(suite, case["public_key"].as_str()?).ok()?;
    let slot = u32::try_from(case["slot"].as_u64()?).ok()?;
    let message: Message = case["message"].as_str()?.parse().ok()?;
    let signature = &decode_hex(case["signature"].as_str()?).ok()?;
    verify(suite, &Signed { kind: Kind::Xmss, key: &key, slot, message: &message, signature }).ok()
}

#[test]
fn outside_vectors_get_their_verdicts() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/vectors");
    if !folder.is_dir() {
        return eprintln!("skipped: no outside vectors");
    }
    for name in ["poseidon2/signatures.json", "lean/signatures.json", "lean/upstream.json"] {
        let file: Value =
            serde_json::from_slice(&std::fs::read(folder.join(name)).unwrap()).unwrap();
        let suite = file["suite"].as_str().unwrap().parse().unwrap();
        for case in file["cases"].as_array().unwrap() {
            assert_eq!(accepts(suite, case).is_some(), case["valid"], "{name}: {}", case["name"]);
        }
    }
}
