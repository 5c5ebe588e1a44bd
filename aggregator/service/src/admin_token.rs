//! The admin token of a service that was given none.

use std::io::{self, Write};
use std::path::Path;

use hq_circuits::encode_hex;
use zeroize::Zeroizing;

use crate::config::Token;
use crate::error::ServiceError;

/// Reads `admin.token` in `folder`, after writing a new one if there is none.
pub fn of_folder(folder: &Path) -> Result<Token, ServiceError> {
    let file = folder.join("admin.token");
    let token = read_or_create(folder, &file).and_then(|text| {
        let reason = "a token is at least 8 visible ASCII characters, on one line; \
                      delete the file to get a new one";
        Token::new(&text).ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, reason))
    });
    let token = token.map_err(|cause| ServiceError::AdminToken { file: file.clone(), cause })?;
    tracing::info!(?file, "the admin routes take this file's token");
    Ok(token)
}

fn read_or_create(folder: &Path, file: &Path) -> io::Result<Zeroizing<String>> {
    if !file.try_exists()? {
        let mut secret = Zeroizing::new([0; 32]);
        getrandom::fill(&mut *secret).map_err(io::Error::other)?;
        // Only its owner can read a temporary file, from the moment that it exists.
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(draft, "{}", Zeroizing::new(encode_hex(&*secret)).trim_start_matches("0x"))?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(file)?;
    }
    let bytes = Zeroizing::new(std::fs::read(file)?);
    Ok(Zeroizing::new(hq_committee::json::text(&bytes).into_owned()))
}
