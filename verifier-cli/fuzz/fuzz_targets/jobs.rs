//! The workers' wire formats: what is read can be written again, and a reply is safe to log.

#![no_main]

use std::sync::LazyLock;

use hq_circuits::Committee;
use hq_service::wire::{JobTicket, Order, Reply};

static COMMITTEE: LazyLock<Committee> = LazyLock::new(|| {
    Committee::from_json(include_bytes!("../../../fixtures/v1/committee.json")).unwrap().0
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(JobTicket { committee, .. }) = JobTicket::decode(bytes) {
        let again = JobTicket::decode(&JobTicket::encode(committee.clone()).unwrap()).unwrap();
        assert_eq!(again.committee, committee);
    }
    for committee in [Some(&*COMMITTEE), None] {
        let Ok(order) = Order::decode(bytes) else { break };
        let draft = order.draft.clone();
        // All that a worker does before it proves.
        if let Ok(again) = order.checked(committee, |task| Ok(Order::encode(task))) {
            assert!(Order::decode(&again).unwrap().draft == draft);
        }
    }
    // A line break cannot travel in a header.
    let worker = String::from_utf8_lossy(&bytes[..bytes.len().min(400)]).replace(['\r', '\n'], "");
    let (headers, _) = Reply { worker, stark: Err(String::new()) }.encode();
    let Reply { worker, stark } = Reply::decode(&headers, bytes);
    for text in [worker, stark.unwrap_err()] {
        assert!(text.len() <= 300 && text.bytes().all(|byte| matches!(byte, b' '..=b'~')));
    }
});
