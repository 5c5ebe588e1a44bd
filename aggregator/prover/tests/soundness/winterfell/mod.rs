//! What is particular to the `goldilocks` suite's AIR and to Winterfell.

mod cells;
mod forger;
mod forgeries;
mod library;
