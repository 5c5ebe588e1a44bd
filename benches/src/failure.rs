//! A measurement that fails is only reported, so any error will do.

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
