//! The trees of an XMSS key: kept in files, and rebuilt from the secret when a file is lost or wrong.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use hq_scheme::Message;
use hq_suites::xmss::Signature;
use hq_suites::{Key, SigningHash};

use super::cache::{FOLDER, Progress, report};
use super::crowns::{Crowns, TWIG};
use super::tree_files::{TOP, TreeFiles, bottom_name};
use super::{KeyError, TreeJob};
use crate::construction::tree::Tree;
use crate::construction::xmss::{SPLIT, XmssSecret};
use crate::seed::Seed;

const SLOTS_PER_REPORT: u32 = 1 << 13;

pub struct Trees<H: SigningHash> {
    source: Source<H>,
    top: Option<Tree<H>>,
    crowns: Crowns<Tree<H>>,
    /// The slot that was signed last, and its twig.
    twig: Option<(u32, Tree<H>)>,
    /// The last failure to write a file, which costs the next run time and nothing else.
    pub unsaved: Option<KeyError>,
}

/// All that trees are made from.
struct Source<H: SigningHash> {
    secret: Arc<XmssSecret<H>>,
    files: TreeFiles,
    progress: Progress,
}

impl<H: SigningHash> Trees<H> {
    pub fn new(secret: XmssSecret<H>, tagger: Seed, key_folder: &Path, progress: Progress) -> Self {
        let files = TreeFiles { folder: key_folder.join(FOLDER), tagger };
        let source = Source { secret: Arc::new(secret), files, progress };
        Self { source, top: None, crowns: Crowns::new(), twig: None, unsaved: None }
    }

    /// Takes all the work of key generation if the top tree's file is lost.
    pub fn public_key(&mut self) -> Key<H> {
        let top = self.top.take().unwrap_or_else(|| {
            let count = self.source.secret.bottoms().count();
            let roots = self.source.files.load(TOP, count).unwrap_or_else(|| self.compute_roots());
            self.source.secret.top(roots)
        });
        self.source.secret.public_key(self.top.insert(top))
    }

    /// Has the bottom tree of `slot`, one of the key's, ready in memory and in its file.
    pub fn prepare(&mut self, slot: u32) {
        let number = slot >> SPLIT;
        let (root, place) = (self.root_of(number), self.crowns.place(number));
        let saved = self.source.fill(place, number, root);
        self.note(saved);
    }

    /// [`Self::prepare`] as a job, unless the tree is ready or another job has it.
    pub fn job(&mut self, slot: u32) -> Option<TreeJob> {
        let number = slot >> SPLIT;
        let (root, place) = (self.root_of(number), self.crowns.claim(number)?);
        let Source { secret, files, progress } = &self.source;
        let source =
            Source { secret: secret.clone(), files: files.clone(), progress: progress.clone() };
        let work = move || place.upgrade().map_or(Ok(()), |to| source.fill(&to, number, root));
        Some(TreeJob { cache: files.folder.clone(), work: Box::new(work) })
    }

    pub fn sign(&mut self, slot: u32, message: &Message) -> Signature<H> {
        let (number, last) = (slot >> SPLIT, self.twig.take());
        if last.as_ref().is_none_or(|(last, _)| last >> SPLIT != number) {
            self.prepare(slot);
            self.crowns.forget_before(number.saturating_sub(1));
            self.source.files.remove_bottoms_before(number.saturating_sub(1));
        }
        let top = self.top.as_ref().expect("a bottom tree is checked against the top tree");
        let crown = self.crowns.place(number).get().expect("it was prepared");
        let twig = match last {
            Some((last, twig)) if last >> TWIG == slot >> TWIG => twig,
            _ => self.source.twig(crown, slot),
        };
        let (_, twig) = self.twig.insert((slot, twig));
        self.source.secret.sign(&[twig, crown, top], slot, message)
    }

    /// Takes the bottom trees' roots from outside. The caller checks the key that they give.
    pub fn save_roots(&mut self, roots: &[H::Digest]) {
        self.note(self.source.files.save(TOP, roots));
    }

    pub fn save_bottom(&mut self, number: u32, leaves: &[H::Digest]) {
        self.note(self.source.files.save(&bottom_name(number), leaves));
    }

    pub fn move_cache(&mut self, folder: PathBuf) {
        self.source.files.folder = folder;
    }

    fn note(&mut self, saved: Result<(), KeyError>) {
        self.unsaved = saved.err().or(self.unsaved.take());
    }

    fn root_of(&mut self, number: u32) -> H::Digest {
        self.public_key();
        self.top.as_ref().expect("the public key is its root").node((SPLIT, number))
    }

    fn compute_roots(&mut self) -> Vec<H::Digest> {
        let numbers = self.source.secret.bottoms();
        let slots = |number| self.source.secret.slots_of(number).count() as u64;
        let (total, mut done, mut roots) = (numbers.clone().map(slots).sum(), 0, Vec::new());
        for number in numbers {
            let leaves = self.source.compute_leaves(number, done, total);
            done += leaves.len() as u64;
            if roots.len() < 2 {
                self.save_bottom(number, &leaves);
            }
            roots.push(self.source.secret.bottom(number, leaves).root());
        }
        self.save_roots(&roots);
        roots
    }
}

impl<H: SigningHash> Source<H> {
    /// Puts the crown of bottom tree `number` in `place`, even if the tree's file cannot be written.
    ///
    /// It never waits for a job that is filling the same place, since that has only one core.
    fn fill(
        &self,
        place: &OnceLock<Tree<H>>,
        number: u32,
        root: H::Digest,
    ) -> Result<(), KeyError> {
        if place.get().is_some() {
            return Ok(());
        }
        let (name, count) = (bottom_name(number), self.secret.slots_of(number).count());
        let stored = self.files.load(&name, count).map(|all| self.secret.bottom(number, all));
        let mut saved = Ok(());
        let tree = stored.filter(|tree| tree.root() == root).unwrap_or_else(|| {
            let leaves = self.compute_leaves(number, 0, count as u64);
            saved = self.files.save(&name, &leaves);
            self.secret.bottom(number, leaves)
        });
        place.get_or_init(|| tree.without_levels_below(TWIG));
        saved
    }

    /// From the file if that agrees with `crown`, and else from the secret.
    fn twig(&self, crown: &Tree<H>, slot: u32) -> Tree<H> {
        let (number, slots) = (slot >> SPLIT, self.secret.slots_below((TWIG, slot >> TWIG)));
        let build = |leaves| self.secret.tree((0, *slots.start()), TWIG, leaves);
        let skip = (slots.start() - self.secret.slots_of(number).start()) as usize;
        let stored = self.files.peek(&bottom_name(number), skip, slots.clone().count()).map(build);
        let stored = stored.filter(|twig| twig.root() == crown.node((TWIG, slot >> TWIG)));
        stored.unwrap_or_else(|| build(self.secret.leaves(slots.clone())))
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
}
