//! Credentials and TLS, and servers that cannot be used.

use super::harness::Nats;
use super::{assert_all_signed, voted};
use crate::sandbox::Ran;

const SECRET: &str = "correct-horse";

#[test]
#[ignore = "needs nats-server and openssl"]
fn with_nats_a_password_and_certificates_both_ways_let_workers_in_and_no_log_has_the_secret() {
    let (sandbox, _) = voted(4);
    let signed_by_ca = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE \
                        -addext subjectAltName=IP:127.0.0.1";
    for (name, options) in [("ca", ""), ("stranger", ""), ("both", signed_by_ca)] {
        let line = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
             -subj /CN={name} -keyout {name}.key -out {name}.pem {options}"
        );
        Ran::of(sandbox.program("openssl").args(line.split_whitespace()), 0);
    }
    let tls = "--tlsverify --tlscacert ca.pem --tlscert both.pem --tlskey both.key";
    sandbox.write("worker.conf", include_str!("../../../../service/deploy/nats-worker.conf"));
    let users = format!(
        "include worker.conf
         authorization {{ users = [
             {{user: boss, password: {SECRET}}}
             {{user: hand, password: {SECRET}, permissions: $HQ_WORKER}}
         ] }}"
    );
    sandbox.write("nats.conf", users);
    let nats = Nats::start(&sandbox, &format!("-js -c nats.conf {tls}"));
    sandbox.write("password", format!("\u{feff}{SECRET}\r\n"));
    sandbox.write("wrong", format!("{SECRET}-not"));
    let access = |user: &str, password: &str, ca: &str| {
        format!(
            "--nats-user {user} --nats-password-file {password} --nats-ca {ca}.pem \
             --nats-cert both.pem --nats-key both.key"
        )
    };

    // Only the coordinator may make the queue.
    let proving = nats.prove(&access("boss", "password", "ca"));
    proving.until_it_says("waiting for a worker");
    let worker = nats.worker(&access("hand", "password", "ca"));
    let mut said = proving.ends_with(0);
    assert!(!said.contains("warning"), "{said}");
    assert_all_signed(&sandbox, 4);
    for (options, cause) in [
        (access("boss", "wrong", "ca"), "authorization"),
        (access("boss", "password", "stranger"), "certificate"),
    ] {
        let refusal = nats.prove(&options).ends_with(2);
        assert!(refusal.contains(cause), "{refusal}");
        said += &refusal;
    }
    assert!(!(said + &worker.until_it_says("proved").log()).contains(SECRET));
}

#[test]
#[ignore = "needs nats-server"]
fn with_nats_a_server_that_cannot_be_used_is_named() {
    let (sandbox, _) = voted(1);
    let nats = Nats::start(&sandbox, &format!("--auth {SECRET}"));
    sandbox.write("token", SECRET);
    let refusal = |options| nats.run(&format!("worker {options}")).ends_with(2);
    for (options, cause) in [
        ("", "authorization"),
        ("--nats-token-file token", "start the server with -js"),
        ("--nats-creds-file token", "not a .creds file"),
        ("--nats-token-file token --nats-nkey-file token", "only one way"),
        ("--nats-token-file token --nats-ca absent.pem", "absent.pem"),
    ] {
        let said = refusal(options);
        assert!(said.contains(cause) && !said.contains(SECRET), "{options}: {said}");
    }
    let line = format!("hq-aggregator worker --nats nats://{SECRET}@127.0.0.1:{}", nats.port);
    assert!(!sandbox.run(&line, 2).says("holds a credential").stderr.contains(SECRET));
}
