//! The command line, whose errors quote whatever was typed.

use clap::Parser;
use clap::error::{ContextKind, ContextValue};

use crate::{note, quoted};

/// As [`Parser::parse`], but an argument that an error quotes is short and stays text.
pub fn parse<C: Parser>() -> C {
    C::try_parse().unwrap_or_else(|mut error| {
        if !error.use_stderr() {
            error.exit();
        }
        let tamed: Vec<_> = error.context().filter_map(tame).collect();
        for (kind, text) in tamed {
            error.insert(kind, ContextValue::String(text));
            // Its advice quotes the argument again.
            error.remove(ContextKind::Suggested);
        }
        error.render().to_string().lines().for_each(note);
        std::process::exit(error.exit_code())
    })
}

/// What must stand for this part of an error, if it cannot stay.
fn tame((kind, value): (ContextKind, &ContextValue)) -> Option<(ContextKind, String)> {
    let ContextValue::String(typed) = value else { return None };
    let text = quoted(typed);
    (text != *typed).then_some((kind, text))
}
