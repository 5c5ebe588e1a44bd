//! Jobs that need too much memory, that kill their process, or whose proof comes out wrong.

use hq_circuits::{Profile, Suite};
use hq_prover::plan::memory_for_one_stark;

use super::harness::{SERVE, Server, database, eventually};
use crate::sandbox::{Sandbox, edited, message, signed_in};

const FAILED: &str = "hq_jobs_dropped_total{reason=\"failed\"}";

#[test]
fn a_goldilocks_claim_is_cut_to_its_memory_unless_that_loses_the_quorum() {
    let (committee, lines) = signed_in(Suite::Goldilocks, 16, 0, message(1));
    let sandbox = Sandbox::with_committee(&edited(&committee, |all| all[15].weight = 2));
    let server = Server::start(&sandbox, "--max-memory 100MiB --threshold 16");
    server.submit(&lines);
    eventually(|| server.metric(FAILED) == 1.0);
    server.get(&format!("/v1/proofs/0/{}", message(1)), 404);
    drop(server);

    let server = Server::start(&sandbox, "--max-memory 100MiB --threshold 8");
    sandbox.write("proof.bin", server.proof(0, message(1)));
    // The 2,048 rows that fit hold eleven.
    let heaviest = Vec::from_iter((0..10).chain([15]));
    assert_eq!(sandbox.claims()[0]["signers"], serde_json::json!(heaviest));
}

#[test]
fn a_keccak_claim_is_cut_to_its_memory() {
    let (committee, lines) = signed_in(Suite::Keccak, 8, 0, message(1));
    let needed = memory_for_one_stark(&committee, &lines[..5], Profile::default()).unwrap();
    let sandbox = Sandbox::with_committee(&committee);
    let server = Server::start(&sandbox, &format!("--max-memory {needed}B --threshold 4"));
    server.submit(&lines);
    sandbox.write("proof.bin", server.proof(0, message(1)));
    assert_eq!(sandbox.claims()[0]["signers"], serde_json::json!([0, 1, 2, 3, 4]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_claim_past_the_machines_memory_does_not_crash_the_service() {
    use rustix::process::{Resource, Rlimit, prlimit};

    // Over 2^16 rows, which take 2.6 GiB.
    let (committee, lines) = signed_in(Suite::Goldilocks, 400, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let server = Server::start(&sandbox, "--threshold 400");
    let limit = Rlimit { current: Some(2 << 30), maximum: Some(2 << 30) };
    prlimit(Some(server.pid()), Resource::Data, limit).unwrap();
    server.submit(&lines);
    eventually(|| server.metric(FAILED) == 1.0);
    assert!(server.terminate().success());
}

#[cfg(target_os = "linux")]
#[test]
fn a_job_that_killed_the_service_is_tried_again_in_a_process_of_its_own() {
    use rustix::process::{Pid, Signal, kill_process};

    let children_of = |server: &Server| {
        let parent = format!("\nPPid:\t{}\n", server.pid().as_raw_nonzero());
        std::fs::read_dir("/proc").unwrap().flatten().filter_map(move |process| {
            let status = std::fs::read_to_string(process.path().join("status")).ok()?;
            let pid = Pid::from_raw(process.file_name().to_str()?.parse().ok()?);
            pid.filter(|_| status.contains(&parent))
        })
    };
    for (suite, members) in [(Suite::Goldilocks, 40), (Suite::Poseidon2, 256)] {
        let (committee, lines) = signed_in(suite, members, 0, message(1));
        let sandbox = Sandbox::with_committee(&committee);
        let (server, database) = (Server::start(&sandbox, ""), database(&sandbox));
        server.submit(&lines);
        eventually(|| database.prepare("SELECT 1 FROM suspects").unwrap().exists([]).unwrap());
        drop(server);

        // As the kernel does to each process that takes the job's memory.
        let server = Server::start(&sandbox, "");
        eventually(|| {
            children_of(&server).for_each(|child| _ = kill_process(child, Signal::KILL));
            server.metric(FAILED) == 1.0
        });
        server.get(&format!("/v1/proofs/0/{}", message(1)), 404);
        assert!(server.terminate().success());

        sandbox.write("proof.bin", Server::start(&sandbox, "").proof(0, message(1)));
        sandbox.verify("--threshold 100% --any-message", 0);
    }
}

/// Only a debug build can be told to corrupt its STARKs.
#[cfg(debug_assertions)]
#[test]
fn a_corrupted_proof_is_counted_and_neither_served_nor_stored() {
    for suite in [Suite::Poseidon2, Suite::Goldilocks, Suite::Keccak] {
        let (committee, lines) = signed_in(suite, 3, 0, message(1));
        let sandbox = Sandbox::with_committee(&committee);
        sandbox.write("faulty", "");
        let server = Server::spawn(sandbox.command(SERVE).env("HQ_TEST_CORRUPT_WHILE", "faulty"));
        server.submit(&lines[..2]);
        eventually(|| server.metric(FAILED) == 1.0);
        assert_eq!(server.metric("lean_pq_sig_aggregated_signatures_invalid_total"), 1.0);
        assert_eq!(server.metric("lean_pq_sig_aggregated_signatures_total"), 0.0);
        server.get(&format!("/v1/proofs/0/{}", message(1)), 404);
        assert!(!database(&sandbox).prepare("SELECT 1 FROM proofs").unwrap().exists([]).unwrap());

        std::fs::remove_file(sandbox.path("faulty")).unwrap();
        server.submit(&lines[2..]);
        sandbox.write("proof.bin", server.proof(0, message(1)));
        sandbox.verify("--threshold 3 --any-message", 0);
    }
}
