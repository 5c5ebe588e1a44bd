//! A key's folder with one file replaced, which the first byte picks; or a password or lean key.

#![no_main]

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use hq_keys::{KeyFolder, Password, Progress, Signer};

const FILES: [&str; 3] = ["keystore.json", "high-water.mark", "journal.sqlite"];

static STATE_HOME: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
    let home = tempfile::tempdir().unwrap();
    assert!(hq_keys::set_state_home(home.path()));
    home
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, bytes)) = input.split_first() else { return };
    // A mark left by an earlier input would refuse this folder as a copy.
    let _ = fs::remove_dir_all(STATE_HOME.path().join("hashquorum"));
    let scratch = tempfile::tempdir().unwrap();
    let (folder, choice) = (scratch.path(), usize::from(choice) % (FILES.len() + 2));
    if choice == FILES.len() {
        return drop(Password::from_file(bytes));
    }
    let Some(replaced) = FILES.get(choice) else {
        // The destination is taken, so that a seed is read and no tree is built.
        fs::write(folder.join("key"), []).unwrap();
        let (password, progress) = (Password::none(), Progress::default());
        return assert!(
            Signer::import_lean(folder.join("key"), bytes, None, &password, progress).is_err()
        );
    };
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/keys/v1/bpqs");
    for file in FILES {
        fs::copy(sample.join(file), folder.join(file)).unwrap();
    }
    fs::write(folder.join(replaced), bytes).unwrap();
    if let Ok(key) = KeyFolder::open(folder) {
        drop((key.check_journal(), key.status()));
    }
});
