//! `hq-aggregator serve` on loopback, against `hq-aggregator prove` on the same input.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;

use crate::Result;
use crate::lab::{Case, Lab, median, number};
use crate::targets::Target::AtMost;
use crate::targets::{row, start};

const LINES_PER_REQUEST: usize = 1024;
/// The service hands memory back after 10 idle seconds.
const IDLE: Duration = Duration::from_secs(13);

pub fn measure(lab: &mut Lab<'_>) -> Result<()> {
    start("The service");
    for count in [16, 128, 1024, 4096] {
        let case = Case::of(count);
        let command = lab.prove(&case)?;
        let service = Service::start(lab, count)?;
        let runs = lab.repeat(|round| {
            lab.sample(&case, round)?;
            service.play(round, &fs::read_to_string(lab.folder.path().join("signatures.jsonl"))?)
        })?;
        let (intake, latency) =
            (median(runs.iter().map(|run| run.0)), median(runs.iter().map(|run| run.1)));
        let name = format!("{count}: last signature to served proof, {latency:.3} s, over `prove`");
        row(&name, latency / command.seconds, AtMost(1.15));
        if count == 4096 {
            row(
                &format!("{count}: intake, {intake:.3} s, over `prove`"),
                intake / command.seconds,
                AtMost(0.1),
            );
            thread::sleep(IDLE);
            let mib = service.resident_mib()?;
            let name = format!("{count}: memory once idle, {mib:.0} MiB, over `prove`'s peak");
            row(&name, mib / command.peak_mib, AtMost(0.1));
        }
    }
    Ok(())
}

struct Service {
    process: Child,
    url: String,
    agent: ureq::Agent,
}

impl Service {
    fn start(lab: &Lab<'_>, count: usize) -> Result<Self> {
        lab.sample(&Case::of(count), 0)?;
        let line = format!(
            "hq-aggregator serve --committee committee.json --data data-{count} --threshold {count} --listen 127.0.0.1:0 --log error"
        );
        let mut process = lab.command(&line).stdout(Stdio::piped()).spawn()?;
        let url = BufReader::new(process.stdout.take().ok_or("no output")?)
            .lines()
            .next()
            .ok_or("the service did not start")??;
        Ok(Self { process, url, agent: ureq::Agent::config_builder().proxy(None).build().into() })
    }

    /// Seconds to take in all the signatures, and from sending the last until the proof is fetched.
    fn play(&self, slot: usize, signatures: &str) -> Result<(f64, f64)> {
        let lines: Vec<_> = signatures.lines().collect();
        let (last, others) = lines.split_last().ok_or("no signature")?;
        let requests: Vec<_> =
            others.chunks(LINES_PER_REQUEST).map(|lines| lines.join("\n")).collect();
        let message = serde_json::from_str::<Value>(last)?["message"].take();
        let proof = format!(
            "{}/v1/proofs/{slot}/{}?wait=120",
            self.url,
            message.as_str().ok_or("no message")?
        );

        let started = Instant::now();
        let mut accepted = requests.iter().map(|body| self.submit(body)).sum::<Result<f64>>()?;
        let sent_last = Instant::now();
        accepted += self.submit(last)?;
        let intake = started.elapsed();
        if accepted != lines.len() as f64 {
            return Err(format!("the service took {accepted} of {} signatures", lines.len()).into());
        }
        self.agent.get(proof).call()?.body_mut().read_to_vec()?;
        Ok((intake.as_secs_f64(), sent_last.elapsed().as_secs_f64()))
    }

    fn submit(&self, body: &str) -> Result<f64> {
        let mut response = self.agent.post(format!("{}/v1/signatures", self.url)).send(body)?;
        number(&serde_json::from_reader(response.body_mut().as_reader())?, "/accepted")
    }

    fn resident_mib(&self) -> Result<f64> {
        let metrics =
            self.agent.get(format!("{}/metrics", self.url)).call()?.body_mut().read_to_string()?;
        let bytes =
            metrics.lines().find_map(|line| line.strip_prefix("process_resident_memory_bytes "));
        Ok(bytes.ok_or("the service reports its memory only on Linux")?.parse::<f64>()?
            / f64::from(1 << 20))
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
