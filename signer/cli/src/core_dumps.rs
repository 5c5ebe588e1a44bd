//! A crash must not write the unlocked seed to disk.

use hq_console::{Failure, OrFail};
use rustix::process::{self, Resource, Rlimit};

pub fn forbid() -> Result<(), Failure> {
    let none = Rlimit { current: Some(0), maximum: Some(0) };
    let forbidden = process::setrlimit(Resource::Core, none);
    // Linux ignores that limit where dumps go to a program, as to systemd's.
    #[cfg(target_os = "linux")]
    let forbidden =
        forbidden.and(process::set_dumpable_behavior(process::DumpableBehavior::NotDumpable));
    forbidden.or_cannot_run("cannot turn off core dumps")
}
