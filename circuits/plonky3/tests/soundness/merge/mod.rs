//! The tables and programs of a merged proof.
//!
//! `children` and `programs` take real proofs. The others take the stand-ins of `scene`, whose few
//! rows make a forgery for each constraint quick.

mod children;
pub mod free_cells;
mod lines;
mod lists;
mod mutation;
mod programs;
mod scene;
pub mod sites;
mod trees;
