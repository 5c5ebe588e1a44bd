//! `committee.json` and `public.json`: what is read can be written and read again.

#![no_main]

use hq_circuits::{Committee, Member};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok((committee, _)) = Committee::from_json(bytes) {
        let (again, warnings) = Committee::from_json(committee.to_json().as_bytes()).unwrap();
        assert_eq!(
            (again.id(), again.members(), warnings),
            (committee.id(), committee.members(), vec![])
        );
    }
    if let Ok((suite, member, _)) = Member::from_json(bytes) {
        let again = Member::from_json(member.to_json(suite).as_bytes()).unwrap();
        assert_eq!(again, (suite, member, vec![]));
    }
});
