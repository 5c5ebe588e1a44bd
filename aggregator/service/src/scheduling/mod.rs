//! Which claims wait for a proof, and which is next. It knows nothing of how they are proved.

mod queue;
mod scheduler;
mod speed;

pub use queue::PendingProof;
pub use scheduler::{Activity, Next, Offer, Scheduler};
