//! The `sh` blocks of each `docs/guide-*.md`, as one script in an empty folder.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, iter, thread};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::sandbox::{Sandbox, in_repository};

/// Only a script that hangs comes near this.
const PATIENCE: Duration = Duration::from_secs(300);

#[test]
fn every_guide_runs_as_written() {
    let mut guides = 0;
    for entry in fs::read_dir(in_repository("docs")).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if name.starts_with("guide-") && name.ends_with(".md") {
            run(&name, &script(&fs::read_to_string(entry.path()).unwrap()));
            guides += 1;
        }
    }
    assert!(guides >= 2);
}

fn script(guide: &str) -> String {
    let blocks = guide.split("\n```sh\n").skip(1);
    blocks.map(|rest| rest.split_once("\n```").unwrap().0).collect::<Vec<_>>().join("\n")
}

fn run(name: &str, script: &str) {
    assert!(script.contains("hq-verify "), "{name} verifies nothing");
    let (folder, logs) = (Sandbox::new(), Sandbox::new());
    let commands = hq_testkit::binary("hq-aggregator").with_file_name("");
    let inherited = env::var_os("PATH").unwrap();
    let path = env::join_paths(iter::once(commands).chain(env::split_paths(&inherited))).unwrap();
    let log = File::create(logs.path("log")).unwrap();

    // No proxy and no `HQ_` setting of whoever runs the tests may reach the script.
    let mut bash = Command::new("bash");
    bash.args(["-euxo", "pipefail", "-c", script]).env_clear().env("PATH", path);
    bash.env("XDG_STATE_HOME", folder.state_home());
    bash.current_dir(folder.path("")).stdin(Stdio::null());
    bash.stdout(log.try_clone().unwrap()).stderr(log).process_group(0);
    let (mut group, started) = (Group(bash.spawn().unwrap()), Instant::now());
    while group.0.try_wait().unwrap().is_none() && started.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(50));
    }
    let passed = group.0.try_wait().unwrap().is_some_and(|status| status.success());
    assert!(passed, "{name}:\n{}", String::from_utf8_lossy(&logs.read("log")));
}

/// Ends whatever a script has left in the background.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}
