//! Races, kills and failing disks never get two signatures from one one-time key.

use std::collections::HashMap;
use std::time::Instant;

use hq_committee::SignatureLine;
use hq_testkit::Ran;

use crate::harness::{Scratch, line, sign};
use crate::strace::{CALLS, inject};

const KINDS: [&str; 2] = ["--slots 2000", "--kind bpqs --height 200"];

/// Everything that one key has let out, by the one-time key that signed it.
#[derive(Default)]
struct Released(HashMap<Vec<u8>, SignatureLine>);

impl Released {
    #[track_caller]
    fn record(&mut self, scratch: &Scratch, output: &Ran) -> bool {
        let Some(line) = line(output) else { return false };
        assert!(scratch.verifies("k", &line));
        let one_time_key = match line.signature.len() {
            2536 => line.slot.to_le_bytes().to_vec(),
            _ => line.signature[2..8].to_vec(),
        };
        assert_eq!(*self.0.entry(one_time_key).or_insert(line.clone()), line, "a key signed twice");
        true
    }

    /// After an interrupted request for message 1, exactly one of messages 2 and 1 gets signed.
    #[track_caller]
    fn settle(&mut self, scratch: &Scratch, slot: u32, interrupted: &Ran) {
        let printed = self.record(scratch, interrupted);
        let rival = self.record(scratch, &scratch.attempt(&sign("k", slot, 2)));
        let retried = self.record(scratch, &scratch.attempt(&sign("k", slot, 1)));
        assert!(rival != retried && !(printed && rival), "slot {slot}");
    }
}

fn new_key(kind: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.ok(&format!("keygen --out k --no-password {kind}"));
    scratch
}

#[test]
fn twenty_racing_processes_yield_one_signature() {
    for kind in KINDS {
        let scratch = new_key(kind);
        for slot in 0..3 {
            let start = |byte| scratch.start(&sign("k", slot, byte));
            let racers: Vec<_> = (0..20).map(start).collect();
            let outputs = racers.into_iter().map(Ran::after);
            let (won, lost): (Vec<_>, Vec<_>) = outputs.partition(|one| !one.stdout.is_empty());
            assert_eq!(won.len(), 1);
            assert!(scratch.verifies("k", &line(&won[0]).unwrap()));
            assert!(lost.iter().all(|one| one.status == Some(1)));
        }
    }
}

#[test]
fn racing_bpqs_requests_each_get_a_key_of_their_own() {
    let (scratch, mut released) = (new_key(KINDS[1]), Released::default());
    let start = |byte| scratch.start(&(sign("k", 0, byte) + " --any-slot"));
    for racer in (0..20).map(start).collect::<Vec<_>>() {
        assert!(released.record(&scratch, &Ran::after(racer)));
    }
    assert_eq!(released.0.len(), 20);
}

#[test]
fn kills_at_any_moment_never_reuse_a_key() {
    const KILLS: u32 = 150;
    for kind in KINDS {
        let (scratch, mut released) = (new_key(kind), Released::default());
        let start = Instant::now();
        released.record(&scratch, &scratch.ok(&sign("k", 0, 1)));
        let whole_run = start.elapsed();
        for slot in 1..=KILLS {
            let mut victim = scratch.start(&sign("k", slot, 1));
            std::thread::sleep(whole_run * slot / KILLS);
            victim.kill().unwrap();
            released.settle(&scratch, slot, &Ran::after(victim));
        }
        assert_eq!(released.0.len() as u32, KILLS + 1);
    }
}

#[test]
#[ignore = "needs strace"]
fn with_strace_a_kill_or_a_failing_disk_at_each_system_call_never_reuses_a_key() {
    for kind in KINDS {
        let (scratch, mut released, mut slot) = (new_key(kind), Released::default(), 0);
        for fault in ["signal=KILL", "error=ENOSPC", "error=EROFS"] {
            for call in CALLS.split(' ') {
                for nth in 1.. {
                    slot += 1;
                    let request = sign("k", slot, 1);
                    let Some(output) = inject(&scratch, (call, nth), fault, &request) else {
                        break;
                    };
                    let said = &output.stderr;
                    assert!(!said.contains("panicked"), "{fault} at {call} {nth}: {said}");
                    if call == "pwrite64" && fault != "signal=KILL" {
                        assert!(
                            output.stdout.is_empty() && said.contains("Nothing was signed"),
                            "{said}"
                        );
                    }
                    released.settle(&scratch, slot, &output);
                }
            }
        }
        assert!(released.0.len() > 100, "only {} faults were injected", released.0.len());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_crash_dumps_no_memory() {
    use std::io::Write;
    use std::os::unix::process::ExitStatusExt;
    use std::process::Stdio;

    let scratch = Scratch::new();
    let mut shell = scratch.program("sh");
    shell.args(["-c", r#"ulimit -c "$(ulimit -Hc)"; exec "$0" committee --out - -"#]);
    let mut child =
        shell.arg(hq_testkit::binary("hq-signer")).stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the command is reading by the time this returns.
    let mut input = child.stdin.take().unwrap();
    input.write_all(&vec![b' '; 2 << 20]).unwrap();
    let limits = std::fs::read_to_string(format!("/proc/{}/limits", child.id())).unwrap();
    let core = limits.lines().find_map(|line| line.strip_prefix("Max core file size")).unwrap();
    assert!(core.split_whitespace().eq(["0", "0", "bytes"]), "{core}");
    scratch.shell(&format!("kill -ABRT {}", child.id()));
    let ended = child.wait().unwrap();
    assert!(ended.signal().is_some() && !ended.core_dumped(), "{ended}");
}
