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
    if let Ok(checkpoint) = Checkpoint::from_bytes(signature) {
        assert_eq!(checkpoint.to_bytes(), signature);
    }
});
