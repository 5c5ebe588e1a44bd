//! The comparison with leanVM. It checks what each side proved and signed, and no time.

use hq_testkit::Sandbox;

use crate::benchmark;

#[test]
#[ignore = "needs py-lean-pq"]
fn with_leanvm_both_prove_and_sign_the_same_input() {
    let printed = benchmark(&Sandbox::default(), "leanvm --leanvm-counts 2 --repeat 1", 0).stdout;
    for row in ["| 2 signatures: verifying, ms |", "| A later signature", "| Proving 8 over 2 |"] {
        assert!(printed.contains(row), "{printed}");
    }
}
