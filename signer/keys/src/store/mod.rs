//! A key on disk: a folder with its keystore, journal, public key and caches.

pub(crate) mod cache;
mod database;
pub mod disk;
pub(crate) mod error;
mod folder;
mod generate;
pub mod journal;
pub mod keystore;
mod lean_file;
mod lean_json;
mod ledger;
mod mark;
mod password;
mod place;
pub(crate) mod recover;
mod reserve;
pub(crate) mod scheme;
mod secret;
mod signer;
mod spans;
mod stamps;
pub mod state;
pub(crate) mod status;
mod transfer;
mod trust;

pub use cache::Progress;
pub use database::Recorded;
pub use error::{KeyError, Refusal};
pub use folder::KeyFolder;
pub use lean_json::LeanRole;
pub use ledger::set_state_home;
pub use password::Password;
pub use scheme::{DEFAULT_SLOTS, KeyOptions};
pub use signer::{Request, Signature, Signer, WHOLE_RANGE};
pub use state::{LastUsed, Track};
pub use status::{Capacity, Status, Warning};
