//! Quorum mode, and the routes that report on it.

use std::io::{BufRead, BufReader};

use serde_json::json;

use super::harness::{Server, eventually};
use crate::sandbox::{Sandbox, edited, message, signed};

#[test]
fn a_claim_is_proved_at_its_threshold_and_again_as_more_sign() {
    let (committee, mut lines) = signed(8, 2, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let server = Server::start(&sandbox, "--threshold 5");
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let events =
        agent.get(format!("{}/v1/events", server.url)).call().unwrap().into_body().into_reader();
    let mut events =
        BufReader::new(events).lines().map(Result::unwrap).filter(|line| line.starts_with("data:"));
    let path = format!("/v1/proofs/2/{}", message(1));

    assert_eq!(server.submit(&lines[..4]), json!({"accepted": 4, "duplicate": 0, "rejected": []}));
    server.get(&format!("{path}?wait=0.2"), 404);
    server.get("/v1/slots/2/proof", 404);
    assert_eq!(server.slot(2)["messages"][0]["state"], "collecting");

    lines[5].signature[60] ^= 1;
    let receipt = server.submit(&lines[3..6]);
    assert_eq!(
        [&receipt["accepted"], &receipt["duplicate"], &receipt["rejected"][0]["line"]],
        [1, 1, 3]
    );
    sandbox.write("proof.bin", server.proof(2, message(1)));
    sandbox.verify("--threshold 5 --any-message", 0);
    assert!(events.next().unwrap().contains(r#""signer_count":5"#));

    server.submit(&lines[6..]);
    assert!(events.next().unwrap().contains(r#""signer_count":7"#));
    let claims =
        server.call(&format!("GET {path}"), &[("accept", "application/json")], "", 200).json();
    let claim = json!({"slot": 2, "message": message(1), "signers": [0, 1, 2, 3, 4, 6, 7], "weight": "7", "bitlist": "0xdf01"});
    assert_eq!(claims["claims"], json!([claim]));
    assert_eq!(server.get("/v1/slots/2/proof", 200).body, server.get(&path, 200).body);

    for (series, value) in [
        ("lean_pq_sig_attestation_signatures_valid_total", 8),
        ("lean_pq_sig_attestation_signatures_invalid_total", 1),
        ("lean_pq_sig_attestation_verification_time_seconds_bucket{le=\"+Inf\"}", 9),
        ("lean_pq_sig_aggregated_signatures_total", 2),
        ("lean_pq_sig_aggregated_signatures_valid_total", 2),
        ("lean_pq_sig_attestations_in_aggregated_signatures_total", 12),
        ("hq_proof_size_bytes_count", 2),
        ("hq_proof_latency_seconds_bucket{le=\"3600\"}", 2),
    ] {
        assert_eq!(server.metric(series), f64::from(value), "{series}");
    }
    assert!(server.terminate().success());
    assert!(events.next().is_none());
}

#[test]
fn a_double_voter_is_recorded_and_counts_once_a_message() {
    let (committee, first) = signed(4, 0, message(1));
    let second = signed(4, 0, message(2)).1;
    let hostile = "<script>alert(1)</script>";
    let sandbox = Sandbox::with_committee(&edited(&committee, |members| {
        members[2].name = Some(hostile.into())
    }));
    let server = Server::start(&sandbox, "");
    server.submit(&[&first[..3], &second[2..], &second[2..3]].concat());

    let status = server.slot(0);
    assert_eq!(
        [&status["messages"][0]["signers"], &status["messages"][1]["signers"]],
        [&json!([0, 1, 2]), &json!([2, 3])]
    );
    let votes = [&first[2], &second[2]]
        .map(|vote| json!({"message": vote.message, "signature": hq_circuits::encode_hex(&vote.signature)}));
    assert_eq!(status["equivocations"], json!([{"member": 2, "votes": votes}]));
    assert_eq!(server.metric("hq_equivocations_total"), 1.0);

    sandbox.write("proof.bin", server.get("/v1/slots/0/proof?wait=120", 200).body);
    let verdict = sandbox.verify("--threshold 2 --any-message --json", 0).json();
    assert_eq!(verdict["claims"].as_array().unwrap().len(), 2);

    let page = server.get("/", 200).text();
    assert!(
        page.contains("Signed twice")
            && page.contains("&lt;script&gt;")
            && !page.contains("<script")
    );

    server.set_proving(false);
    let more: Vec<_> = (3..=9).map(|byte| signed(4, 0, message(byte)).1.remove(2)).collect();
    let receipt = server.submit(&more);
    assert_eq!([&receipt["accepted"], &receipt["rejected"][0]["line"]], [6, 7]);
}

#[test]
fn quorums_that_overflow_the_queue_are_proved_later() {
    let sandbox = Sandbox::with_committee(&signed(1, 0, message(1)).0);
    let server = Server::start(&sandbox, "--max-queue 2");
    assert_eq!(server.set_proving(false), json!({"is_aggregator": false, "previous": true}));
    (0..5).for_each(|slot| drop(server.submit(&signed(1, slot, message(1)).1)));
    assert_eq!(server.metric("hq_queue_depth"), 2.0);
    assert_eq!(server.metric("hq_jobs_dropped_total{reason=\"overflow\"}"), 3.0);
    server.set_proving(true);
    (0..5).for_each(|slot| drop(server.proof(slot, message(1))));
}

#[test]
fn old_slots_are_pruned() {
    let (committee, lines) = signed(1, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let server = Server::start(&sandbox, "--retain-seconds 1");
    assert_eq!(server.submit(&lines)["accepted"], 1);
    eventually(|| server.metric("hq_pruned_slots_total") == 1.0);
    assert_eq!(server.slot(0)["messages"], json!([]));
    server.get(&format!("/v1/proofs/0/{}", message(1)), 404);
}

#[test]
fn the_api_document_and_the_dashboard_name_what_exists() {
    let sandbox = Sandbox::with_committee(&signed(1, 0, message(1)).0);
    let server = Server::start(&sandbox, "");
    assert_eq!(
        server.get("/lean/v0/health", 200).json(),
        json!({"status": "healthy", "service": "lean-rpc-api"})
    );
    for path in server.get("/v1/openapi.json", 200).json()["paths"].as_object().unwrap().keys() {
        // 405 and not 404: the route is there.
        server.admin(&format!("DELETE {}", path.replace(['{', '}'], "")), &[], "", 405);
    }
    let dashboard = include_str!("../../../../service/deploy/grafana-dashboard.json");
    let words = dashboard.split(|c: char| !c.is_alphanumeric() && c != '_');
    let names: Vec<_> =
        words.filter(|word| word.starts_with("hq_") || word.starts_with("lean_")).collect();
    let metrics = server.get("/metrics", 200).text();
    assert!(names.len() > 10 && names.iter().all(|name| metrics.contains(name)), "{names:?}");
}
