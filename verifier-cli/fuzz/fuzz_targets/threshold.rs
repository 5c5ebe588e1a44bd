//! Thresholds: none asks for nothing, or for more than there is.

#![no_main]

use std::sync::LazyLock;

use hq_circuits::{Committee, Quorum, Threshold};

static HEAVIEST: LazyLock<Committee> = LazyLock::new(|| {
    let file = include_str!("../../../fixtures/v1/committee.json");
    let file = file.replace(r#""weight":1"#, &format!(r#""weight":{}"#, u64::MAX));
    Committee::from_json(file.as_bytes()).unwrap().0
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(threshold) = text.parse::<Threshold>() else { return };
    assert_eq!(threshold.to_string().parse(), Ok(threshold));
    if let Ok::<Quorum, _>(quorum) = threshold.quorum(HEAVIEST.summary()) {
        assert!(!quorum.is_reached(0, 0));
        assert!(quorum.is_reached(HEAVIEST.members().len(), HEAVIEST.total_weight()));
    }
});
