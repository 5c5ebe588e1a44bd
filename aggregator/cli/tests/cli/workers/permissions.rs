//! What the server's configuration in `deploy` lets a worker do, and what not.

use super::harness::{Nats, Peer, nats_server};
use super::{assert_all_signed, voted};
use crate::sandbox::Sandbox;
use crate::service::harness::eventually;

const PASSWORD: &str = "correct-horse";

/// With the second form of acknowledgement subjects, where the server has it.
fn deployed(sandbox: &Sandbox) -> Nats<'_> {
    let users = ["COORDINATOR", "WORKER_1", "WORKER_2"];
    let passwords = users.map(|user| format!("{user}_PASSWORD: {PASSWORD}\n")).concat();
    let config = passwords + include_str!("../../../../service/deploy/nats-server.conf");
    sandbox.write("password", PASSWORD);
    sandbox.write("nats-worker.conf", include_str!("../../../../service/deploy/nats-worker.conf"));
    sandbox.write("nats.conf", format!("{config}feature_flags {{js_ack_fc_v2: true}}"));
    let mut check = sandbox.program(nats_server());
    let checked = check.args(["-t", "-c", "nats.conf"]).output().unwrap();
    if !checked.status.success() {
        sandbox.write("nats.conf", config);
    }
    Nats::start(sandbox, "-c nats.conf")
}

fn login(user: &str) -> String {
    format!("--nats-user {user} --nats-password-file password")
}

#[test]
#[ignore = "needs nats-server"]
fn with_nats_a_worker_in_its_own_account_proves_parts_and_merges() {
    let (sandbox, _) = voted(4);
    let nats = deployed(&sandbox);
    let proving = nats.prove(&format!("--part-size 2 {}", login("coordinator")));
    proving.until_it_says("waiting for a worker");
    let worker = nats.worker(&login("worker-1"));
    let said = proving.ends_with(0) + &worker.log();
    assert!(!said.to_lowercase().contains("warn"), "{said}");
    assert_eq!(said.matches("took a job").count(), 3);
    assert_all_signed(&sandbox, 4);
}

#[test]
#[ignore = "needs nats-server"]
fn with_nats_a_worker_cannot_acknowledge_anothers_job_nor_add_or_delete_any() {
    let (sandbox, _) = voted(1);
    let nats = deployed(&sandbox);
    let proving = nats.prove(&login("coordinator"));
    proving.until_it_says("waiting for a worker");
    let [coordinator, holder, other] =
        ["coordinator", "worker-1", "worker-2"].map(|user| Peer::log_in(&nats, user, PASSWORD));
    other.listen("_INBOX.>");
    let job = holder.take();
    // Else it would take the job off the queue itself.
    drop(proving);
    let acknowledgement = job.reply.as_deref().unwrap();

    other.send(acknowledgement, "", "_INBOX.other");
    let stray_consumer = r#"{"stream_name": "OBJ_hq", "config": {"deliver_subject": "hq.jobs.y"}}"#;
    other.send("$JS.API.CONSUMER.CREATE.OBJ_hq", stray_consumer, "_INBOX.other");
    other.send("$JS.API.STREAM.INFO.HQ_JOBS", "", "hq.jobs.x");
    other.send("hq.results.x", "", "hq.jobs.z");
    holder.send(acknowledgement, "+WPI", "$JS.API.STREAM.DELETE.HQ_JOBS");
    // The server gives no word of what it has not done.
    std::thread::sleep(std::time::Duration::from_millis(500));
    assert_eq!(coordinator.stored()[0], 1);

    holder.answer(&job, None);
    eventually(|| coordinator.stored()[0] == 0);
}
