//! The `keccak` suite against other implementations.

use hq_scheme::{Kind, PublicKey, Signed, Suite, decode_hex, verify};
use serde_json::Value;

#[test]
#[ignore = "needs ../shared/vectors"]
fn with_vectors_the_known_answer_verifies() {
    let file = hq_testkit::outside_vector("keccak/known-answer.json");
    let file: Value = serde_json::from_slice(&file).unwrap();
    let text = |field: &str| file[field].as_str().unwrap();
    let key = &PublicKey::from_hex(Suite::Keccak, text("public_key")).unwrap();
    let (message, signature) =
        (&text("message").parse().unwrap(), &decode_hex(text("signature")).unwrap());
    let slot = file["leaf_index"].as_u64().unwrap() as u32;
    verify(Suite::Keccak, &Signed { kind: Kind::Xmss, key, slot, message, signature }).unwrap();
}
