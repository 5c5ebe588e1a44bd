//! Results to standard output and everything else to standard error, never with a panic.

use std::fmt::Display;
use std::io::{self, Write};

use crate::{Failure, OrFail};

/// Prints a result and a line's end. A reader that has left, as `head` does, is no failure.
pub fn print(result: impl Display) -> Result<(), Failure> {
    match io::stdout().write_all(format!("{result}\n").as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.or_cannot_run("standard output"),
    }
}

/// Prints a result as one JSON object on one line.
pub fn print_json(result: &impl serde::Serialize) -> Result<(), Failure> {
    print(serde_json::to_string(result).or_cannot_run("standard output")?)
}

/// Writes one line to standard error.
pub fn note(line: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = io::stderr().write_all(format!("{}\n", plain(line)).as_bytes());
}

/// Writes one warning to standard error.
pub fn warn(warning: impl Display) {
    note(format_args!("warning: {warning}"));
}

/// `text` with its control characters escaped, so that it cannot drive a terminal.
pub fn plain(text: impl Display) -> String {
    let mut plain = String::new();
    for character in text.to_string().chars() {
        if character.is_control() {
            plain.extend(character.escape_default());
        } else {
            plain.push(character);
        }
    }
    plain
}

/// "1 claim", "2 claims".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
