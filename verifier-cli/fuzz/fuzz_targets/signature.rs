//! XMSS and BPQS signatures and checkpoints: nothing verifies under a key that nobody holds.

#![no_main]

use hq_scheme::{Checkpoint, Kind, PublicKey, Signed, Suite, provable, verify};

libfuzzer_sys::fuzz_target!(|signature: &[u8]| {
    let suite = Suite::default();
    let (key, message) = (&PublicKey::from_bytes(suite, &[1; 52]).unwrap(), &[0x11; 32].into());
    for &kind in Kind::ALL {
        let _ = provable(suite, kind, signature);
        assert!(verify(suite, &Signed { kind, key, slot: 3, message, signature }).is_err());
    }
    let key = &PublicKey::from_bytes(Suite::Keccak, &[1; 32]).unwrap();
    let slot = signature.first_chunk().map_or(0, |&slot| u32::from_le_bytes(slot));
    let signed = Signed { kind: Kind::Xmss, key, slot, message, signature };
    assert!(verify(Suite::Keccak, &signed).is_err());
    if let Ok(checkpoint) = Checkpoint::from_bytes(signature) {
        assert_eq!(checkpoint.to_bytes(), signature);
    }
});
