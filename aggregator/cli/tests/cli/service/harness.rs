//! A running service, and a client for it.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use hq_circuits::{Message, SignatureLine};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use crate::sandbox::{Sandbox, jsonl};

pub const SERVE: &str =
    "hq-aggregator serve --committee committee.json --data data --listen 127.0.0.1:0 --log error";

pub struct Server {
    process: Child,
    pub client: Client,
}

#[derive(Clone)]
pub struct Client {
    pub url: String,
    /// Where the service keeps its admin token, if its folder is `data`.
    token_file: PathBuf,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Server {
    pub fn start(sandbox: &Sandbox, options: &str) -> Self {
        Self::spawn(&mut sandbox.command(&format!("{SERVE} {options}")))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next();
        let url = url.expect("the service did not start").unwrap();
        let token_file = command.get_current_dir().unwrap().join("data/admin.token");
        Self { process, client: Client { url, token_file } }
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.process)
    }

    pub fn terminate(mut self) -> ExitStatus {
        kill_process(self.pid(), Signal::TERM).unwrap();
        self.process.wait().unwrap()
    }
}

/// `kill -9`.
impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl std::ops::Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Client {
    /// `line` is a method and a path.
    pub fn try_call(
        &self,
        line: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Result<Answer, ureq::Error> {
        let (method, path) = line.split_once(' ').unwrap();
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(Duration::from_secs(150))).build().new_agent();
        let (head, mut body) = agent.run(request.body(body).unwrap())?.into_parts();
        Ok(Answer {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.read_to_vec()?,
        })
    }

    /// Checks the status, and that an error gives its reason.
    #[track_caller]
    pub fn call(
        &self,
        line: &str,
        headers: &[(&str, &str)],
        body: impl AsRef<[u8]>,
        status: u16,
    ) -> Answer {
        let answer = self.try_call(line, headers, body.as_ref()).unwrap();
        assert_eq!(answer.status, status, "{line}: {}", answer.text());
        assert!(status < 400 || answer.json()["reason"].is_string(), "{line}");
        assert_eq!(
            answer.headers.contains_key("retry-after"),
            matches!(status, 429 | 503),
            "{line}"
        );
        answer
    }

    /// As [`Self::call`], with the admin token.
    #[track_caller]
    pub fn admin(
        &self,
        line: &str,
        headers: &[(&str, &str)],
        body: impl AsRef<[u8]>,
        status: u16,
    ) -> Answer {
        let bearer =
            format!("Bearer {}", std::fs::read_to_string(&self.token_file).unwrap().trim());
        self.call(line, &[headers, &[("authorization", &bearer)]].concat(), body, status)
    }

    #[track_caller]
    pub fn get(&self, path: &str, status: u16) -> Answer {
        self.call(&format!("GET {path}"), &[], "", status)
    }

    #[track_caller]
    pub fn submit(&self, lines: &[SignatureLine]) -> Value {
        self.call("POST /v1/signatures", &[], jsonl(lines), 200).json()
    }

    pub fn slot(&self, slot: u32) -> Value {
        self.get(&format!("/v1/slots/{slot}"), 200).json()
    }

    /// Waits for a claim's first proof.
    #[track_caller]
    pub fn proof(&self, slot: u32, message: Message) -> Vec<u8> {
        self.get(&format!("/v1/proofs/{slot}/{message}?wait=120"), 200).body
    }

    pub fn set_proving(&self, enabled: bool) -> Value {
        self.admin(
            "POST /lean/v0/admin/aggregator",
            &[],
            format!(r#"{{"enabled": {enabled}}}"#),
            200,
        )
        .json()
    }

    #[track_caller]
    pub fn metric(&self, series: &str) -> f64 {
        let metrics = self.get("/metrics", 200).text();
        let value = metrics.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        value.unwrap_or_else(|| panic!("no {series}")).parse().unwrap()
    }
}

impl Answer {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never came to hold");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The database in the folder `data`.
pub fn database(sandbox: &Sandbox) -> rusqlite::Connection {
    rusqlite::Connection::open(sandbox.path("data/aggregator.sqlite")).unwrap()
}

pub fn unix_time() -> i64 {
    hq_service::now_ms() / 1000
}
