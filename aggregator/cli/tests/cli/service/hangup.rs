//! SIGHUP, as when the terminal closes.

use std::io::{Read, Write};
use std::net::TcpStream;

use rustix::process::{Signal, kill_process};

use super::harness::{SERVE, Server, eventually};
use crate::sandbox::{Sandbox, jsonl, message, signed};

#[test]
fn a_hangup_lets_the_request_under_way_finish() {
    let (committee, lines) = signed(1, 0, message(1));
    let (sandbox, body) = (Sandbox::with_committee(&committee), jsonl(&lines));
    let server = Server::start(&sandbox, "");
    let address = server.url.strip_prefix("http://").unwrap();
    let mut client = TcpStream::connect(address).unwrap();
    let head = format!("expect: 100-continue\r\ncontent-length: {}", body.len());
    write!(client, "POST /v1/signatures HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
    client.read_exact(&mut [0; "HTTP/1.1 100".len()]).unwrap();

    kill_process(server.pid(), Signal::HUP).unwrap();
    eventually(|| TcpStream::connect(address).is_err());
    client.write_all(body.as_bytes()).unwrap();
    assert!(std::io::read_to_string(client).unwrap().contains(r#""accepted":1"#));
    assert!(server.terminate().success());
}

#[test]
fn under_nohup_a_hangup_is_still_ignored() {
    let (committee, lines) = signed(1, 0, message(1));
    let sandbox = Sandbox::with_committee(&committee);
    let (serve, mut nohup) = (sandbox.command(SERVE), sandbox.program("nohup"));
    let server = Server::spawn(nohup.arg(serve.get_program()).args(serve.get_args()));
    server.get("/lean/v0/health", 200);
    kill_process(server.pid(), Signal::HUP).unwrap();
    server.submit(&lines);
    server.proof(0, message(1));
}
