//! Makes the proofs that the scheduler asks for, and stores them.

mod apart;
mod attempt;
mod inputs;
mod job;
mod making;
mod memory;
mod prover;
mod thread;

pub use apart::prove_piped_job;
pub use prover::{NewProof, Prover};
pub use thread::run;
