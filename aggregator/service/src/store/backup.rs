//! One file with all that a data folder has acknowledged.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, absolute};

use rusqlite::{Connection, OpenFlags};

use super::schema::{FILE, VERSION};
use crate::error::ServiceError;

/// In a backup's header, so that a command can tell one from any other database.
const BACKUP_MARK: i32 = i32::from_be_bytes(*b"hqdb");

/// Writes a snapshot of the database in the folder `data` to `out`, which must be empty or absent.
/// A service may be running on the folder. As `aggregator.sqlite` in an empty folder, it serves again.
pub fn backup(data: &Path, out: &Path) -> Result<(), ServiceError> {
    let source = absolute(data.join(FILE))?;
    if !source.try_exists().map_err(|cause| ServiceError::Data { folder: data.into(), cause })? {
        return Err(ServiceError::NoData(data.into()));
    }
    let db = Connection::open_with_flags(source, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    match db.pragma_query_value(None, "user_version", |row| row.get(0))? {
        0 => return Err(ServiceError::NoData(data.into())),
        1..=VERSION => {}
        found => return Err(ServiceError::DataVersion(found)),
    }
    // Absolute, or SQLite would take a name that starts with `file:` for a URI.
    let out = absolute(out)?;
    db.execute("VACUUM INTO CAST(? AS TEXT)", [out.as_os_str().as_encoded_bytes()])?;
    Ok(Connection::open(out)?.pragma_update(None, "application_id", BACKUP_MARK)?)
}

/// Whether a backup has been put beside another database's write-ahead log, which SQLite would
/// apply to it. A backup's header, unlike a served database's, says that it has no such log.
pub(super) fn has_foreign_log(folder: &Path) -> io::Result<bool> {
    const WRITE_VERSION: usize = 18;
    if !folder.join(format!("{FILE}-wal")).metadata().is_ok_and(|log| log.len() > 0) {
        return Ok(false);
    }
    let mut header = Vec::new();
    File::open(folder.join(FILE))?.take(100).read_to_end(&mut header)?;
    Ok(header.get(WRITE_VERSION) == Some(&1))
}
