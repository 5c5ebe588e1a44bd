//! The bottom roots that a recovery keeps: those of every journal of the key that it can find.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use hq_scheme::Suite;

use super::database::{self, Fault};
use super::error::{At, KeyError, usage};
use super::journal::Site;
use super::pledges::{self, BottomRoot, slots_of};
use super::records::Records;

/// Fails if two journals disagree, or if one cannot be read just now.
pub fn gather(site: &Site, records: &Records) -> Result<Vec<BottomRoot>, KeyError> {
    if site.keystore.scheme["params"]["hash"] != Suite::Keccak.name() {
        return Ok(Vec::new());
    }
    // A seed that was imported twice has two keystores, and the ledger has the records of both.
    let keystores = BTreeSet::from_iter(records.all().map(|record| &record.keystore));
    let is_ours = |uuid: &String| *uuid == site.keystore.uuid || keystores.contains(uuid);
    let others = records.all().map(|record| Path::new(&record.path)).filter(|at| at.is_absolute());
    let mut found = BTreeMap::<u32, (BottomRoot, PathBuf)>::new();
    for folder in BTreeSet::from_iter(others.chain([site.folder.as_path()])) {
        for file in journals_in(folder).at(folder)? {
            for root in read(folder, &file, is_ours)? {
                let (known, other) = found.entry(root.tree).or_insert_with(|| (root, file.clone()));
                if *known != root {
                    let (first, last) = slots_of(root.tree).into_inner();
                    return usage(format!(
                        "{} and {} record different roots for the tree of slots {first}-{last}. If \
                         both were signed, the key is broken: retire it. If you know that one of \
                         these files is damaged, move it away and recover again",
                        other.display(),
                        file.display()
                    ));
                }
            }
        }
    }
    Ok(found.into_values().map(|(root, _)| root).collect())
}

/// A folder's journal, and those that its recoveries have set aside.
fn journals_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut files = files.collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.to_string_lossy().ends_with(database::FILE));
    Ok(files)
}

/// Nothing if `file` is damaged or another key's.
fn read(
    folder: &Path,
    file: &Path,
    is_ours: impl Fn(&String) -> bool,
) -> Result<Vec<BottomRoot>, KeyError> {
    let read = || -> Result<_, Fault> {
        let database = database::open(file)?;
        let state = database::load(&database, folder)?;
        if is_ours(&state.keystore) { pledges::roots(&database) } else { Ok(Vec::new()) }
    };
    match read().map_err(|fault| fault.at(folder)) {
        Err(KeyError::DamagedState { .. }) => Ok(Vec::new()),
        Err(KeyError::Unrecorded { reason, .. }) => Err(io::Error::other(reason)).at(file),
        other => other,
    }
}
