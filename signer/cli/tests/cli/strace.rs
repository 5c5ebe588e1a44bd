//! Killing the binary, or failing its disk, at one system call.

use hq_testkit::{Ran, binary};

use crate::harness::Scratch;

/// Every call by which a command takes a lock, changes a file or prints.
pub const CALLS: &str = "flock fcntl openat pwrite64 write fsync fdatasync ftruncate unlink \
    unlinkat rename renameat renameat2 mkdir mkdirat rmdir";

/// Runs with `fault` injected into the `nth` use of `call`. `None` if there are fewer uses.
pub fn inject(
    scratch: &Scratch,
    (call, nth): (&str, u32),
    fault: &str,
    arguments: &str,
) -> Option<Ran> {
    let mut strace = scratch.program("strace");
    strace.args(["-o", "trace", "-e", &format!("trace=?{call}"), "-e"]);
    strace
        .arg(format!("inject=?{call}:{fault}:when={nth}"))
        .arg(binary("hq-signer"))
        .args(arguments.split(' '));
    // Cargo's library path would add dozens of calls by the loader.
    let output = strace.env_remove("LD_LIBRARY_PATH").output().expect("this test needs strace");
    let trace = String::from_utf8(scratch.read("trace")).unwrap();
    (trace.contains("(INJECTED)") || trace.contains("killed by SIGKILL")).then(|| output.into())
}

/// Calls `attempt` with each system call in turn, for as long as it says that a kill fell there.
pub fn at_every_call(mut attempt: impl FnMut((&str, u32)) -> bool) {
    let mut kills = 0;
    // SQLite takes and drops its locks dozens of times, and no file changes by that.
    for call in CALLS.split(' ').filter(|&call| call != "fcntl") {
        kills += (1..).take_while(|&nth| attempt((call, nth))).count();
    }
    assert!(kills > 10, "only {kills} kills were injected");
}
