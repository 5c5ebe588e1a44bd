//! Reads the column types that SQLite lacks.

use std::str::FromStr;

use hq_circuits::Message;
use rusqlite::types::Type;
use rusqlite::{Result, Row};

pub fn message(row: &Row<'_>, column: usize) -> Result<Message> {
    row.get::<_, [u8; 32]>(column).map(Message::from)
}

pub fn size(row: &Row<'_>, column: usize) -> Result<usize> {
    row.get::<_, u32>(column).map(|size| size as usize)
}

/// A column that holds a value's text.
pub fn parsed<T: FromStr<Err: ToString>>(row: &Row<'_>, column: usize) -> Result<T> {
    row.get_ref(column)?.as_str()?.parse().map_err(|error| unreadable(column, error))
}

pub fn unreadable(column: usize, error: impl ToString) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.to_string().into())
}
