//! A lean chain's state: each member is a key in it, and the committee can be stored and read again.

#![no_main]

use hq_circuits::Committee;

libfuzzer_sys::fuzz_target!(|state: &[u8]| {
    let Ok(committee) = hq_service::committee_from_state(state) else { return };
    for member in committee.members() {
        let key = member.public_key.to_bytes();
        assert!(state.windows(key.len()).any(|bytes| *bytes == key[..]));
    }
    assert_eq!(
        Committee::from_json(committee.to_json().as_bytes()).unwrap().0.id(),
        committee.id()
    );
});
