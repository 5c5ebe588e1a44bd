//! Clocks for what runs in this process.

use std::hint::black_box;
use std::time::Instant;

use crate::failure::Result;
use crate::lab::{CHECKS, Case, Lab, median, repeat_briefly};

const PAIRS: usize = 45;

/// The work's result and its milliseconds.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let started = Instant::now();
    (black_box(work()), started.elapsed().as_secs_f64() * 1e3)
}

/// The median milliseconds of a check that must pass.
pub fn check_ms(check: impl Fn() -> bool) -> Result<f64> {
    repeat_briefly(CHECKS, |_| check_once(&check)).map(median)
}

/// How many times as fast as `rival` the proof is checked. The two take turns, since a machine's
/// speed drifts by more than they differ.
pub fn proof_check_lead(
    lab: &Lab<'_>,
    case: &Case,
    trust: &str,
    rival: impl Fn() -> bool,
) -> Result<f64> {
    repeat_briefly(PAIRS, |_| Ok(check_once(&rival)? / lab.verify_once_ms(case, trust)?))
        .map(median)
}

fn check_once(check: impl Fn() -> bool) -> Result<f64> {
    match timed(check) {
        (true, ms) => Ok(ms),
        (false, _) => Err("valid signatures were refused".into()),
    }
}
