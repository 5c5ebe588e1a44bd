//! A `nats-server` of the test's own on loopback, processes around it, and a worker that misbehaves.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::Duration;

use async_nats::ConnectOptions;
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{self, Context, Message, stream};
use futures_util::StreamExt;
use rustix::process::{Pid, Signal, kill_process};
use tokio::runtime::Runtime;

use crate::sandbox::Sandbox;
use crate::service::harness::eventually;

/// A process whose output goes to a file. It is killed when dropped.
pub struct Process {
    child: Child,
    log: PathBuf,
}

pub struct Nats<'s> {
    sandbox: &'s Sandbox,
    server: Option<Process>,
    pub port: u16,
}

/// The test's own connection.
pub struct Peer {
    context: Context,
    runtime: Runtime,
}

/// Debian puts it where only root's `PATH` looks.
pub fn nats_server() -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(["/usr/sbin".into()]);
    let found = folders.map(|folder| folder.join("nats-server")).find(|file| file.is_file());
    found.expect("nats-server is not installed")
}

impl Process {
    pub fn start(sandbox: &Sandbox, command: &mut Command) -> Self {
        let log = sandbox.path(&format!("{}.log", fastrand::u64(..)));
        let file = File::create(&log).unwrap();
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
        Self { child, log }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    #[track_caller]
    pub fn until_it_says(&self, text: &str) -> &Self {
        eventually(|| self.log().contains(text));
        self
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Checks the exit status, and gives the output.
    #[track_caller]
    pub fn ends_with(mut self, status: i32) -> String {
        eventually(|| self.child.try_wait().unwrap().is_some());
        assert_eq!(self.child.wait().unwrap().code(), Some(status), "{}", self.log());
        self.log()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
        if std::thread::panicking() {
            eprintln!("{}", fs::read_to_string(&self.log).unwrap_or_default());
        }
    }
}

impl<'s> Nats<'s> {
    pub fn start(sandbox: &'s Sandbox, options: &str) -> Self {
        let mut nats = Self { sandbox, server: None, port: 0 };
        nats.restart(options);
        nats
    }

    /// Kills the server, and starts it again on the same port.
    pub fn restart(&mut self, options: &str) {
        self.server = None;
        let port = if self.port == 0 { -1 } else { i32::from(self.port) };
        let line = format!("--addr 127.0.0.1 --port {port} --store_dir nats {options}");
        let mut command = self.sandbox.program(nats_server());
        command.args(line.split_whitespace());
        let server = self.server.insert(Process::start(self.sandbox, &mut command));
        let log = server.until_it_says("Server is ready").log();
        let (_, rest) = log.split_once("client connections on 127.0.0.1:").unwrap();
        self.port = rest.lines().next().unwrap().parse().unwrap();
    }

    pub fn option(&self) -> String {
        format!("--nats nats://127.0.0.1:{}", self.port)
    }

    pub fn worker(&self, options: &str) -> Process {
        let worker = self.run(&format!("worker {options}"));
        worker.until_it_says("waiting for jobs");
        worker
    }

    /// Proves `votes.jsonl` into `proof.bin`.
    pub fn prove(&self, options: &str) -> Process {
        self.run(&format!("prove --committee committee.json --out proof.bin {options} votes.jsonl"))
    }

    pub fn run(&self, line: &str) -> Process {
        let line = format!("hq-aggregator {line} {}", self.option());
        Process::start(self.sandbox, &mut self.sandbox.command(&line))
    }

    pub fn peer(&self) -> Peer {
        Peer::connect(self, ConnectOptions::new())
    }
}

impl Peer {
    pub fn log_in(nats: &Nats<'_>, user: &str, password: &str) -> Self {
        Self::connect(nats, ConnectOptions::with_user_and_password(user.into(), password.into()))
    }

    fn connect(nats: &Nats<'_>, options: ConnectOptions) -> Self {
        let runtime = Runtime::new().unwrap();
        let client = runtime.block_on(options.connect(format!("127.0.0.1:{}", nats.port)));
        Self { context: runtime.block_on(async { jetstream::new(client.unwrap()) }), runtime }
    }

    /// From now on, gets a copy of whatever it can see on `subject`.
    pub fn listen(&self, subject: &'static str) {
        let copies = self.runtime.block_on(self.context.client().subscribe(subject)).unwrap();
        self.runtime.spawn(copies.count());
        self.waiting();
    }

    /// The server has read the message when this returns.
    pub fn send(&self, subject: &str, body: &'static str, reply: &'static str) {
        let client = self.context.client();
        let sent = client.publish_with_reply(subject.to_owned(), reply, body.into());
        self.runtime.block_on(sent).unwrap();
        self.waiting();
    }

    /// Waits for a job.
    pub fn take(&self) -> Message {
        let take = async || {
            let queue: PullConsumer =
                self.context.get_consumer_from_stream("workers", "HQ_JOBS").await.ok()?;
            let request = queue.batch().max_messages(1).expires(Duration::from_secs(1));
            request.messages().await.ok()?.next().await?.ok()
        };
        let mut job = None;
        eventually(|| {
            job = self.runtime.block_on(take());
            job.is_some()
        });
        job.unwrap()
    }

    /// From now on, takes every job and answers none.
    pub fn hoard(&self) {
        let context = self.context.clone();
        self.runtime.spawn(async move {
            let queue: PullConsumer =
                context.get_consumer_from_stream("workers", "HQ_JOBS").await.unwrap();
            queue.messages().await.unwrap().count().await
        });
    }

    pub fn make_empty_stream(&self, name: &str) {
        let config = stream::Config { name: name.into(), allow_direct: true, ..<_>::default() };
        self.runtime.block_on(self.context.create_stream(config)).unwrap();
    }

    /// How many workers wait for a job.
    pub fn waiting(&self) -> usize {
        let queue = self.runtime.block_on(self.context.get_stream("HQ_JOBS")).unwrap();
        self.runtime.block_on(queue.consumer_info("workers")).unwrap().num_waiting
    }

    /// Takes `job` off the queue, with `stark` as its result or with none.
    pub fn answer(&self, job: &Message, stark: Option<&[u8]>) {
        self.runtime.block_on(async {
            if let Some(stark) = stark {
                let subject = job.subject.replace("hq.jobs.", "hq.results.");
                self.context.publish(subject, stark.to_vec().into()).await.unwrap().await.unwrap();
            }
            job.double_ack().await.unwrap();
        });
    }

    /// Offers a job as a coordinator would, and gives the body of the reply.
    pub fn offer(&self, job: &str, mut input: &[u8]) -> String {
        let id = fastrand::u64(..).to_string();
        let results = self.runtime.block_on(async {
            let objects = self.context.get_object_store("hq").await.unwrap();
            objects.put(id.as_str(), &mut input).await.unwrap();
            let sent = self.context.publish(format!("hq.jobs.{id}"), job.to_owned().into());
            sent.await.unwrap().await.unwrap();
            self.context.get_stream("HQ_RESULTS").await.unwrap()
        });
        let subject = format!("hq.results.{id}");
        let reply = || self.runtime.block_on(results.get_last_raw_message_by_subject(&subject));
        eventually(|| reply().is_ok());
        String::from_utf8_lossy(&reply().unwrap().payload).into_owned()
    }

    /// How many jobs, results and objects the server holds.
    pub fn stored(&self) -> [usize; 3] {
        self.runtime.block_on(async {
            let messages = async |stream| {
                self.context.get_stream(stream).await.unwrap().cached_info().state.messages as usize
            };
            // An object's chunks have a subject of their own.
            let bucket = self.context.get_stream("OBJ_hq").await.unwrap();
            let objects = bucket.info_with_subjects("$O.hq.C.>").await.unwrap().count().await;
            [messages("HQ_JOBS").await, messages("HQ_RESULTS").await, objects]
        })
    }
}
