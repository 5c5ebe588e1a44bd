//! An unlocked key of the `keccak` suite.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use hq_scheme::{Message, PublicKey};
use hq_suites::bpqs::Address;
use hq_suites::keccak::{HEIGHT, Keccak, Key, Layer, LayerSignature, Payload, Signature};

use super::bottom_roots::BottomRoot;
use super::cache::{FOLDER, Progress};
use super::crowns::{Crowns, TWIG};
use super::keccak_trees::{Bottom, Source};
use super::spans::Track;
use super::tree_files::TreeFiles;
use super::unlocked::Secret;
use super::{KeyError, TreeJob};
use crate::construction::keccak::KeccakSecret;
use crate::construction::tree::Tree;
use crate::seed::Seed;

pub struct KeccakKey {
    source: Source,
    top: Tree<Keccak>,
    bottoms: Crowns<Bottom>,
    /// The slot that was signed last, and its twig on each layer.
    twigs: Option<(u32, [Tree<Keccak>; 2])>,
    unsaved: Option<KeyError>,
}

impl KeccakKey {
    /// Takes all the work of key generation if the top tree's file is lost.
    pub fn new(seed: Seed, key_folder: &Path, progress: Progress) -> Self {
        let secret = KeccakSecret::new(&seed);
        let files = TreeFiles { folder: key_folder.join(FOLDER), tagger: seed };
        let source = Source { secret, files, progress };
        let (top, saved) = source.top();
        Self { source, top, bottoms: Crowns::new(), twigs: None, unsaved: saved.err() }
    }

    /// The twigs of `slot`. They are taken out, so that a failure leaves no wrong one behind.
    fn take_twigs(&mut self, slot: u32) -> [Tree<Keccak>; 2] {
        let (new, tree) = (|layer| self.source.twig(layer, slot), slot >> HEIGHT);
        match self.twigs.take() {
            Some((last, twigs)) if last >> TWIG == slot >> TWIG => twigs,
            Some((last, [_, top])) if last >> HEIGHT == tree => [new(Layer::Bottom), top],
            _ => {
                self.bottoms.forget_before(tree.saturating_sub(1));
                self.source.files.remove_bottoms_before(tree.saturating_sub(1));
                [new(Layer::Bottom), new(Layer::Top)]
            }
        }
    }
}

impl Secret for KeccakKey {
    fn public_key(&mut self) -> PublicKey {
        Key { root: self.top.root(), par: self.source.secret.par }.into()
    }

    fn bottom_root(&mut self, slot: u32) -> Result<Option<BottomRoot>, KeyError> {
        self.prepare(slot)?;
        Ok(self.bottoms.place(slot >> HEIGHT).get().map(|bottom| bottom.signed))
    }

    fn sign(
        &mut self,
        _: (Track, u32),
        slot: u32,
        message: &Message,
        _: Option<Address>,
    ) -> Result<Vec<u8>, KeyError> {
        let (twigs, secret) = (self.take_twigs(slot), &self.source.secret);
        let bottom = self.bottoms.place(slot >> HEIGHT).get();
        let Bottom { crown, signed } = bottom.expect("its root was recorded");
        let (lower, upper) = (Layer::Bottom.key_of(slot), Layer::Top.key_of(slot));
        let fits = twigs[0].root() == crown.node((TWIG, lower.index >> TWIG))
            && twigs[1].root() == self.top.node((HEIGHT + TWIG, upper.index >> TWIG));
        let codeword = secret.codeword(upper, Payload::BottomRoot(signed.root), signed.rho);
        let codeword = codeword.filter(|_| fits).ok_or(KeyError::FaultyTree)?;
        let bands = [&twigs[0], crown, &twigs[1], &self.top];
        let layer = |wots, lowest| LayerSignature { wots, path: Tree::path(&bands, slot, lowest) };
        let layers = [
            layer(secret.sign(lower, Payload::Message(*message)), 0),
            layer(secret.reveal(upper, &codeword), HEIGHT),
        ];
        self.twigs = Some((slot, twigs));
        Ok(Signature { slot, layers }.encode())
    }

    fn prepare(&mut self, slot: u32) -> Result<(), KeyError> {
        let tree = slot >> HEIGHT;
        let saved = fill(&self.source, self.bottoms.place(tree), tree)?;
        self.unsaved = saved.err().or(self.unsaved.take());
        Ok(())
    }

    fn tree_job(&mut self, slot: u32) -> Option<TreeJob> {
        let tree = slot >> HEIGHT;
        let (place, source) = (self.bottoms.claim(tree)?, self.source.clone());
        let work = move || place.upgrade().map_or(Ok(()), |to| fill(&source, &to, tree)?);
        Some(TreeJob { cache: self.source.files.folder.clone(), work: Box::new(work) })
    }

    fn unsaved(&mut self) -> Option<KeyError> {
        self.unsaved.take()
    }

    fn move_cache(&mut self, folder: PathBuf) {
        self.source.files.folder = folder;
    }
}

/// The inner error says that `place` is full, but the tree's file could not be written.
///
/// It never waits for a job that is filling the same place, since that has only one core.
fn fill(
    source: &Source,
    place: &OnceLock<Bottom>,
    tree: u32,
) -> Result<Result<(), KeyError>, KeyError> {
    if place.get().is_some() {
        return Ok(Ok(()));
    }
    let (bottom, saved) = source.bottom(tree)?;
    place.get_or_init(|| bottom);
    Ok(saved)
}
