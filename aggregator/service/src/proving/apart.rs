//! Makes a STARK in a process of its own, whose abort or death for lack of memory spares the service.
//!
//! Its standard input gets the job as a worker would, and then the committee, each after its length
//! in 8 bytes. Its standard output is the STARK, which the service verifies like any other.

use std::error::Error;
use std::io::{self, Read, Write};
use std::process::{self, Command, Stdio};
use std::thread;

use hq_circuits::Committee;
use hq_prover::ProveError;
use hq_prover::plan::{Input, Task};

use crate::workers::wire::Order;

pub fn prove(command: fn() -> io::Result<Command>, task: &Task<'_>) -> Result<Vec<u8>, ProveError> {
    let stark = command().and_then(|command| run(command, task));
    stark.map_err(|error| ProveError::Stark(format!("the proving process failed: {error}")))
}

/// The whole work of [`Config::spare_prover`](crate::Config::spare_prover)'s command: proves the job
/// on standard input, and writes to standard output. It exits the process if the service dies.
pub fn prove_piped_job() -> Result<(), Box<dyn Error + Send + Sync>> {
    // Where memory runs out, Linux is to kill this process first. Other systems have no such file.
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    let (order, committee) = (Order::decode(&receive()?)?, receive()?);
    let committee =
        (!committee.is_empty()).then(|| Committee::from_json(&committee)).transpose()?;
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(2)
    });
    let stark = order.fill(committee.as_ref().map(|(committee, _)| committee))?;
    io::stdout().write_all(&stark)?;
    Ok(io::stdout().flush()?)
}

fn run(mut command: Command, task: &Task<'_>) -> io::Result<Vec<u8>> {
    let committee = match task.input {
        Input::Signatures { committee, .. } => committee.to_json(),
        Input::Children(_) => String::new(),
    };
    // Ctrl-C is for the service, which lets the STARK under way finish.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    // Held open to the end: that is how the child knows that the service lives.
    let mut input = child.stdin.take().expect("a pipe was asked for");
    let sent = [Order::encode(task), committee.into_bytes()].into_iter().try_for_each(|part| {
        input.write_all(&(part.len() as u64).to_le_bytes())?;
        input.write_all(&part)
    });
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(io::Error::other(output.status.to_string()));
    }
    sent.map(|()| output.stdout)
}

fn receive() -> io::Result<Vec<u8>> {
    let (mut length, gone) = ([0; 8], |_| io::Error::other("the service has gone"));
    io::stdin().read_exact(&mut length).map_err(gone)?;
    let (length, mut part) = (u64::from_le_bytes(length), Vec::new());
    let read = io::stdin().take(length).read_to_end(&mut part)? as u64;
    (read == length).then_some(part).ok_or_else(|| gone(io::ErrorKind::UnexpectedEof.into()))
}
