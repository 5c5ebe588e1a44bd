//! `hq-signer` as its users run it.

#[cfg(unix)]
mod adoption;
mod commands;
mod committee;
#[cfg(unix)]
mod copies;
mod crashes;
mod harness;
mod interruptions;
#[cfg(unix)]
mod keccak;
mod lean;
#[cfg(target_os = "linux")]
mod memory;
mod outputs;
#[cfg(unix)]
mod parties;
#[cfg(unix)]
mod recovery;
mod reshare;
#[cfg(target_os = "linux")]
mod service;
mod slots;
mod strace;
mod threshold;
