//! Keys on disk.

mod files;
mod journal;
mod lean;
mod tree_jobs;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hq_keys::{KeyError, KeyFolder, KeyOptions, Mode, Password, Progress, Refusal, Signer};
use hq_scheme::{Kind, Message, Signed, Suite, verify};
use tempfile::TempDir;

/// A new key with no password, in a folder of its own.
struct Key {
    scratch: TempDir,
    signer: Signer,
}

impl Key {
    fn new(choose: impl FnOnce(&mut KeyOptions)) -> Self {
        let (scratch, mut options) = (TempDir::new().unwrap(), KeyOptions::default());
        isolate();
        choose(&mut options);
        let folder = scratch.path().join("key");
        let signer = Signer::generate(folder, &options, &Password::none(), Progress::default());
        Self { scratch, signer: signer.unwrap() }
    }

    fn xmss(first: u32, slots: u64) -> Self {
        Self::new(|key| (key.first_slot, key.slots) = (Some(first), Some(slots)))
    }

    fn bpqs(mode: Mode, height: u8) -> Self {
        Self::new(|key| {
            (key.kind, key.mode, key.height) = (Kind::Bpqs, Some(mode), Some(height));
            key.slots = mode.has_fallback().then_some(32);
        })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn reopen(&self) -> Result<Signer, KeyError> {
        open(&self.path("key"))
    }
}

/// Keeps this run's outside marks apart from the user's, and from those of earlier runs.
fn isolate() {
    static STATE_HOME: LazyLock<TempDir> =
        LazyLock::new(|| TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
    hq_keys::set_state_home(&*STATE_HOME);
}

fn open(folder: &Path) -> Result<Signer, KeyError> {
    KeyFolder::open(folder)?.unlock(&Password::none(), Progress::default())
}

/// Signs 32 bytes of `byte`, and checks whatever comes out.
fn sign(signer: &mut Signer, slot: u32, byte: u8) -> Result<Vec<u8>, KeyError> {
    let message = &Message::from([byte; 32]);
    let (signature, folder) = (signer.sign(slot, message)?.bytes, signer.folder());
    let (kind, key) = (folder.kind(), folder.public_key());
    verify(folder.suite(), &Signed { kind, key, slot, message, signature: &signature }).unwrap();
    Ok(signature)
}

#[track_caller]
fn refusal<T>(outcome: Result<T, KeyError>) -> Refusal {
    match outcome.err().expect("it should have been refused") {
        KeyError::Refused(refusal) => refusal,
        other => panic!("not a refusal: {other}"),
    }
}

fn copy_folder(source: &Path, destination: &Path) {
    fs::create_dir_all(destination).unwrap();
    for entry in fs::read_dir(source).unwrap().map(Result::unwrap) {
        let to = destination.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to);
        } else {
            fs::write(to, fs::read(entry.path()).unwrap()).unwrap();
        }
    }
}

#[test]
fn a_stored_key_of_every_suite_and_kind_signs_again_after_reopening() {
    // The trees of `keccak` take seconds, so the command's tests start from a stored key.
    let suites = Suite::ALL.iter().filter(|&&suite| suite != Suite::Keccak);
    for (&suite, &kind) in suites.flat_map(|one| Kind::ALL.iter().map(move |kind| (one, kind))) {
        let mut key = Key::new(|key| {
            (key.suite, key.kind, key.slots) = (suite, kind, Some(4));
            (key.mode, key.height) = (kind == Kind::Bpqs).then_some((Mode::Vers1, 1)).unzip();
        });
        let first = sign(&mut key.signer, 0, 1).unwrap();
        let Key { scratch, signer } = key;
        drop(signer);
        let mut signer = open(&scratch.path().join("key")).unwrap();
        assert_eq!(sign(&mut signer, 0, 1).unwrap(), first);
        sign(&mut signer, 1, 2).unwrap();
        refusal(sign(&mut signer, 1, 3));
    }
}
