//! `signatures.jsonl`: records come in order, and what is read can be written and read again.

#![no_main]

use hq_circuits::parse_signatures;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let records = parse_signatures(bytes);
    assert!(records.is_sorted_by_key(|record| record.line));
    for line in records.into_iter().filter_map(|record| record.value.ok()) {
        assert_eq!(parse_signatures(line.to_string().as_bytes())[0].value, Ok(line));
    }
});
