//! An unlocked key of the `keccak` suite.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use hq_scheme::{Message, PublicKey};
use hq_suites::bpqs::Address;
use hq_suites::keccak::{HEIGHT, Keccak, Key, Layer, LayerSignature, Payload, Signature, Word};

use super::cache::{FOLDER, Progress};
use super::crowns::{Crowns, TWIG};
use super::keccak_trees::{Bottom, Source};
use super::pledges::{BottomRoot, Pledge};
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
    pub fn new(seed: Seed, key_folder: &Path, progress: Progress) -> Result<Self, KeyError> {
        let secret = KeccakSecret::new(&seed);
        let files = TreeFiles { folder: key_folder.join(FOLDER), tagger: seed };
        let source = Source { secret, files, progress };
        let (top, saved) = source.top()?;
        Ok(Self { source, top, bottoms: Crowns::new(), twigs: None, unsaved: saved.err() })
    }

    /// The twigs of `slot`. They are taken out, so that a failure leaves no wrong one behind.
    fn take_twigs(&mut self, slot: u32) -> [Tree<Keccak>; 2] {
        let (new, tree) = (|layer| self.source.twig(layer, slot), slot >> HEIGHT);
        match self.twigs.take() {
            Some((last, twigs)) if last >> TWIG == slot >> TWIG => twigs,
            Some((last, [_, top])) if last >> HEIGHT == tree => [new(Layer::Bottom), top],
            _ => [new(Layer::Bottom), new(Layer::Top)],
        }
    }
}

impl Secret for KeccakKey {
    fn public_key(&mut self) -> PublicKey {
        Key { root: self.top.root(), par: self.source.secret.par }.into()
    }

    /// A tree may have waited in memory for hours, and a wrong root in the journal would stay. So
    /// the secret must give the twigs of `slot` that the trees have, and `rho` must suit the root.
    fn bottom_root(&mut self, slot: u32) -> Result<Option<BottomRoot>, KeyError> {
        self.prepare(slot)?;
        let twigs = self.take_twigs(slot);
        let bottom = self.bottoms.place(slot >> HEIGHT).get().expect("it was prepared");
        let fits = |twig: &Tree<Keccak>, crown: &Tree<Keccak>| {
            let level = twig.levels().end;
            twig.root() == crown.node((level, slot >> level))
        };
        let (BottomRoot { tree, root, rho }, signer) = (bottom.signed, Layer::Top.key_of(slot));
        let is_sound = (tree, root) == (signer.index, bottom.crown.root())
            && self.source.secret.codeword(signer, Payload::BottomRoot(root), rho).is_some();
        if !(is_sound && fits(&twigs[0], &bottom.crown) && fits(&twigs[1], &self.top)) {
            return Err(KeyError::FaultyTree);
        }
        self.twigs = Some((slot, twigs));
        Ok(Some(bottom.signed))
    }

    fn pledge(
        &mut self,
        slot: u32,
        message: &Message,
        recorded: Option<Word>,
    ) -> Result<Option<Pledge>, KeyError> {
        let tree = slot >> HEIGHT;
        if self.twigs.as_ref().is_none_or(|(last, _)| last >> HEIGHT != tree) {
            self.bottoms.forget_before(tree.saturating_sub(1));
            self.source.files.remove_bottoms_before(tree.saturating_sub(1));
        }
        let (bottom, payload) = (self.bottom_root(slot)?, Payload::Message(*message));
        let search = || Some(self.source.secret.search(Layer::Bottom.key_of(slot), payload)?.rho);
        let rho = recorded.or_else(search).ok_or(KeyError::FaultyTree)?;
        Ok(bottom.map(|bottom| Pledge { bottom, slot, rho }))
    }

    fn sign(
        &mut self,
        _: (Track, u32),
        slot: u32,
        message: &Message,
        _: Option<Address>,
        recorded: Option<Pledge>,
    ) -> Result<Vec<u8>, KeyError> {
        let (Some(Pledge { bottom, rho, .. }), Some((_, twigs)), Some(Bottom { crown, .. })) =
            (recorded, &self.twigs, self.bottoms.place(slot >> HEIGHT).get())
        else {
            unreachable!("the signer asks for a pledge first");
        };
        let (bands, secret) = ([&twigs[0], crown, &twigs[1], &self.top], &self.source.secret);
        let layer = |layer: Layer, payload, rho| -> Result<_, KeyError> {
            let codeword = secret.codeword(layer.key_of(slot), payload, rho);
            let wots = secret.reveal(layer.key_of(slot), &codeword.ok_or(KeyError::FaultyTree)?);
            Ok(LayerSignature { wots, path: Tree::path(&bands, slot, layer.lowest_level()) })
        };
        let layers = [
            layer(Layer::Bottom, Payload::Message(*message), rho)?,
            layer(Layer::Top, Payload::BottomRoot(bottom.root), bottom.rho)?,
        ];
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

#[cfg(test)]
mod tests {
    use super::super::cache;
    use super::*;

    #[test]
    fn a_tree_that_changed_in_memory_gives_no_root() {
        let (folder, seed) =
            (tempfile::tempdir().unwrap(), Seed::new(&std::array::from_fn(|at| at as u8)));
        cache::copy(&hq_testkit::fixture("keys/v3/keccak"), folder.path()).unwrap();
        let mut key = KeccakKey::new(seed, folder.path(), Progress::default()).unwrap();
        let good = key.bottom_root(3).unwrap();
        let faults: [fn(&mut Bottom, &mut KeccakSecret); 4] = [
            |bottom, _| bottom.signed.root[0] ^= 1,
            |bottom, _| bottom.signed.rho[0] ^= 1,
            |bottom, _| bottom.signed.tree ^= 1,
            |_, secret| secret.par[0] ^= 1,
        ];
        for fault in faults {
            let (whole, (mut bottom, _)) =
                (key.source.secret.clone(), key.source.bottom(0).unwrap());
            fault(&mut bottom, &mut key.source.secret);
            (key.bottoms, key.twigs) = (Crowns::new(), None);
            key.bottoms.place(0).get_or_init(|| bottom);
            assert!(matches!(key.bottom_root(3), Err(KeyError::FaultyTree)));
            key.source.secret = whole;
        }
        key.bottoms = Crowns::new();
        assert_eq!(key.bottom_root(3).unwrap(), good);
    }
}
