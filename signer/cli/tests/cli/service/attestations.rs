//! `/v1/attestations`, and aggregators that fail. The aggregator's tests have the real one.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::thread;

use serde_json::{Value, json};

use super::harness::{Client, Server, as_line, hold, keygen, log, public_key, with_keys};

/// leanSpec's own root of [`data`] at slot 5.
const ROOT: &str = "0xe74595597c6417aa94a41789cb4703f0086cc04ac0df1518ae13a3b81775dd7a";

fn data(slot: u64) -> Value {
    let block = |byte: &str, slot| json!({"root": format!("0x{}", byte.repeat(32)), "slot": slot});
    json!({"slot": slot, "head": block("01", 4), "target": block("02", 3), "source": block("03", 2)})
}

fn request(slot: u64, keys: &[&String]) -> Value {
    let validators = (7..).zip(keys).map(|(index, key)| json!({"index": index, "public_key": key}));
    json!({"data": data(slot), "validators": Value::from_iter(validators)})
}

#[track_caller]
fn attest(client: &Client, request: &Value, status: u16) -> Value {
    client.call("POST /v1/attestations", request.to_string(), status).json()
}

/// Answers one request with `answer`, and gives its body.
fn answer_once(listener: &TcpListener, answer: &str) -> String {
    let mut stream = BufReader::new(listener.accept().unwrap().0);
    let head: Vec<_> =
        (&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    assert_eq!(head[0], "POST /v1/attestations HTTP/1.1");
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    stream.read_exact(&mut body).unwrap();
    let (status, text) = answer.split_once('|').unwrap();
    let length = text.len();
    write!(
        stream.get_mut(),
        "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{text}"
    )
    .unwrap();
    String::from_utf8(body).unwrap()
}

#[test]
fn a_keccak_key_attests_in_each_of_its_trees() {
    let scratch = with_keys(&[]);
    crate::keccak::stored_key(&scratch, "keys/k");
    let (server, key) = (Server::start(&scratch, ""), public_key(&scratch, "k"));
    let signature = &attest(&server, &request(5, &[&key]), 200)[0]["signature"];
    let line = json!({"public_key": key, "slot": 5, "message": ROOT, "signature": signature});
    assert!(scratch.verifies("keys/k", &as_line(&line)));
    // The same twig, the next twig, and the next tree.
    for slot in [6, 256, 65_536] {
        let wish = json!({"public_key": key, "slot": slot, "message": ROOT, "jump": true});
        assert!(scratch.verifies("keys/k", &as_line(&server.sign(&wish))));
    }
}

#[test]
fn the_datas_root_is_signed_at_the_datas_slot() {
    let scratch = with_keys(&[]);
    for (name, kind) in [
        ("lean", "--suite lean --slots 8"),
        ("gold", "--suite goldilocks --slots 8"),
        ("bpqs", "--kind bpqs"),
    ] {
        keygen(&scratch, name, &format!("{kind} --no-password"));
    }
    let [lean, gold, bpqs] = ["lean", "gold", "bpqs"].map(|name| public_key(&scratch, name));
    let server = Server::start(&scratch, "");
    let answers = attest(&server, &request(5, &[&lean, &gold, &bpqs, &"00".repeat(52)]), 200);
    let signature = &answers[0]["signature"];
    assert_eq!(answers[0], json!({"validatorIndex": 7, "data": data(5), "signature": signature}));
    let line = json!({"public_key": lean, "slot": 5, "message": ROOT, "signature": signature});
    assert!(scratch.verifies("keys/lean", &as_line(&line)));
    assert_eq!(
        [1, 2, 3].map(|at| answers[at]["code"].clone()),
        ["malformed", "malformed", "unknown_key"]
    );
    assert!(
        ["gold", "bpqs"]
            .iter()
            .all(|name| scratch.json(&format!("inspect keys/{name}"))["used"] == 0)
    );

    let mut rival = request(5, &[&lean]);
    rival["data"]["head"]["slot"] = 5.into();
    assert_eq!(attest(&server, &rival, 200)[0]["code"], "slot_used");
    attest(&server, &request(1 << 32, &[&lean]), 400);
    for (field, value) in
        [("forward", json!(true)), ("aggregator", json!(server.url)), ("validators", json!(1))]
    {
        let mut wrong = request(6, &[&lean]);
        wrong[field] = value;
        attest(&server, &wrong, 400);
    }
    assert_eq!(scratch.json("inspect keys/lean")["used"], 1);
}

#[test]
fn an_aggregator_that_fails_is_reported_and_costs_no_signature() {
    let scratch = with_keys(&["a"]);
    let (a, listener) = (public_key(&scratch, "a"), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}", listener.local_addr().unwrap());
    let fails = |server: &Server, cause: &str| {
        let answer = attest(server, &request(5, &[&a]), 200)[0].take();
        assert!(answer["forwarded"] == false && answer["signature"].is_string());
        assert!(
            answer["forward_error"].as_str().unwrap().contains(cause),
            "{}",
            answer["forward_error"]
        );
    };
    let server = Server::start(&scratch, &format!("--aggregator {url} --aggregator-timeout 60"));
    for (answer, cause) in [
        ("401 Unauthorized|{}", "answered 401"),
        (&*format!("307 Temporary Redirect\r\nlocation: {url}/elsewhere|"), "answered 307"),
        ("200 OK|<html>", "not a receipt"),
        (r#"200 OK|{"accepted": 0, "duplicate": 0, "rejected": []}"#, "not a receipt"),
        (
            r#"200 OK|{"accepted": 0, "duplicate": 0, "rejected": [{"line": 0, "reason": ""}]}"#,
            "not a receipt",
        ),
        (
            r#"200 OK|{"accepted": 0, "duplicate": 0, "rejected": [{"line": 1, "reason": "echo"}]}"#,
            "rejected it: echo",
        ),
    ] {
        thread::scope(|scope| {
            scope.spawn(|| answer_once(&listener, answer));
            fails(&server, cause);
        });
    }
    assert_eq!(server.metric(r#"hq_signer_forwarded_total{outcome="failed"}"#), 6.0);
    assert!(
        log(&scratch).contains("cannot send attestations on") && !log(&scratch).contains("echo")
    );
    // Nobody accepts the connection.
    fails(
        &Server::start(&scratch, &format!("--aggregator {url} --aggregator-timeout 0.1")),
        "in time",
    );
}

#[test]
fn a_vote_goes_to_the_aggregator_while_another_key_of_its_batch_is_stuck() {
    let scratch = with_keys(&["fast", "slow"]);
    let [fast, slow] = ["fast", "slow"].map(|name| public_key(&scratch, name));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let options =
        format!("--aggregator http://{} --aggregator-timeout 60", listener.local_addr().unwrap());
    let (server, lock) = (Server::start(&scratch, &options), hold(&scratch, "slow"));
    let index_sent = || {
        let body =
            answer_once(&listener, r#"200 OK|{"accepted": 1, "duplicate": 0, "rejected": []}"#);
        serde_json::from_str::<Value>(&body).unwrap()["validatorIndex"].take()
    };
    let answers = thread::scope(|scope| {
        let answers = scope.spawn(|| attest(&server, &request(5, &[&slow, &fast]), 200));
        assert_eq!(index_sent(), 8);
        drop(lock);
        assert_eq!(index_sent(), 7);
        answers.join().unwrap()
    });
    assert!(answers[0]["forwarded"] == true && answers[1]["forwarded"] == true);
}
