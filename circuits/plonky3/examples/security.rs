//! Prints each error term of the named shapes, such as `balanced/vote/1024`, or of the weakest.
//!
//! The quantum column applies the generic speed-ups to each term: a square root to a search for a
//! lucky challenge, and a cube root of the digest space to a search for a collision.

use hq_plonky3::{Circuit, Shape};
use hq_statement::StarkError;
use hq_suites::KoalaSuite;

fn main() -> Result<(), StarkError> {
    let named: Vec<String> = std::env::args().skip(1).collect();
    let mut reports = Vec::new();
    for shape in Shape::all().filter(|shape| named.is_empty() || named.contains(&shape.to_string()))
    {
        let report = Circuit::new(KoalaSuite::Poseidon2, shape, ())?.security()?;
        reports.push((report.security_bits().unwrap_or(0.0), shape, report));
    }
    if named.is_empty() {
        reports.sort_by(|a, b| a.0.total_cmp(&b.0));
        reports.truncate(1);
    }
    for (composed, shape, report) in reports {
        println!("{:40} classical  quantum", shape.to_string());
        let mut quantum_error = 0.0;
        for term in report.terms() {
            let bits = term.bits.bits();
            let quantum = bits * if term.label.ends_with("collision") { 2.0 / 3.0 } else { 0.5 };
            quantum_error += (-2.0 * quantum).exp2();
            println!("  {:38} {bits:9.1} {quantum:8.1}", term.label);
        }
        println!("  {:38} {composed:9.1} {:8.1}", "composed", -quantum_error.log2() / 2.0);
    }
    Ok(())
}
