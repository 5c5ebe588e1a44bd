//! Input where `-` is standard input, and output that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use hq_committee::{Committee, MAX_FILE_BYTES, json};
use tempfile::NamedTempFile;

use crate::{Failure, OrFail, warn};

/// Whether `path` is `-`.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> Result<Box<dyn Read>, Failure> {
    static STDIN_TAKEN: AtomicBool = AtomicBool::new(false);
    if !is_standard_stream(path) {
        return Ok(Box::new(File::open(path).or_cannot_run(path.display())?));
    }
    // A second reader would find it empty, and an empty `--file` is a valid message.
    if STDIN_TAKEN.swap(true, Ordering::Relaxed) {
        return Err(Failure::cannot_run("only one input can be `-`, standard input"));
    }
    Ok(Box::new(io::stdin()))
}

/// Reads a whole input of at most [`MAX_FILE_BYTES`].
pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let file = fs::metadata(path).ok().filter(|file| file.is_file() && !is_standard_stream(path));
    match file {
        Some(file) if file.len() > MAX_FILE_BYTES => Err(json::too_large()),
        Some(_) => fs::read(path),
        None => json::read_bounded(open(path)?),
    }
    .or_cannot_run(path.display())
}

/// As [`read`], for text in UTF-8 or in what its byte-order mark says.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    Ok(json::text(&read(path)?).into_owned())
}

/// Reads a `committee.json` and shows its warnings.
pub fn load_committee(path: &Path) -> Result<Committee, Failure> {
    let (committee, warnings) = Committee::from_json(&read(path)?).or_cannot_run(path.display())?;
    warnings.iter().for_each(|warning| warn(format_args!("{}: {warning}", path.display())));
    Ok(committee)
}

/// Fails now if [`write_atomically`] would fail after long work.
pub fn check_writable(path: &Path) -> Result<(), Failure> {
    let checked = match destination(path) {
        Destination::File(path) => draft_beside(&path).map(drop),
        Destination::Other if path.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Destination::Other | Destination::Stdout => Ok(()),
    };
    checked.or_cannot_run(format_args!("cannot write {}", path.display()))
}

/// Replaces a file in one step. `-`, a pipe or a device is simply written to.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let written = match destination(path) {
        Destination::Stdout => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        Destination::Other => fs::write(path, bytes),
        Destination::File(path) => draft_beside(&path).and_then(|mut draft| {
            draft.write_all(bytes)?;
            draft.as_file().sync_all()?;
            draft.persist(&path)?;
            Ok(())
        }),
    };
    written.or_cannot_run(format_args!("cannot write {}", path.display()))
}

enum Destination {
    Stdout,
    /// A regular file, or none yet, with links followed.
    File(PathBuf),
    Other,
}

fn destination(path: &Path) -> Destination {
    if is_standard_stream(path) {
        Destination::Stdout
    } else if path.exists() && !path.is_file() {
        Destination::Other
    } else {
        Destination::File(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()))
    }
}

fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    // Opened by hand so that the umask decides who may read it, as for any new file.
    let folder = path.parent().unwrap_or(Path::new("."));
    tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))
}
