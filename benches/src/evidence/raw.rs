//! The time to verify signatures with no proof, which the curves are compared with.

use hq_keys::{SampleOptions, sample};
use hq_scheme::{Kind, Suite};

use super::schemes::{Transaction, ours};
use super::timing::check_ms;
use crate::failure::Result;

/// Past this count the signatures repeat, and each is still checked anew.
const DISTINCT: usize = 1024;

pub fn verify_ms(suite: &str, count: usize) -> Result<f64> {
    let suite: Suite = suite.parse()?;
    let mut options = SampleOptions::new(DISTINCT.min(count));
    (options.suite, options.slot) = (suite, ours::SLOT);
    let sample = sample(&options)?;
    let signed = sample.signatures.iter().map(|one| Transaction {
        key: sample.members[one.member].1.to_bytes(),
        message: *one.message.as_bytes(),
        signature: one.bytes.clone(),
    });
    let all: Vec<_> = signed.cycle().take(count).collect();
    check_ms(|| ours::verify_all(suite, Kind::Xmss, &all))
}
