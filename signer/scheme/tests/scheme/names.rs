//! The names and codes that files hold.

use hq_scheme::{Kind, Suite};
use hq_suites::KoalaSuite;
use serde_json::json;

#[test]
fn each_suite_and_kind_keeps_its_name_and_code() {
    let suites = Suite::ALL.iter().map(|suite| (suite.code(), suite.name()));
    assert_eq!(
        Vec::from_iter(suites),
        [(0, "poseidon2"), (1, "lean"), (2, "goldilocks"), (3, "keccak")]
    );
    let kinds = Kind::ALL.iter().map(|kind| (kind.code(), kind.name()));
    assert_eq!(Vec::from_iter(kinds), [(0, "xmss"), (1, "bpqs")]);
    for &suite in Suite::ALL {
        assert_eq!(Suite::from_code(suite.code()), Some(suite));
        assert_eq!(json!(suite), suite.name());
        assert_eq!(format!("{suite:>12}"), format!("{:>12}", suite.name()));
    }
    assert_eq!(Suite::from_code(4), None);
    for &suite in KoalaSuite::ALL {
        assert_eq!(KoalaSuite::of(suite.into()), Some(suite));
    }
}

#[test]
fn a_name_is_read_in_any_case_and_an_unknown_one_is_quoted_briefly() {
    assert_eq!(" LEAN\n".parse(), Ok(Suite::Lean));
    assert_eq!(serde_json::from_value::<Kind>(json!(" Bpqs")).unwrap(), Kind::Bpqs);
    let error = "rsa".parse::<Kind>().unwrap_err().to_string();
    assert_eq!(error, r#"unknown kind "rsa", expected one of: xmss, bpqs"#);
    let error = serde_json::from_value::<Suite>(json!("x".repeat(10_000))).unwrap_err();
    assert!(error.to_string().len() < 300);
}
