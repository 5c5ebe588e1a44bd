//! `prove --nats`, `serve --nats` and `worker`, against a real `nats-server` on loopback.

mod access;
mod cleartext;
mod harness;
mod permissions;

use hq_circuits::{Proof, SignatureLine};
use rustix::process::Signal;
use serde_json::json;

use self::harness::{Nats, Peer};
use crate::sandbox::{Sandbox, UNMERGED, jsonl, message, signed, signed_in};
use crate::service::harness::{Server, eventually, unix_time};

/// Holds `votes.jsonl`, in which all sign.
fn voted(members: usize) -> (Sandbox, Vec<SignatureLine>) {
    let (committee, lines) = signed(members, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    sandbox.write("votes.jsonl", jsonl(&lines));
    (sandbox, lines)
}

#[track_caller]
fn assert_all_signed(sandbox: &Sandbox, members: usize) {
    assert_eq!(sandbox.claims()[0]["signers"], json!(Vec::from_iter(0..members)));
}

#[test]
#[ignore = "needs nats-server"]
fn with_nats_two_workers_share_a_tree_and_nothing_stays_on_the_server() {
    let (sandbox, _) = voted(48);
    let nats = Nats::start(&sandbox, "-js");
    let workers = [nats.worker(""), nats.worker("")];
    let said = nats.prove("--part-size 16").ends_with(0);
    assert!(!said.contains("warning"), "{said}");
    assert_all_signed(&sandbox, 48);

    workers[0].signal(Signal::TERM);
    workers[1].signal(Signal::HUP);
    let taken = workers.map(|worker| worker.ends_with(0).matches("took a job").count());
    assert!(!taken.contains(&0) && taken[0] + taken[1] >= 4, "{taken:?}");
    assert_eq!(nats.peer().stored(), [0; 3]);
}

#[test]
#[ignore = "needs nats-server"]
fn with_nats_a_worker_proves_a_suite_without_recursion() {
    for suite in UNMERGED {
        let (committee, lines) = signed_in(suite, 3, 0, message(1));
        let sandbox = Sandbox::with_committee(&committee);
        sandbox.write("votes.jsonl", jsonl(&lines));
        let nats = Nats::start(&sandbox, "-js");
        let worker = nats.worker("");
        assert!(!nats.prove("").ends_with(0).contains("warning"));
        assert!(worker.log().contains("took a job"));
        assert_all_signed(&sandbox, 3);
    }
}

#[test]
#[ignore = "needs nats-server"]
fn with_nats_the_job_of_a_killed_worker_goes_to_another() {
    let (sandbox, _) = voted(128);
    let nats = Nats::start(&sandbox, "-js");
    let (doomed, proving) = (nats.worker(""), nats.prove(""));
    doomed.until_it_says("took a job").signal(Signal::KILL);
    assert!(!doomed.log().contains("proved"));

    let heir = nats.worker("");
    assert!(!proving.ends_with(0).contains("warning"));
    assert!(heir.log().contains("took a job"));
    assert_all_signed(&sandbox, 128);
}

#[test]
#[ignore = "needs nats-server"]
fn with_nats_the_job_of_a_dead_worker_and_coordinator_holds_up_no_other() {
    let (sandbox, _) = voted(4);
    let nats = Nats::start(&sandbox, "-js");
    let (peer, doomed) = (nats.peer(), nats.prove(""));
    let _never_answered = peer.take();
    doomed.signal(Signal::KILL);
    assert!(nats.prove("--nats-timeout-seconds 2").ends_with(0).contains("no worker took it"));
    assert_all_signed(&sandbox, 4);
}

#[test]
#[ignore = "needs nats-server"]
fn with_nats_a_lie_is_redone_elsewhere_and_a_liar_cannot_keep_a_job() {
    let (sandbox, lines) = voted(8);
    let nats = Nats::start(&sandbox, "-js");
    // A valid proof, but for one signer.
    let fewer = Proof::from_bytes(&sandbox.proof_of("fewer.bin", &lines[1..])).unwrap();
    let liar = nats.peer();

    let proving = nats.prove("");
    let job = liar.take();
    let honest = nats.worker("");
    liar.answer(&job, Some(fewer.file().stark()));
    let said = proving.ends_with(0);
    assert!(said.contains("sent a bad result") && !said.contains("a job here"), "{said}");
    assert_all_signed(&sandbox, 8);
    honest.signal(Signal::TERM);
    honest.ends_with(0);

    std::fs::remove_file(sandbox.path("proof.bin")).unwrap();
    let proving = nats.prove("--nats-timeout-seconds 4");
    liar.answer(&liar.take(), Some(b"nonsense"));
    liar.answer(&liar.take(), None);
    let _kept = liar.take();
    let said = proving.ends_with(0);
    for text in ["a bad result", "without a result", "did not finish in time", "proved a job here"]
    {
        assert!(said.contains(text), "{said}");
    }
    assert_all_signed(&sandbox, 8);
    assert_eq!(liar.stored(), [0; 3]);
}

#[test]
#[ignore = "needs nats-server"]
fn with_nats_a_proof_outlasts_a_restart_of_the_server_and_the_loss_of_its_store() {
    let (sandbox, _) = voted(96);
    let mut nats = Nats::start(&sandbox, "-js");
    let (worker, proving) = (nats.worker(""), nats.prove("--part-size 48"));
    worker.until_it_says("took a job");
    nats.restart("-js");
    eventually(|| worker.log().matches("took a job").count() >= 2);
    nats.restart("-js --store_dir empty");
    let said = proving.ends_with(0);
    assert!(!said.contains("a job here"), "{said}");
    assert_all_signed(&sandbox, 96);
}

/// A new store numbers its messages from 1 again, and an acknowledgement names only a number.
#[test]
#[ignore = "needs nats-server"]
fn with_nats_a_job_from_a_lost_store_does_not_take_its_successor_off_the_queue() {
    let (sandbox, _) = voted(128);
    let mut nats = Nats::start(&sandbox, "-js");
    let (worker, proving) = (nats.worker(""), nats.prove(""));
    worker.until_it_says("took a job").signal(Signal::STOP);
    nats.restart("-js --store_dir empty");
    proving.until_it_says("without a result");
    let peer = nats.peer();
    eventually(|| peer.stored()[0] == 1);
    worker.signal(Signal::CONT);
    let said = proving.ends_with(0);
    assert_eq!(said.matches("without a result").count(), 1, "{said}");
    assert_all_signed(&sandbox, 128);
}

#[test]
#[ignore = "needs nats-server"]
fn with_nats_a_worker_says_why_it_cannot_read_a_job_and_takes_the_next() {
    let sandbox = Sandbox::new();
    let nats = Nats::start(&sandbox, "-js");
    let (_worker, peer) = (nats.worker(""), nats.peer());
    for (version, bytes, cause) in [
        (2, 1, "the job has version 2"),
        (1, 128 << 20, "input is malformed"),
        (1, (128 << 20) + 1, "more than 128 MiB"),
    ] {
        let job = json!({"version": version, "committee": null}).to_string();
        let said = peer.offer(&job, &vec![0; bytes]);
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
#[ignore = "needs nats-server"]
fn with_nats_an_interrupted_command_withdraws_its_jobs() {
    let (sandbox, _) = voted(8);
    let nats = Nats::start(&sandbox, "-js");
    let (proving, peer) = (nats.prove("--part-size 4"), nats.peer());
    proving.until_it_says("waiting for a worker");
    // Two inputs and the committee.
    eventually(|| peer.stored() == [2, 0, 3]);
    proving.signal(Signal::INT);
    assert!(proving.ends_with(2).contains("cancelled"));
    assert_eq!(peer.stored(), [0; 3]);
    assert!(!sandbox.path("proof.bin").exists());
}

#[test]
#[ignore = "needs nats-server"]
fn with_nats_the_service_uses_workers_while_there_are_any() {
    let (sandbox, lines) = voted(4);
    let nats = Nats::start(&sandbox, "-js");
    sandbox.write("serve.toml", format!("[nats]\nurl = '127.0.0.1:{}'", nats.port));
    let server = Server::start(&sandbox, "--config serve.toml");
    server.submit(&lines);
    server.proof(0, message(1));
    assert_eq!(server.metric("hq_worker_jobs_total{outcome=\"done\"}"), 0.0);

    let lines = signed(4, 1, message(1)).1;
    let _worker = nats.worker("");
    let peer = nats.peer();
    eventually(|| peer.waiting() == 1);
    server.submit(&lines);
    sandbox.write("proof.bin", server.proof(1, message(1)));
    assert_all_signed(&sandbox, 4);
    assert_eq!(server.metric("hq_worker_jobs_total{outcome=\"done\"}"), 1.0);
    assert!(server.terminate().success());
    assert_eq!(peer.stored(), [0; 3]);
}

/// The timeout is far longer than the test waits.
#[test]
#[ignore = "needs nats-server"]
fn with_nats_the_service_waits_for_no_timeout_when_its_only_worker_or_the_server_dies() {
    let (sandbox, lines) = voted(4);
    let nats = Nats::start(&sandbox, "-js");
    let server = Server::start(&sandbox, &format!("{} --nats-timeout-seconds 900", nats.option()));
    let (peer, doomed) = (nats.peer(), nats.peer());
    let outcomes =
        |outcome| server.metric(&format!("hq_worker_jobs_total{{outcome=\"{outcome}\"}}"));
    let submit_to = |worker: &Peer, lines| {
        worker.hoard();
        eventually(|| peer.waiting() == 1);
        server.submit(lines);
        eventually(|| peer.stored()[0] == 1);
    };
    submit_to(&doomed, &lines);
    drop(doomed);
    // Its heir keeps the job for as long as it gives signs of life, and then dies too.
    let job = peer.take();
    for _ in 0..20 {
        peer.send(job.reply.as_deref().unwrap(), "+WPI", "_INBOX.unread");
        std::thread::sleep(std::time::Duration::from_millis(500));
    }
    assert_eq!(outcomes("untaken"), 0.0);
    server.proof(0, message(1));
    assert_eq!(["untaken", "late", "here"].map(outcomes), [1.0, 0.0, 1.0]);

    let lines = signed(4, 1, message(1)).1;
    submit_to(&peer, &lines);
    drop(nats);
    server.proof(1, message(1));
    assert_eq!(["unreachable", "here"].map(outcomes), [1.0, 2.0]);
}

/// Any replica may answer a direct read. Here one that has received nothing yet always does.
#[test]
#[ignore = "needs nats-server"]
fn with_nats_a_replica_that_lags_fails_no_job_and_leaves_no_object_behind() {
    let (sandbox, _) = voted(4);
    let mut nats = Nats::start(&sandbox, "-js");
    nats.peer().make_empty_stream("BEHIND");
    let behind = r#"mappings {"$JS.API.DIRECT.GET.OBJ_hq.>": "$JS.API.DIRECT.GET.BEHIND.>"}"#;
    sandbox.write("nats.conf", behind);
    nats.restart("-js -c nats.conf");
    let _worker = nats.worker("");
    let said = nats.prove("").ends_with(0);
    assert!(!said.contains("warning"), "{said}");
    assert_all_signed(&sandbox, 4);
    assert_eq!(nats.peer().stored(), [0; 3]);
}

#[test]
#[ignore = "needs nats-server"]
fn with_nats_a_job_that_is_too_late_for_its_slot_is_cancelled() {
    let (sandbox, _) = voted(4);
    let nats = Nats::start(&sandbox, "-js");
    let by_slot: Vec<_> = (0..16).flat_map(|slot| signed(4, slot, message(1)).1).collect();
    let clock = format!("--genesis-time {} --slot-ms 2000 --late-slots 0", unix_time());
    let (server, peer) =
        (Server::start(&sandbox, &format!("{clock} {}", nats.option())), nats.peer());
    // A worker that asks for jobs, and then never answers.
    peer.hoard();
    eventually(|| peer.waiting() == 1);
    server.submit(&by_slot);

    eventually(|| server.metric("hq_jobs_dropped_total{reason=\"late\"}") >= 1.0);
    // The committee's object serves the next slot too.
    eventually(|| peer.stored() == [0, 0, 1]);
}
