//! `signatures.jsonl`.

use hq_committee::{SignatureLine, parse_signatures};
use serde_json::Value;

fn line(member: u32) -> SignatureLine {
    SignatureLine::by_member(member, 1200, [0xab; 32].into(), vec![0xcd; 40])
}

fn object(member: u32) -> Value {
    serde_json::from_str(&line(member).to_string()).unwrap()
}

/// Each record's line, and its member if it was read.
fn outline(text: &str) -> Vec<(usize, Option<u32>)> {
    let records = parse_signatures(text.as_bytes()).into_iter();
    records.map(|record| (record.line, record.value.ok().and_then(|line| line.member))).collect()
}

#[test]
fn every_layout_reads_as_the_clean_file() {
    let clean = format!("{}\n{}\n", line(0), line(1));
    let array = Value::from(vec![object(0), object(1)]);
    let layouts = [
        format!("{:#}\n{:#}", object(0), object(1)),
        format!("{}{}", line(0), line(1)),
        format!("\u{feff}{}\n\u{feff}{}\n", line(0), line(1)),
        format!("{array}"),
        format!("{array:#}"),
        clean.replace("1200", "\"1200\""),
        clean.replace("0x", "").replace("cd", "CD"),
        clean.replace("\"slot\"", "\"notes\": [\n{\"a\": \"}\"}\n], \"slot\""),
        clean,
    ];
    for bytes in layouts.iter().flat_map(|text| crate::resaved(text)) {
        let read: Vec<_> = parse_signatures(&bytes).into_iter().map(|one| one.value).collect();
        assert_eq!(read, [Ok(line(0)), Ok(line(1))], "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_line_cut_anywhere_costs_only_itself() {
    let whole = line(1).to_string();
    for cut in 1..whole.len() {
        let text = format!("{}\n{}\n{}\n{}", line(0), &whole[..cut], line(2), line(3));
        assert_eq!(outline(&text), [(1, Some(0)), (2, None), (3, Some(2)), (4, Some(3))], "{cut}");
    }
}

#[test]
fn a_broken_pretty_object_is_one_record() {
    let broken = format!("{:#}", object(1)).replacen(',', "", 1);
    let text = format!("{:#}\n{broken}\nno JSON\n{:#}", object(0), object(2));
    assert_eq!(outline(&text), [(1, Some(0)), (7, None), (13, None), (14, Some(2))]);
}

#[test]
fn a_bad_field_is_named() {
    for (from, to, cause) in [
        ("1200", "4294967296", "slot 4294967296 is not below 2^32"),
        ("\"slot\"", "\"solt\"", "missing field `slot`"),
        ("\"member\"", "\"slot\"", "duplicate field `slot`"),
        ("0xab", "0x", "message: the message has 31 bytes"),
        ("0xcd", "0xzz", "signature: not hex"),
    ] {
        let records = parse_signatures(line(0).to_string().replace(from, to).as_bytes());
        let error = records[0].value.as_ref().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn unclosed_objects_are_not_searched_again_for_each() {
    let text = format!("{}{}", "{\"a\":\n".repeat(60_000), line(7));
    let records = outline(&text);
    assert_eq!((records.len(), records.last()), (60_001, Some(&(60_001, Some(7)))));
}

#[test]
fn a_file_of_another_kind_is_left_early() {
    for junk in ["x\n", "{}"] {
        let records = parse_signatures(junk.repeat(200_000).as_bytes());
        let last = records.last().unwrap().value.as_ref().unwrap_err().to_string();
        assert!(records.len() < 70_000 && last.contains("the rest of the file is not read"));
    }
}
