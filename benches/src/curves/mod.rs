//! Proofs by signature count, for each suite and profile, beside the peer and the raw signatures.

mod report;

use std::fs;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::args::{CurvesArgs, PROFILES, SUITES};
use crate::failure::Result;
use crate::figures::Figures;
use crate::lab::{Case, Lab};

const RAW: &str = "raw signatures";
const PEER: &str = "leanMultisig";
/// Each with the profile of ours that it is run beside.
const PEER_RATES: [(&str, &str); 2] = [("rate 1/4", "balanced"), ("rate 1/2", "fast")];
/// Every curve gets this far before any goes further.
const COMMON: usize = 1024;

#[derive(Serialize, Deserialize)]
pub struct Curves {
    machine: String,
    points: Vec<Point>,
}

#[derive(Default, Serialize, Deserialize)]
struct Point {
    /// Or [`PEER`].
    suite: String,
    /// Or [`RAW`], or one of [`PEER_RATES`].
    profile: String,
    signatures: usize,
    proofs_made: usize,
    kib: f64,
    prove_seconds: Option<f64>,
    verify_ms: Option<f64>,
    peak_mib: Option<f64>,
    bits: Option<f64>,
}

impl Point {
    fn new(suite: &str, profile: &str, signatures: usize) -> Self {
        Self { suite: suite.into(), profile: profile.into(), signatures, ..Self::default() }
    }
}

impl Curves {
    /// In ascending order of count.
    fn curve(&self, suite: &str, profile: &str) -> Vec<&Point> {
        let same = |point: &&Point| point.suite == suite && point.profile == profile;
        let mut points: Vec<_> = self.points.iter().filter(same).collect();
        points.sort_by_key(|point| point.signatures);
        points
    }

    fn point(&self, suite: &str, profile: &str, signatures: usize) -> Option<&Point> {
        self.curve(suite, profile).into_iter().find(|point| point.signatures == signatures)
    }

    fn has(&self, wanted: &Point) -> bool {
        self.point(&wanted.suite, &wanted.profile, wanted.signatures).is_some()
    }

    /// In proportion to the curve's last point, and half as much again for sampling and merging.
    fn expected_seconds(&self, next: &Point) -> f64 {
        self.curve(&next.suite, &next.profile).last().map_or(0.0, |last| {
            1.5 * last.prove_seconds.unwrap_or(0.0) * next.signatures as f64
                / last.signatures as f64
        })
    }
}

pub fn measure(lab: &Lab<'_>) -> Result<Curves> {
    let (options, folder) = (&lab.args.curves, &lab.args.out);
    let (machine, started) = (lab.describe()?, Instant::now());
    let mut curves = Curves { machine: machine.clone(), points: Vec::new() };
    if options.resume {
        curves = Curves::load(folder)?;
        if curves.machine != machine {
            let saved = curves.machine;
            return Err(format!("cannot resume: the points are from {saved}, not {machine}").into());
        }
    }
    for point in plan(options) {
        if curves.has(&point) {
            continue;
        }
        let name = format!("{}, {}, {}", point.suite, point.profile, point.signatures);
        let end = started.elapsed().as_secs_f64() + curves.expected_seconds(&point);
        if options.minutes.is_some_and(|minutes| end > 60.0 * f64::from(minutes)) {
            eprintln!("{name}: left out for want of time; --resume adds it");
            continue;
        }
        let measured =
            if point.suite == PEER { peer(lab, point)? } else { Some(prove(lab, point)?) };
        if let Some(point) = measured {
            eprintln!("{name}: done after {} s", started.elapsed().as_secs());
            curves.points.push(point);
            curves.save(folder)?;
        }
    }
    // Last, or their memory would count as the provers'.
    for suite in &options.suite {
        raw(lab, &mut curves, suite)?;
    }
    Ok(curves)
}

/// By count, so that a slow spell of the machine weighs on all curves alike. Past [`COMMON`] the
/// default suite and profile come first, in case time runs out.
fn plan(options: &CurvesArgs) -> Vec<Point> {
    let counts = || options.counts.iter().map(|&count| count as usize);
    let mut plan = Vec::new();
    for profile in &options.profile {
        for suite in &options.suite {
            let most = most_signatures(suite, profile);
            plan.extend(counts().map(|count| Point::new(suite, profile, count.min(most))));
        }
        for (rate, _) in PEER_RATES.iter().filter(|(_, beside)| beside == profile) {
            plan.extend(counts().map(|count| Point::new(PEER, rate, count)));
        }
    }
    let default = Case::of(1);
    plan.sort_by_key(|point| {
        let other = point.suite != default.suite || point.profile != default.profile;
        (point.signatures > COMMON && other, point.signatures)
    });
    plan
}

/// The curves of a suite that cannot merge end at the XMSS signatures that always fit one proof.
fn most_signatures(suite: &str, profile: &str) -> usize {
    match (suite, profile) {
        ("goldilocks", "small") => 1310,
        ("goldilocks", _) => 2621,
        ("keccak", _) => 4096,
        _ => usize::MAX,
    }
}

fn prove(lab: &Lab<'_>, point: Point) -> Result<Point> {
    let (suite, profile) = (point.suite.clone(), point.profile.clone());
    let ours = lab.prove(&Case { suite, profile, ..Case::of(point.signatures) })?;
    Ok(Point {
        proofs_made: ours.runs,
        kib: ours.kib,
        prove_seconds: Some(ours.seconds),
        verify_ms: Some(ours.verify_ms),
        peak_mib: Some(ours.peak_mib),
        bits: Some(ours.bits),
        ..point
    })
}

fn peer(lab: &Lab<'_>, point: Point) -> Result<Option<Point>> {
    let log_inverse_rate = if point.profile == "rate 1/2" { 1 } else { 2 };
    Ok(lab.peer(point.signatures, log_inverse_rate)?.map(|(peer, process)| Point {
        proofs_made: 1,
        kib: peer.kib,
        prove_seconds: Some(peer.seconds),
        peak_mib: Some(process.peak_mib),
        ..point
    }))
}

/// Adds the signatures that a proof stands for. Timing them takes the library, and so `evidence`.
fn raw(lab: &Lab<'_>, curves: &mut Curves, suite: &str) -> Result<()> {
    lab.sample(&Case { suite: suite.into(), ..Case::of(1) }, 0)?;
    let line: Value =
        serde_json::from_slice(&fs::read(lab.folder.path().join("signatures.jsonl"))?)?;
    let hex = line["signature"].as_str().ok_or("the sample has no signature")?;
    let bytes = hex.trim_start_matches("0x").len() / 2;
    for &count in &lab.args.curves.counts {
        let count = count as usize;
        let point = Point { kib: (count * bytes) as f64 / 1024.0, ..Point::new(suite, RAW, count) };
        if !curves.has(&point) {
            #[cfg(feature = "evidence")]
            let point =
                Point { verify_ms: Some(crate::evidence::raw::verify_ms(suite, count)?), ..point };
            curves.points.push(point);
        }
    }
    Ok(())
}
