//! A credential does not leave loopback without TLS. Every address here is the test's own.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, ToSocketAddrs};
use std::sync::{Arc, Mutex};

use serde_json::json;

use super::harness::Process;
use crate::sandbox::Sandbox;
use crate::service::harness::eventually;

const SECRET: &str = "correct-horse";

/// Greets as a server without TLS, notes each client's first line, lets it in and hangs up.
struct Listener {
    port: u16,
    heard: Arc<Mutex<Vec<String>>>,
}

impl Listener {
    fn advertising(others: &[&Self]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, heard) =
            (listener.local_addr().unwrap().port(), Arc::<Mutex<Vec<_>>>::default());
        let others = Vec::from_iter(others.iter().map(|at| format!("127.0.0.1:{}", at.port)));
        let info = json!({"auth_required": true, "max_payload": 1 << 20, "connect_urls": others});
        let notes = heard.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let _ = write!(stream, "INFO {info}\r\n");
                let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let first = lines.next().unwrap_or_default();
                notes.lock().unwrap().push(first);
                lines.find(|line| line == "PING");
                let _ = stream.write_all(b"PONG\r\n");
            }
        });
        Self { port, heard }
    }

    fn heard(&self) -> Vec<String> {
        self.heard.lock().unwrap().clone()
    }
}

fn worker(sandbox: &Sandbox, address: &str) -> Process {
    sandbox.write("token", SECRET);
    let line = format!("hq-aggregator worker --nats nats://{address} --nats-token-file token");
    Process::start(sandbox, &mut sandbox.command(&line))
}

#[test]
fn a_host_not_known_as_loopback_gets_no_credential_without_tls() {
    let (sandbox, server) = (Sandbox::new(), Listener::advertising(&[]));
    // To the worker this is a host's name, and to the resolver a short form of 127.0.0.1.
    let address = format!("127.1:{}", server.port);
    assert!(address.to_socket_addrs().unwrap().all(|at| at.ip().is_loopback()));
    let said = worker(&sandbox, &address).ends_with(2);
    eventually(|| !server.heard().is_empty());
    assert!(!server.heard().concat().contains(SECRET));
    assert!(said.contains("logging in needs TLS"), "{said}");
}

#[test]
fn an_advertised_server_gets_no_credential_without_tls() {
    let advertised = Listener::advertising(&[]);
    let (sandbox, named) = (Sandbox::new(), Listener::advertising(&[&advertised]));
    let _worker = worker(&sandbox, &format!("127.0.0.1:{}", named.port));
    // Each reconnection picks among the servers that it knows.
    eventually(|| named.heard().len() >= 12 || !advertised.heard().is_empty());
    assert_eq!(advertised.heard(), [""; 0]);
    assert!(named.heard()[0].contains(SECRET));
}
