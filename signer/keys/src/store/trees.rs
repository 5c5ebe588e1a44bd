//! The trees of an XMSS key: kept in files, and rebuilt from the secret when a file is lost or wrong.
//!
//! A file holds a tree's lowest level and a tag that only the secret can make. The tag matters where
//! a fallback key certifies the XMSS key: there no public key vouches for the root.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use hq_scheme::Message;
use hq_suites::xmss::Signature;
use hq_suites::{Key, SigningHash, Value};
use sha2::{Digest as _, Sha256};

use super::cache::{FOLDER, MAGIC, MAX_BYTES, Progress, TAG_BYTES, report};
use super::{KeyError, disk};
use crate::construction::tree::Tree;
use crate::construction::xmss::{SPLIT, XmssSecret};
use crate::seed::Seed;

const TOP: &str = "top.bin";
const SLOTS_PER_REPORT: u32 = 1 << 13;

pub struct Trees<H: SigningHash> {
    secret: XmssSecret<H>,
    tagger: Seed,
    pub folder: PathBuf,
    pub progress: Progress,
    top: Option<Tree<H>>,
    bottoms: BTreeMap<u32, Tree<H>>,
    /// The bottom tree that signed last.
    current: Option<u32>,
    /// The last failure to write a file, which costs the next run time and nothing else.
    pub unsaved: Option<KeyError>,
}

impl<H: SigningHash> Trees<H> {
    pub fn new(secret: XmssSecret<H>, tagger: Seed, key_folder: &Path, progress: Progress) -> Self {
        let (folder, bottoms) = (key_folder.join(FOLDER), BTreeMap::new());
        Self { secret, tagger, folder, progress, top: None, bottoms, current: None, unsaved: None }
    }

    /// Takes all the work of key generation if the top tree's file is lost.
    pub fn public_key(&mut self) -> Key<H> {
        let top = self.top.take().unwrap_or_else(|| {
            let count = self.secret.bottoms().count();
            let roots = self.load(TOP, count).unwrap_or_else(|| self.compute_roots());
            self.secret.top(roots)
        });
        self.secret.public_key(self.top.insert(top))
    }

    /// Has the bottom tree of `slot`, one of the key's, ready in memory and in its file.
    pub fn prepare(&mut self, slot: u32) {
        let number = slot >> SPLIT;
        if self.bottoms.contains_key(&number) {
            return;
        }
        self.public_key();
        let root = self.top.as_ref().map(|top| top.node((SPLIT, number)));
        let count = self.secret.slots_of(number).count();
        let stored =
            self.load(&bottom_name(number), count).map(|all| self.secret.bottom(number, all));
        let tree = stored.filter(|tree| Some(tree.root()) == root).unwrap_or_else(|| {
            let leaves = self.compute_leaves(number, 0, count as u64);
            self.save_bottom(number, &leaves);
            self.secret.bottom(number, leaves)
        });
        self.bottoms.insert(number, tree);
    }

    pub fn sign(&mut self, slot: u32, message: &Message) -> Signature<H> {
        let number = slot >> SPLIT;
        if self.current.replace(number) != Some(number) {
            self.prepare(slot);
            self.forget_before(number.saturating_sub(1));
        }
        let top = self.top.as_ref().expect("a bottom tree is checked against the top tree");
        self.secret.sign(top, &self.bottoms[&number], slot, message)
    }

    /// Takes the bottom trees' roots from outside. The caller checks the key that they give.
    pub fn save_roots(&mut self, roots: &[H::Digest]) {
        self.save(TOP, roots);
    }

    pub fn save_bottom(&mut self, number: u32, leaves: &[H::Digest]) {
        self.save(&bottom_name(number), leaves);
    }

    fn compute_roots(&mut self) -> Vec<H::Digest> {
        let numbers = self.secret.bottoms();
        let slots = |number| self.secret.slots_of(number).count() as u64;
        let (total, mut done, mut roots) = (numbers.clone().map(slots).sum(), 0, Vec::new());
        for number in numbers {
            let leaves = self.compute_leaves(number, done, total);
            done += leaves.len() as u64;
            if roots.len() < 2 {
                self.save_bottom(number, &leaves);
            }
            roots.push(self.secret.bottom(number, leaves).root());
        }
        self.save_roots(&roots);
        roots
    }

    fn compute_leaves(&self, number: u32, done: u64, total: u64) -> Vec<H::Digest> {
        let (slots, mut leaves) = (self.secret.slots_of(number), Vec::new());
        for first in slots.clone().step_by(SLOTS_PER_REPORT as usize) {
            let last = first.saturating_add(SLOTS_PER_REPORT - 1).min(*slots.end());
            leaves.extend(self.secret.leaves(first..=last));
            report(&self.progress, done + leaves.len() as u64, total);
        }
        leaves
    }

    fn forget_before(&mut self, number: u32) {
        self.bottoms = self.bottoms.split_off(&number);
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name = file.file_name().to_string_lossy().into_owned();
            if name.starts_with("bottom-") && name < bottom_name(number) {
                // A file that stays only takes room.
                let _ = fs::remove_file(file.path());
            }
        }
    }

    fn load(&self, name: &str, count: usize) -> Option<Vec<H::Digest>> {
        let file = disk::read(&self.folder.join(name), MAX_BYTES).ok()?;
        let (body, tag) = file.split_last_chunk()?;
        let encoded = body.strip_prefix(MAGIC).filter(|_| *tag == self.tag(name, body))?;
        let mut digests = vec![H::Digest::default(); count];
        H::Digest::decode_each(&mut digests, encoded, "a node").ok().map(|()| digests)
    }

    fn save(&mut self, name: &str, digests: &[H::Digest]) {
        let mut file = MAGIC.to_vec();
        H::Digest::encode_each(digests, &mut file);
        file.extend(self.tag(name, &file));
        let saved = disk::ensure_folder(&self.folder);
        if let Err(error) = saved.and_then(|()| disk::write(&self.folder.join(name), &file)) {
            self.unsaved = Some(error);
        }
    }

    fn tag(&self, name: &str, body: &[u8]) -> [u8; TAG_BYTES] {
        *self.tagger.derive("cache", &[&Sha256::digest(body), name.as_bytes()].concat())
    }
}

/// Names sort as their numbers do.
fn bottom_name(number: u32) -> String {
    format!("bottom-{number:05}.bin")
}
