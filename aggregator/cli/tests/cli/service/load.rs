//! Minutes of load, on a machine that does nothing else:
//! `cargo test --release --workspace --test cli -- --ignored --test-threads 1 --nocapture load::`

#![cfg(target_os = "linux")]

use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::harness::{Server, unix_time};
use crate::sandbox::{Sandbox, jsonl, message, signed};

/// The signers of one message.
const SIDE: usize = 8;

/// How long one message takes to prove here, at best.
fn proof_ms() -> u64 {
    let (committee, lines) = signed(SIDE, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    sandbox.write("votes.jsonl", jsonl(&lines));
    let once = |_| {
        let started = Instant::now();
        sandbox.prove("--profile fast votes.jsonl", 0);
        started.elapsed().as_millis() as u64
    };
    (0..5).map(once).min().unwrap()
}

/// The simulation's report, and the service's resident MiB ten times a second.
fn simulate(sandbox: &Sandbox, server: &Server, options: &str) -> (Value, Vec<f64>) {
    let line = format!(
        "hq-aggregator simulate --url {} --token-file data/admin.token --wait 5 --json {options}",
        server.url
    );
    thread::scope(|scope| {
        let (simulation, mut memory) = (scope.spawn(|| sandbox.run(&line, 0).json()), Vec::new());
        while !simulation.is_finished() {
            memory.push(server.metric("process_resident_memory_bytes") / f64::from(1 << 20));
            thread::sleep(Duration::from_millis(100));
        }
        (simulation.join().unwrap(), memory)
    })
}

/// The last quarter's peak is within a fifth of the second's; the first is for warming up.
fn assert_flat(memory: &[f64]) {
    let peaks: Vec<_> = memory
        .chunks(memory.len().div_ceil(4))
        .map(|part| part.iter().copied().fold(0.0, f64::max))
        .collect();
    eprintln!("peak MiB by quarter: {peaks:.0?}");
    assert!(peaks[3] <= 1.2 * peaks[1]);
}

#[test]
#[ignore = "a load test"]
fn three_times_the_capacity_for_fifty_slots_leaves_no_backlog() {
    // One proof fits the aggregation interval three times, so a slot has room for about 15.
    let (slot_ms, messages) = (15 * proof_ms(), 72);
    let sandbox = Sandbox::with_committee(&signed(SIDE * messages, 0, message(1)).0);
    let server = Server::start(
        &sandbox,
        &format!("--genesis-time {} --slot-ms {slot_ms} --retain-seconds 10", unix_time()),
    );
    let punctual = "--late 0 --double 0";
    let (_, memory) = simulate(
        &sandbox,
        &server,
        &format!("--slots 50 --messages {messages} --absent 0 {punctual}"),
    );
    let (after, _) = simulate(
        &sandbox,
        &server,
        &format!("--slots 5 --absent {} {punctual}", 1.0 - 1.0 / messages as f64),
    );

    let (proved, stale) = (
        server.metric("hq_proof_size_bytes_count"),
        server.metric("hq_jobs_dropped_total{reason=\"stale\"}"),
    );
    let spare: Vec<_> = after["slots"]
        .as_array()
        .unwrap()
        .iter()
        .map(|slot| slot["proof"]["spare_ms"].as_i64())
        .collect();
    eprintln!(
        "slots of {slot_ms} ms: {proved} proofs, {stale} jobs stale; ms to spare afterwards: {spare:?}"
    );
    assert!(stale >= 2.0 * proved, "the load was less than three times the capacity");
    assert_flat(&memory);
    assert!(spare[1..].iter().all(|spare| *spare >= Some(0)));
}

#[test]
#[ignore = "a load test"]
fn memory_is_flat_over_five_hundred_short_slots() {
    let sandbox = Sandbox::with_committee(&signed(SIDE, 0, message(1)).0);
    let options =
        format!("--genesis-time {} --slot-ms {} --retain-seconds 10", unix_time(), 6 * proof_ms());
    let server = Server::start(&sandbox, &options);
    let (report, memory) = simulate(&sandbox, &server, "--slots 500");
    eprintln!("{options}: {} proved, {} on time", report["proved"], report["on_time"]);
    assert!(report["proved"].as_u64() >= Some(475));
    assert_flat(&memory);
}
