//! Committees and answers of many megabytes, and clients that do not read them.

use std::io::{Read, Write};
use std::net::TcpStream;

use hq_circuits::{Committee, Kind, Member, PublicKey, Suite};
use serde_json::json;

use super::harness::Server;
use super::lean::state;
use crate::sandbox::{Sandbox, edited, message, signed};

/// Keys that nobody holds.
fn committee_of(suite: Suite, members: u32) -> Committee {
    let member = |number: u32| {
        let key = [&number.to_le_bytes()[..], &[0; 48]].concat();
        Member::new(PublicKey::from_bytes(suite, &key).unwrap(), Kind::Xmss)
    };
    Committee::new(suite, (0..members).map(member).collect()).unwrap()
}

/// Asks, and reads no further than the status.
fn stall(server: &Server, path: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.url.strip_prefix("http://").unwrap()).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\nconnection: close\r\n\r\n").unwrap();
    let mut status = *b"HTTP/1.1 ???";
    stream.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");
    stream
}

/// The body, unless it is shorter than announced.
fn read_on(stream: TcpStream) -> Option<String> {
    let answer = std::io::read_to_string(stream).unwrap();
    let (head, body) = answer.split_once("\r\n\r\n").unwrap();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    (length == body.len().to_string()).then(|| body.to_owned())
}

#[test]
#[cfg(target_os = "linux")]
fn sixty_stalled_clients_share_one_copy_of_a_committee_and_each_gets_it_in_the_end() {
    let committee = committee_of(Suite::default(), 65_536);
    let sandbox = Sandbox::with_committee(&committee);
    let server = Server::start(&sandbox, "--client-timeout-seconds 600");
    let resident_mib = || server.metric("process_resident_memory_bytes") / f64::from(1 << 20);
    let before = resident_mib();
    let stalled: Vec<_> = (0..60).map(|_| stall(&server, "/v1/committee")).collect();
    let grown = resident_mib() - before;
    assert!(grown < 100.0, "{grown} MiB");

    let whole = read_on(stall(&server, "/v1/committee")).unwrap();
    assert_eq!(Committee::from_json(whole.as_bytes()).unwrap().0.id(), committee.id());
    assert!(stalled.into_iter().all(|client| read_on(client).as_ref() == Some(&whole)));
}

#[test]
fn stalled_clients_lose_their_answers_to_one_that_reads() {
    // Each slot's page then lists 12 MiB of absent members.
    let committee = edited(&committee_of(Suite::default(), 4096), |members| {
        members.iter_mut().for_each(|member| member.name = Some("\"".repeat(512)));
        members[0] = signed(1, 0, message(1)).0.members()[0].clone();
    });
    let sandbox = Sandbox::with_committee(&committee);
    let server = Server::start(&sandbox, "--threshold 2 --client-timeout-seconds 600");
    server.submit(&Vec::from_iter((0..=8).flat_map(|slot| signed(1, slot, message(1)).1)));
    let mut stalled: Vec<_> = (0..8).map(|n| stall(&server, &format!("/?slot={n}"))).collect();
    assert!(read_on(stall(&server, "/?slot=8")).is_some());
    assert!(read_on(stalled.pop().unwrap()).is_some());
    assert_eq!(stalled.into_iter().filter_map(read_on).count(), 4);
    assert_eq!(server.metric("hq_requests_refused_total{reason=\"answers\"}"), 3.0);
}

#[test]
fn a_committee_over_8_mib_is_seated_and_a_body_over_1_gib_is_refused_unread() {
    let sandbox = Sandbox::with_committee(&signed(1, 0, message(1)).0);
    let (server, committee) = (Server::start(&sandbox, ""), committee_of(Suite::default(), 65_536));
    let file = committee.to_json();
    assert!(file.len() > 8 << 20);
    let seated = server.admin("PUT /v1/admin/committees/7", &[], file, 200).json();
    assert_eq!(seated["committee_id"], json!(committee.id()));

    let token = String::from_utf8(sandbox.read("data/admin.token")).unwrap();
    let head =
        format!("authorization: Bearer {}\r\ncontent-length: {}", token.trim(), (1 << 30) + 1);
    let mut stream = TcpStream::connect(server.url.strip_prefix("http://").unwrap()).unwrap();
    write!(stream, "PUT /v1/admin/committees/8 HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
    assert!(read_on(stream).unwrap().contains("at most 1024 MiB"));
}

#[test]
fn a_lean_state_with_every_list_at_its_limit_is_seated() {
    let sandbox = Sandbox::with_committee(&signed(1, 0, message(1)).0);
    let (server, committee) = (Server::start(&sandbox, ""), committee_of(Suite::Lean, 4096));
    let seated = server.admin("PUT /v1/admin/committees/7", &[], state(&committee, 1 << 18), 200);
    assert_eq!(seated.json()["committee_id"], json!(committee.id()));
}
