//! JSON as people save it: any byte-order mark, integers as strings, and records in lines,
//! pretty-printed or in an array, of which a broken one costs only itself.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Read};

use hq_suites::text::{MAX_QUOTED_CHARS, abridge, is_hidden};
use rayon::prelude::*;
use serde::de::{self, DeserializeOwned, IgnoredAny};

/// The largest committee or signatures file that is read.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// A parser's message quotes the value that it refuses, and says what it expected after that.
pub(crate) const MAX_ERROR_CHARS: usize = 2 * MAX_QUOTED_CHARS;

/// After this many broken records a file is taken to be of another kind, and left.
const MAX_BROKEN: usize = 1 << 16;
/// The hex of a message alone. Shorter objects count as broken, or `{}{}…` would fill memory.
const SHORTEST_RECORD: usize = 64;

/// One record of a file, or why it cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record<T> {
    /// The line that it starts on, from 1.
    pub line: usize,
    /// What it holds.
    pub value: Result<T, BadRecord>,
}

/// Why a record cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct BadRecord {
    reason: String,
    is_object: bool,
}

impl BadRecord {
    /// Whether it is a JSON object, and only its fields are wrong.
    pub const fn is_object(&self) -> bool {
        self.is_object
    }

    fn no_object(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), is_object: false }
    }
}

#[doc(hidden)]
impl From<serde_json::Error> for BadRecord {
    fn from(error: serde_json::Error) -> Self {
        // Its position counts from the record's start, and would mislead beside the file's line.
        let text = error.to_string();
        let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
        let kind = if error.is_data() { "" } else { "not valid JSON: " };
        Self {
            reason: format!("{kind}{}", abridge(cause, MAX_ERROR_CHARS)),
            is_object: error.is_data(),
        }
    }
}

/// The refusal of a JSON object whose fields are wrong.
pub const fn bad_fields(reason: String) -> BadRecord {
    BadRecord { reason, is_object: true }
}

/// Reads to the end, or refuses at [`MAX_FILE_BYTES`].
pub fn read_bounded(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}

/// The refusal of a file past [`MAX_FILE_BYTES`].
pub fn too_large() -> io::Error {
    let limit = format!("the file is larger than the limit of {} GiB", MAX_FILE_BYTES >> 30);
    io::Error::new(io::ErrorKind::FileTooLarge, limit)
}

/// UTF-8, or what a byte-order mark says.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Reads a whole file as a `T`. An error quotes no more of it than a message can hold.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    serde_json::from_str(&text(bytes)).map_err(abridged)
}

pub(crate) fn abridged(error: serde_json::Error) -> serde_json::Error {
    match abridge(&error.to_string(), MAX_ERROR_CHARS) {
        Cow::Owned(shorter) => de::Error::custom(shorter),
        Cow::Borrowed(_) => error,
    }
}

/// The same JSON, with an escape for each character that could drive a terminal.
pub fn escape_hidden(json: String) -> String {
    // JSON's own rules have escaped those below a space, and outside strings it is all ASCII.
    let must_escape = |character: char| character > ' ' && is_hidden(character);
    if !json.contains(must_escape) {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if must_escape(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Reads every object in `bytes` as a `W` and makes a `T` of it, on all cores.
pub fn records<W: DeserializeOwned, T: Send>(
    bytes: &[u8],
    convert: impl Fn(W) -> Result<T, String> + Sync,
) -> Vec<Record<T>> {
    let parse = |object| convert(serde_json::from_str(object)?).map_err(bad_fields);
    let text = text(bytes);
    let objects = split(&text).into_par_iter().with_min_len(32);
    objects.map(|Record { line, value }| Record { line, value: value.and_then(parse) }).collect()
}

/// Finds the top-level objects, in time linear in the text.
fn split(mut rest: &str) -> Vec<Record<&str>> {
    let mut records = Vec::new();
    let (mut line, mut broken) = (1, 0);
    // The last line that a failed parse reached. Before it, a parse may not pass the next line
    // that opens an object, or a file of unclosed objects would be read once for each.
    let mut searched_to = 0;
    loop {
        let start =
            rest.trim_start_matches(|c: char| c.is_whitespace() || "[],\u{feff}".contains(c));
        line += newlines(&rest[..rest.len() - start.len()]);
        if start.is_empty() {
            return records;
        }
        if broken == MAX_BROKEN {
            let reason = format!(
                "{MAX_BROKEN} records are not signatures; the rest of the file is not read"
            );
            records.push(Record { line, value: Err(BadRecord::no_object(reason)) });
            return records;
        }
        let value = if start.starts_with('{') {
            let window = if line < searched_to { until(start, opens_object) } else { start };
            leading_value(window).map_err(|error| {
                searched_to = searched_to.max(line + error.line() - 1);
                error.into()
            })
        } else {
            Err(BadRecord::no_object("not a JSON object"))
        };
        let taken = value.clone().unwrap_or_else(|_| until(start, |next| !continues_object(next)));
        broken += usize::from(value.is_err() || taken.len() < SHORTEST_RECORD);
        records.push(Record { line, value });
        line += newlines(taken);
        rest = &start[taken.len()..];
    }
}

fn leading_value(text: &str) -> serde_json::Result<&str> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next().transpose()?;
    Ok(&text[..values.byte_offset()])
}

/// The first line of `text`, and the following ones up to the first that `stops`.
fn until(text: &str, stops: impl Fn(&str) -> bool) -> &str {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next().map_or(0, str::len);
    &text[..first + lines.take_while(|line| !stops(line)).map(str::len).sum::<usize>()]
}

fn opens_object(line: &str) -> bool {
    line.trim_start().starts_with('{')
}

fn continues_object(line: &str) -> bool {
    line.trim_start().starts_with(['"', '}'])
}

fn newlines(text: &str) -> usize {
    text.matches('\n').count()
}

/// A whole number, from a JSON number or a decimal string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer(pub u64);

impl<'de> de::Deserialize<'de> for Integer {
    fn deserialize<D: de::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(IntegerVisitor).map(Self)
    }
}

struct IntegerVisitor;

impl de::Visitor<'_> for IntegerVisitor {
    type Value = u64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number from 0 to 2^64 - 1, in digits")
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<u64, E> {
        Ok(value)
    }

    /// Data frames write `3.0`. From 2^53 on, a float may be a neighbour of what was meant.
    fn visit_f64<E: de::Error>(self, value: f64) -> Result<u64, E> {
        let exact = value.fract() == 0.0 && (0.0..(1u64 << 53) as f64).contains(&value);
        exact
            .then_some(value as u64)
            .ok_or_else(|| E::invalid_value(de::Unexpected::Float(value), &self))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<u64, E> {
        let quoted =
            |_| E::invalid_value(de::Unexpected::Str(&abridge(text, MAX_QUOTED_CHARS)), &self);
        text.trim().parse().map_err(quoted)
    }
}
