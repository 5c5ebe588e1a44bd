//! `hq-aggregator serve` on loopback, against `hq-aggregator prove` on the same input.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;

use crate::failure::Result;
use crate::lab::{Case, Lab, Run, median, number};
use crate::page::{row, start, table};

const DEADLINE_SECONDS: f64 = 0.8;
pub const LINES_PER_REQUEST: usize = 1024;
/// The service hands memory back after 10 idle seconds.
const IDLE: Duration = Duration::from_secs(13);

pub fn measure(lab: &Lab<'_>) -> Result<()> {
    start("The service");
    for count in [16, 128, 1024, 4096] {
        let case = Case::of(count);
        let service = Service::start(lab, &case)?;
        // In turns and on the same input, so that a slow spell of the machine weighs on both.
        let runs = lab.repeat(|slot| {
            lab.sample(&case, slot)?;
            Ok((lab.prove_files(&case)?.0, service.play(lab, slot)?))
        })?;
        let middle = |figure: fn(&(Run, Played)) -> f64| median(runs.iter().map(figure));
        let name = format!(
            "{count}: last signature to served proof, {:.3} s, over `prove`",
            middle(|run| run.1.latency)
        );
        row(&name, middle(|(command, played)| played.latency / command.seconds));
        if count == 4096 {
            let name =
                format!("{count}: intake, {:.3} s, over `prove`", middle(|run| run.1.intake));
            row(&name, middle(|(command, played)| played.intake / command.seconds));
            thread::sleep(IDLE);
            let mib = service.resident_mib()?;
            let name = format!("{count}: memory once idle, {mib:.0} MiB, over `prove`'s peak");
            row(&name, mib / middle(|run| run.0.peak_mib));
        }
    }
    Ok(())
}

/// The largest committee whose every run is served in time, in steps of a half or a third.
pub fn deadline(lab: &Lab<'_>) -> Result<()> {
    println!("\nThe largest committee served within {DEADLINE_SECONDS} s, in every run\n");
    let other = lab.other()?;
    let others =
        if other.is_some() { " | The other build's members | Its slowest run" } else { "" };
    print!("{}", table(&format!("Suite | Profile | Members | Slowest run{others}"), []));
    for (suite, profile) in
        lab.args.curves.suite.iter().flat_map(|suite| [(suite, "fast"), (suite, "balanced")])
    {
        let cells = [lab].into_iter().chain(&other).map(|lab| largest_in_time(lab, suite, profile));
        println!(
            "| `{suite}` | `{profile}` | {} |",
            cells.collect::<Result<Vec<_>>>()?.join(" | ")
        );
    }
    Ok(())
}

/// The members and the slowest run, as two cells.
fn largest_in_time(lab: &Lab<'_>, suite: &str, profile: &str) -> Result<String> {
    let mut largest = "none | ".to_owned();
    for count in (4..=14).flat_map(|power| [1 << power, 3 << (power - 1)]) {
        let case = Case { suite: suite.into(), profile: profile.into(), ..Case::of(count) };
        let service = Service::start(lab, &case)?;
        let runs =
            lab.repeat(|slot| lab.sample(&case, slot).and_then(|_| service.play(lab, slot)))?;
        let slowest = runs.iter().map(|run| run.latency).fold(0.0, f64::max);
        if slowest > DEADLINE_SECONDS {
            break;
        }
        largest = format!("{count} | {slowest:.3} s");
    }
    Ok(largest)
}

/// In seconds.
struct Played {
    /// Until every signature was acknowledged.
    intake: f64,
    /// From sending the last signature until the proof was fetched.
    latency: f64,
}

/// Killed when dropped.
pub struct Service {
    process: Child,
    pub url: String,
    agent: ureq::Agent,
    _data: tempfile::TempDir,
}

impl Service {
    fn start(lab: &Lab<'_>, case: &Case) -> Result<Self> {
        lab.sample(case, 0)?;
        let Case { signers, profile, .. } = case;
        Self::with_options(lab, &format!("--threshold {signers} --profile {profile}"))
    }

    /// Serves the latest sample's committee.
    pub fn with_options(lab: &Lab<'_>, options: &str) -> Result<Self> {
        let data = tempfile::tempdir()?;
        let line = format!(
            "hq-aggregator serve --committee committee.json {options} \
             --listen 127.0.0.1:0 --log error --data"
        );
        let mut command = lab.command(&line);
        let mut process =
            command.arg(data.path()).env_remove("HQ_PEER").stdout(Stdio::piped()).spawn()?;
        let url = BufReader::new(process.stdout.take().ok_or("no output")?)
            .lines()
            .next()
            .ok_or("the service did not start")??;
        Ok(Self {
            process,
            url,
            _data: data,
            agent: ureq::Agent::config_builder().proxy(None).build().into(),
        })
    }

    /// Submits the latest sample, which is of `slot`, and fetches its proof.
    fn play(&self, lab: &Lab<'_>, slot: usize) -> Result<Played> {
        let signatures = fs::read_to_string(lab.folder.path().join("signatures.jsonl"))?;
        let lines: Vec<_> = signatures.lines().collect();
        let (last, others) = lines.split_last().ok_or("no signature")?;
        let requests: Vec<_> =
            others.chunks(LINES_PER_REQUEST).map(|lines| lines.join("\n")).collect();
        let message = serde_json::from_str::<Value>(last)?["message"].take();
        let proof = format!("/v1/proofs/{slot}/{}?wait=120", message.as_str().ok_or("no message")?);

        let started = Instant::now();
        let mut accepted = requests.iter().map(|body| self.submit(body)).sum::<Result<f64>>()?;
        let sent_last = Instant::now();
        accepted += self.submit(last)?;
        let intake = started.elapsed();
        if accepted != lines.len() as f64 {
            return Err(format!("the service took {accepted} of {} signatures", lines.len()).into());
        }
        self.get(&proof)?;
        Ok(Played { intake: intake.as_secs_f64(), latency: sent_last.elapsed().as_secs_f64() })
    }

    pub fn get(&self, path: &str) -> Result<Vec<u8>> {
        Ok(self.agent.get(format!("{}{path}", self.url)).call()?.body_mut().read_to_vec()?)
    }

    /// Says how many were accepted.
    pub fn submit(&self, body: &str) -> Result<f64> {
        let mut response = self.agent.post(format!("{}/v1/signatures", self.url)).send(body)?;
        number(&serde_json::from_reader(response.body_mut().as_reader())?, "/accepted")
    }

    fn resident_mib(&self) -> Result<f64> {
        let metrics = String::from_utf8(self.get("/metrics")?)?;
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
