//! Why a key did not sign, each with what to do about it.

use std::io;
use std::path::{Path, PathBuf};

use hq_scheme::{InvalidSignature, Message};

const RECOVER: &str = "run `hq-signer recover` on this folder, with the highest slot that the key \
                       may ever have signed at; if you cannot tell, retire the key";

const IF_LOST: &str =
    "If that is lost, put keystore.json alone in a new folder, and run `hq-signer recover` there";

/// The key is in order, and will not sign this.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Refusal {
    #[error("slot {slot} is already used, for the message {signed}; sign at a later slot")]
    SlotUsed { slot: u32, signed: Message },
    #[error(
        "slot {slot} is not above slot {highest}, up to which a recovery, an import or an earlier \
         release closed every slot; sign at a later slot"
    )]
    SlotPassed { slot: u32, highest: u32 },
    #[error(
        "slot {slot} is far past slot {highest}, where the key stands, and a recovery would lose \
         every slot between them; check the number, and give --jump if it is right"
    )]
    TooFar { slot: u32, highest: u32 },
    #[error("slot {slot} is outside the key's range here; the slots left are {free}")]
    OutOfRange { slot: u32, free: String },
    #[error("the key is spent: it has no one-time key left here; generate and register a new key")]
    Spent,
    #[error(
        "the key was exported, and this copy no longer signs; use the folder that it went to. {IF_LOST}"
    )]
    Exported,
    #[error("this is an export, which never signs; run `hq-signer import` on it, with a new --out")]
    NotImported,
    #[error(
        "a copy of this export was imported, or its keys were recovered; use the folder that they \
         went to. {IF_LOST}"
    )]
    Imported,
    #[error(
        "this party has stopped signing for a reshare; the new cluster signs once `hq-signer \
         threshold reshare` has finished"
    )]
    Retired,
    #[error("slot {slot} was used or closed before the key was reshared; sign at a later slot")]
    Reshared { slot: u32 },
}

/// Why a key could not be made, read, moved or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum KeyError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{0}")]
    Usage(String),
    #[error("{}: {source}", .path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("the operating system gave no random bytes: {0}")]
    Random(String),
    #[error("{} already exists; a key goes into a new folder", .0.display())]
    Exists(PathBuf),
    #[error("wrong password (spaces in it count), or the keystore's ciphertext or salt is damaged")]
    WrongPassword,
    #[error(
        "the keystore is damaged or unsupported: {0}; put back keystore.json alone from a backup, \
         and keep the journal"
    )]
    Keystore(String),
    #[error(
        "a keystore alone does not say what it has signed; import the folder that `export` wrote, \
         or put the keystore in a folder and run `recover`"
    )]
    BareKeystore,
    #[error("not a secret key of the lean chain: {0}")]
    LeanKey(String),
    #[error("no journal at {}, and no signing without one. To go on here, {RECOVER}", .0.display())]
    MissingJournal(PathBuf),
    #[error("the journal at {} belongs to another key or key folder. To go on here, {RECOVER}", .0.display())]
    ForeignJournal(PathBuf),
    #[error(
        "the journal at {} was rolled back: it holds {found} changes, and the key has made \
         {expected}. To go on here, {RECOVER}", .path.display()
    )]
    RolledBack { path: PathBuf, found: u64, expected: u64 },
    #[error(
        "{} is missing or empty, so the journal may be an old one. To go on here, {RECOVER}",
        .0.display()
    )]
    MissingMark(PathBuf),
    #[error(
        "{} is a copy of a key folder, or was restored from one. Sign from the original; or stop \
         that for good, and {RECOVER}", .0.display()
    )]
    Copied(PathBuf),
    #[error(
        "{} no longer signs, since another folder on this machine has held its one-time keys. If \
         that folder signs, use it; or else {RECOVER}", .0.display()
    )]
    Stopped(PathBuf),
    #[error(
        "{} cannot sign: {} has held the same one-time keys. If that folder signs, use it; or \
         else {RECOVER}",
        .path.display(), .other.display()
    )]
    Rival { path: PathBuf, other: PathBuf },
    #[error(
        "the journal in {} was adopted before, in {}, so this copy counts as rolled back. If that \
         folder signs, use it; or else {RECOVER}", .path.display(), .first.display()
    )]
    AdoptedTwice { path: PathBuf, first: PathBuf },
    #[error(
        "this key was imported before, and {} holds it; use that folder, or move it with \
         `hq-signer export`. If it no longer signs, run `hq-signer recover` there", .0.display()
    )]
    ImportedTwice(PathBuf),
    #[error("{} has format version {version}; use the later release that wrote it", .path.display())]
    LaterFormat { path: PathBuf, version: u32 },
    #[error(
        "cannot keep the key's second mark: {0}. Nothing was signed; set XDG_STATE_HOME to a folder \
         that this user can write"
    )]
    StateHome(String),
    #[error("{} is damaged: {reason}. To go on here, {RECOVER}", .path.display())]
    DamagedState { path: PathBuf, reason: String },
    #[error(
        "cannot record in the journal at {}: {reason}. Nothing was signed; check the disk's free \
         space and the folder's permissions, and try again", .path.display()
    )]
    Unrecorded { path: PathBuf, reason: String },
    #[error("the export or import to {} was interrupted; run the same command again", .0.display())]
    UnfinishedExport(PathBuf),
    #[error("the new signature does not verify and is withheld: {0}")]
    Faulty(InvalidSignature),
    #[error(
        "a value of the key is not what it was when it was first computed, so this machine's \
         memory, processor or disk is faulty. Nothing was signed; move the key to a sound machine"
    )]
    FaultyTree,
    #[error(
        "the journal has another root for the tree of slots {first}-{last}, and signing a second \
         would break the key. Nothing was signed; check this machine, delete the key's cache \
         folder and start the signer again, or sign outside those slots"
    )]
    OtherBottomRoot { first: u32, last: u32 },
}

#[doc(hidden)]
impl From<getrandom::Error> for KeyError {
    fn from(error: getrandom::Error) -> Self {
        Self::Random(error.to_string())
    }
}

/// Names the file in an I/O error.
pub trait At<T> {
    /// The same result, with `path` in its error.
    fn at(self, path: &Path) -> Result<T, KeyError>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, KeyError> {
        self.map_err(|source| KeyError::Io { path: path.to_owned(), source })
    }
}

pub fn usage<T>(text: impl Into<String>) -> Result<T, KeyError> {
    Err(KeyError::Usage(text.into()))
}
