//! Crashes, shutdown and a full disk.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use hq_circuits::SignatureLine;
use serde_json::json;

use super::harness::{Client, Server, eventually};
use crate::sandbox::{Sandbox, jsonl, message, signed};

fn assert_kept(server: &Client, votes: &[SignatureLine]) {
    for votes in votes.chunks(1024) {
        assert_eq!(
            server.submit(votes),
            json!({"accepted": 0, "duplicate": votes.len(), "rejected": []})
        );
    }
}

#[test]
fn fifty_kills_under_load_lose_no_acknowledged_signature() {
    const KILLS: usize = 50;
    let sandbox = Sandbox::with_committee(&signed(64, 0, message(0)).0);
    let votes: Vec<_> = (0..KILLS)
        .map(|round| signed(64, round as u32 % 16, message(round as u8 / 16)).1)
        .collect();
    let (mut dice, mut acknowledged, mut cut_short) = (fastrand::Rng::with_seed(1), Vec::new(), 0);
    for votes in &votes {
        let server = Server::start(&sandbox, "--threshold 4");
        let client = server.client.clone();
        let (acknowledge, acknowledgements) = std::sync::mpsc::channel();
        thread::scope(|scope| {
            for share in votes.chunks(16) {
                let (client, acknowledge) = (&client, acknowledge.clone());
                scope.spawn(move || {
                    for vote in share {
                        let Ok(answer) = client.try_call(
                            "POST /v1/signatures",
                            &[],
                            vote.to_string().as_bytes(),
                        ) else {
                            break;
                        };
                        assert_eq!(answer.json()["accepted"], 1);
                        acknowledge.send(vote.clone()).unwrap();
                    }
                });
            }
            drop(acknowledge);
            // By count and not by time, so that the kill falls among the writes on any machine.
            let before = acknowledged.len();
            acknowledged.extend(acknowledgements.iter().take(dice.usize(1..32)));
            thread::sleep(Duration::from_micros(dice.u64(..1000)));
            drop(server);
            acknowledged.extend(acknowledgements.iter());
            cut_short += usize::from(acknowledged.len() - before < votes.len());
        });
    }
    assert!(cut_short > KILLS / 2, "only {cut_short} kills fell under load");
    assert_kept(&Server::start(&sandbox, "--threshold 64"), &acknowledged);
}

#[test]
fn unfinished_work_resumes_and_finished_work_is_kept() {
    let (committee, lines) = signed(4, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let server = Server::start(&sandbox, "");
    server.set_proving(false);
    server.submit(&lines);
    drop(server);
    let proof = Server::start(&sandbox, "").proof(0, message(1));
    let server = Server::start(&sandbox, "");
    assert_eq!(server.get(&format!("/v1/proofs/0/{}", message(1)), 200).body, proof);
    sandbox.write("proof.bin", proof);
    sandbox.verify("--threshold 4 --any-message", 0);
}

#[test]
fn sigterm_finishes_the_proof_and_the_request_under_way() {
    let (committee, lines) = signed(512, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let server = Server::start(&sandbox, "");
    let address = server.url["http://".len()..].to_owned();
    let body = jsonl(&lines[511..]);
    let mut upload = TcpStream::connect(&address).unwrap();
    write!(
        upload,
        "POST /v1/signatures HTTP/1.1\r\nhost: x\r\ncontent-length: {}\r\n\r\n",
        body.len()
    )
    .unwrap();
    server.submit(&lines[..511]);
    eventually(|| server.slot(0)["messages"][0]["state"] != "queued");

    let stopping = thread::spawn(|| server.terminate());
    eventually(|| TcpStream::connect(&address).is_err());
    upload.write_all(body.as_bytes()).unwrap();
    let mut answer = String::new();
    upload.read_to_string(&mut answer).unwrap();
    assert!(answer.contains(r#""accepted":1"#), "{answer}");
    drop(upload);
    assert!(stopping.join().unwrap().success());

    let server = Server::start(&sandbox, "--threshold 512");
    server.set_proving(false);
    assert!(server.slot(0)["messages"][0]["proof"]["signer_count"].as_u64() >= Some(511));
    assert_kept(&server, &lines[511..]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_disk_that_takes_no_more_gives_503_and_recovers() {
    use rustix::process::{Resource, getrlimit, prlimit};

    let (committee, lines) = signed(32, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    // With the signal ignored, a write past the size limit fails as one on a full disk does.
    let serve = sandbox.command(super::harness::SERVE);
    let mut shell = sandbox.program("sh");
    shell
        .args(["-c", r#"trap '' XFSZ; exec "$@" 2>/dev/null"#, "sh"])
        .arg(serve.get_program())
        .args(serve.get_args());
    let server = Server::spawn(&mut shell);
    let roomy = getrlimit(Resource::Fsize);
    let limit = |current| {
        prlimit(Some(server.pid()), Resource::Fsize, rustix::process::Rlimit { current, ..roomy })
            .unwrap()
    };

    server.set_proving(false);
    server.submit(&lines[..2]);
    limit(Some(std::fs::metadata(sandbox.path("data/aggregator.sqlite-wal")).unwrap().len()));
    server.call("POST /v1/signatures", &[], jsonl(&lines[2..]), 503);
    server.set_proving(true);
    eventually(|| server.metric("hq_storage_errors_total") >= 2.0);
    server.get("/lean/v0/health", 200);
    assert_eq!(server.slot(0)["messages"][0]["signers"], json!([0, 1]));

    limit(roomy.current);
    server.proof(0, message(1));
    assert_eq!(server.submit(&lines[2..])["accepted"], 30);
    drop(server);
    assert_kept(&Server::start(&sandbox, ""), &lines);
}

#[test]
fn a_database_at_its_cap_takes_votes_again_once_pruned() {
    let (committee, first) = signed(400, 0, message(1));
    let second = jsonl(&signed(400, 1, message(1)).1[1..]);
    let sandbox = Sandbox::with_committee(&committee);
    let server = Server::start(&sandbox, "--max-data-mib 2 --retain-seconds 4 --threshold 400");
    server.submit(&first[1..]);
    assert!(server.call("POST /v1/signatures", &[], &second, 503).text().contains("full"));
    eventually(|| server.metric("hq_pruned_slots_total") == 1.0);
    assert_eq!(server.call("POST /v1/signatures", &[], &second, 200).json()["accepted"], 399);
}
