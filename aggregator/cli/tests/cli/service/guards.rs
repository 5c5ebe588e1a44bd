//! Tokens, settings, and the limits on bodies, connections and slow clients.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::MetadataExt;

use super::harness::{SERVE, Server, eventually};
use crate::sandbox::{Sandbox, jsonl, message, signed};

fn sandbox() -> Sandbox {
    Sandbox::with_committee(&signed(2, 0, message(1)).0)
}

fn connect(server: &Server, sent: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&server.url["http://".len()..]).unwrap();
    stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    stream.write_all(sent.as_bytes()).unwrap();
    stream
}

fn answer(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

#[test]
fn tokens_guard_the_admin_routes_and_submissions() {
    let sandbox = sandbox();
    sandbox.write("admin", "\u{feff}the-admin-token\r\n");
    sandbox.write("submit", "the-submit-token\n");
    let server = Server::start(
        &sandbox,
        "--admin-token-file admin --submit-token-file submit --threshold 2",
    );
    let (vote, committee) = (
        jsonl(&signed(2, 0, message(1)).1[..1]),
        String::from_utf8(sandbox.read("committee.json")).unwrap(),
    );
    for (route, body, by_submitter) in [
        ("POST /v1/signatures", vote.as_str(), 200),
        ("POST /v1/attestations", "{}", 200),
        ("PUT /v1/admin/committees/9", &committee, 401),
        ("POST /lean/v0/admin/aggregator", r#"{"enabled": true}"#, 401),
    ] {
        server.call(route, &[], body, 401);
        for (token, status) in
            [("the-admin-toke", 401), ("the-submit-token", by_submitter), ("the-admin-token", 200)]
        {
            server.call(route, &[("authorization", &format!("Bearer {token}"))], body, status);
        }
    }
    server.get("/v1/slots/0", 200);
    assert!(!sandbox.path("data/admin.token").exists());
}

#[test]
fn without_a_configured_token_the_admin_routes_need_the_folders_own() {
    let (sandbox, other) = (sandbox(), sandbox());
    let server = Server::start(&sandbox, "");
    let committee = sandbox.read("committee.json");
    for (route, body) in [
        ("PUT /v1/admin/committees/9", &committee[..]),
        ("POST /lean/v0/admin/aggregator", br#"{"enabled": true}"#),
        ("GET /lean/v0/admin/aggregator", b""),
    ] {
        server.call(route, &[], body, 401);
        server.call(route, &[("authorization", "Bearer ")], body, 401);
        server.admin(route, &[], body, 200);
    }
    let token = sandbox.read("data/admin.token");
    assert_eq!(token.trim_ascii().len(), 64);
    assert_eq!(sandbox.path("data/admin.token").metadata().unwrap().mode() & 0o777, 0o600);

    drop((server, Server::start(&other, "")));
    assert!(other.read("data/admin.token") != token);
    drop(Server::start(&sandbox, ""));
    assert!(sandbox.read("data/admin.token") == token);
    sandbox.write("data/admin.token", "");
    sandbox.run(SERVE, 2).says("admin.token: a token is at least 8");
}

#[test]
fn bad_requests_get_a_reason() {
    let sandbox = sandbox();
    let server = Server::start(&sandbox, "");
    for path in [
        "/v1/slots/x",
        "/v1/slots/4294967296",
        "/v1/proofs/1/0x12",
        "/v1/committee?slot=-1",
        "/v1/slots/1/proof?wait=NaN",
    ] {
        server.get(path, 400);
    }
    server.get("/v2", 404);
    for body in ["", "[]", "not JSON", "{\"member\": 0"] {
        server.call("POST /v1/signatures", &[], body, 400);
    }
    let receipt = server.call("POST /v1/signatures", &[], "{}\nnot JSON", 200).json();
    assert_eq!(receipt["rejected"][0]["reason"], "missing field `slot`");
    server.call("POST /v1/signatures", &[], "{}".repeat(10_000), 413);
    server.admin("POST /lean/v0/admin/aggregator", &[], r#"{"enabled": 1}"#, 400);

    let mut largest = jsonl(&signed(2, 0, message(1)).1).into_bytes();
    largest.resize(8 << 20, b' ');
    assert_eq!(server.call("POST /v1/signatures", &[], &largest, 200).json()["accepted"], 2);
    largest.push(b' ');
    server.call("POST /v1/signatures", &[], &largest, 413);
    server.call("POST /v1/signatures", &[("transfer-encoding", "chunked")], &largest, 413);
}

#[test]
fn slow_clients_are_cut_off() {
    let sandbox = sandbox();
    let server = Server::start(&sandbox, "--client-timeout-seconds 1");
    let [silent, slow_head, slow_body] = [
        "",
        "GET / HTTP/1.1\r\nho",
        "POST /v1/signatures HTTP/1.1\r\nhost: x\r\ncontent-length: 9\r\n\r\n{",
    ]
    .map(|sent| connect(&server, sent));
    assert!(answer(slow_body).starts_with("HTTP/1.1 408"));
    assert!(!(answer(silent) + &answer(slow_head)).contains("200"));
}

#[test]
fn connections_waiters_and_bodies_in_memory_are_bounded() {
    let sandbox = sandbox();
    let server = Server::start(&sandbox, "--max-connections 16 --client-timeout-seconds 120");
    let status = |line: &str, body: &[u8]| {
        server.try_call(line, &[], body).map_or(0, |answer| answer.status)
    };

    let idle: Vec<_> = (0..16).map(|_| connect(&server, "")).collect();
    server.get("/lean/v0/health", 503);
    drop(idle);
    eventually(|| {
        status("GET /lean/v0/health", b"") == 200 && server.metric("hq_queue_depth") == 0.0
    });

    let listeners: Vec<_> =
        (0..8).map(|_| connect(&server, "GET /v1/events HTTP/1.1\r\nhost: x\r\n\r\n")).collect();
    let wait = format!("GET /v1/proofs/0/{}?wait=0.01", message(1));
    listeners.iter().for_each(|mut listener| listener.read_exact(&mut [0]).unwrap());
    eventually(|| status(&wait, b"") == 429);
    assert_eq!(server.submit(&signed(2, 1, message(1)).1)["accepted"], 2);
    drop(listeners);
    eventually(|| status(&wait, b"") == 404);

    let all_but_one_byte = format!(
        "POST /v1/signatures HTTP/1.1\r\nhost: x\r\ncontent-length: {}\r\n\r\n{}",
        8 << 20,
        " ".repeat((8 << 20) - 1)
    );
    eventually(|| {
        // These leave room for eight bytes, and the probe has nine.
        let _uploads: Vec<_> = (0..8).map(|_| connect(&server, &all_but_one_byte)).collect();
        std::thread::sleep(std::time::Duration::from_millis(500));
        status("POST /v1/signatures", b"not JSON!") == 429
    });
    eventually(|| status("POST /v1/signatures", b"not JSON!") == 400);
}

#[test]
fn a_flag_wins_over_the_environment_and_both_over_the_file() {
    let sandbox = sandbox();
    std::fs::create_dir(sandbox.path("etc")).unwrap();
    let file =
        "committee = '../committee.json'\ndata = 'data'\nlisten = '127.0.0.1:0'\nthreshold = 2\n";
    sandbox.write("etc/hq.toml", file);
    for (flag, variable, expected) in
        [("", None, "2"), ("", Some("1/2"), "1/2"), ("--threshold 1", Some("1/2"), "1")]
    {
        let mut command = sandbox
            .command(&format!("hq-aggregator serve --config etc/hq.toml --log error {flag}"));
        let server = Server::spawn(command.envs(variable.map(|value| ("HQ_THRESHOLD", value))));
        assert_eq!(server.get("/v1/status", 200).json()["threshold"], expected);
    }
    assert!(sandbox.path("etc/data/aggregator.sqlite").exists());
    sandbox.write("etc/hq.toml", format!("{file}treshold = 1\n"));
    sandbox
        .run("hq-aggregator serve --config etc/hq.toml", 2)
        .says("hq.toml:5: unknown field `treshold`");
}
