//! The whole trees of a `keccak` key, from its cache or else from its secret.
//!
//! A file holds only the roots of a tree's twigs. A twig costs far less than the search for `rho`,
//! so it is computed again when it is needed.

use hq_suites::keccak::{Context, HEIGHT, Keccak, Layer, Payload, Word};
use rayon::prelude::*;

use super::KeyError;
use super::bottom_roots::{BottomRoot, slots_of};
use super::cache::{Progress, report};
use super::crowns::TWIG;
use super::tree_files::{TOP, TreeFiles, bottom_name};
use crate::construction::keccak::KeccakSecret;
use crate::construction::tree::Tree;

const TWIGS: u32 = 1 << (HEIGHT - TWIG);
const TWIGS_PER_REPORT: u32 = 32;

/// All that trees are made from.
#[derive(Clone)]
pub struct Source {
    pub secret: KeccakSecret,
    pub files: TreeFiles,
    pub progress: Progress,
}

pub struct Bottom {
    pub crown: Tree<Keccak>,
    pub signed: BottomRoot,
}

/// A tree, and whether its file is in order. If not, the next run computes it again.
pub type WithFile<T> = (T, Result<(), KeyError>);

impl Source {
    /// The top tree's crown. The caller checks its root against the public key.
    pub fn top(&self) -> WithFile<Tree<Keccak>> {
        if let Some(twigs) = self.files.load(TOP, TWIGS as usize) {
            return (self.crown(Layer::Top, 0, twigs), Ok(()));
        }
        let twigs = self.twig_roots(Layer::Top, 0, (0, 1));
        let saved = self.files.save(TOP, &twigs);
        (self.crown(Layer::Top, 0, twigs), saved)
    }

    /// Nothing public vouches for a bottom root, and a journal may be too new to know it. So it is
    /// computed twice, and its file holds the result, against a fault in reading the rest.
    pub fn bottom(&self, tree: u32) -> Result<WithFile<Bottom>, KeyError> {
        let name = bottom_name(tree);
        let stored = self.files.load(&name, TWIGS as usize + 2);
        if let Some(bottom) = stored.and_then(|words| self.checked_bottom(tree, &words)) {
            return Ok((bottom, Ok(())));
        }
        let words = agreed(|pass| {
            let twigs = self.twig_roots(Layer::Bottom, tree, (pass, 2));
            let root = self.crown(Layer::Bottom, tree, twigs.clone()).root();
            let signer = Context { layer: Layer::Top, index: tree };
            let rho = self.secret.search(signer, Payload::BottomRoot(root)).rho;
            [twigs, vec![root, rho]].concat()
        })?;
        let bottom = self.checked_bottom(tree, &words).ok_or(KeyError::FaultyTree)?;
        Ok((bottom, self.files.save(&name, &words)))
    }

    /// The twig that holds the one-time key of `slot` on `layer`.
    pub fn twig(&self, layer: Layer, slot: u32) -> Tree<Keccak> {
        self.twig_at(layer, layer.key_of(slot).index >> TWIG)
    }

    /// `words` are the twigs' roots, the tree's root, and the `rho` that signs it.
    fn checked_bottom(&self, tree: u32, words: &[Word]) -> Option<Bottom> {
        let (twigs, &[root, rho]) = words.split_last_chunk()?;
        let crown = self.crown(Layer::Bottom, tree, twigs.to_vec());
        (crown.root() == root).then_some(Bottom { crown, signed: BottomRoot { tree, root, rho } })
    }

    fn crown(&self, layer: Layer, tree: u32, twigs: Vec<Word>) -> Tree<Keccak> {
        let (lowest, par) = (layer.lowest_level(), &self.secret.par);
        Tree::build(&Keccak, par, (lowest + TWIG, tree * TWIGS), lowest + HEIGHT, twigs, &[])
    }

    fn twig_at(&self, layer: Layer, index: u32) -> Tree<Keccak> {
        let (lowest, first) = (layer.lowest_level(), index << TWIG);
        let leaves = self.secret.leaves(layer, first..=first | ((1 << TWIG) - 1));
        Tree::build(&Keccak, &self.secret.par, (lowest, first), lowest + TWIG, leaves, &[])
    }

    /// All the work of a tree, which progress counts as one of several passes.
    fn twig_roots(&self, layer: Layer, tree: u32, (pass, passes): (u64, u64)) -> Vec<Word> {
        let (first, mut roots) = (slots_of(tree).start() >> TWIG, Vec::new());
        for start in (first..first + TWIGS).step_by(TWIGS_PER_REPORT as usize) {
            let twigs = (start..start + TWIGS_PER_REPORT).into_par_iter();
            roots.par_extend(twigs.map(|index| self.twig_at(layer, index).root()));
            let done = (pass << HEIGHT) + ((roots.len() as u64) << TWIG);
            report(&self.progress, done, passes << HEIGHT);
        }
        roots
    }
}

/// What `compute` gives in pass 0 and again in pass 1.
fn agreed(compute: impl Fn(u64) -> Vec<Word>) -> Result<Vec<Word>, KeyError> {
    let first = compute(0);
    if compute(1) == first { Ok(first) } else { Err(KeyError::FaultyTree) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_in_either_pass_gives_no_tree() {
        for faulty in 0..2 {
            let outcome = agreed(|pass| vec![[1; 16], [u8::from(pass == faulty); 16]]);
            assert!(matches!(outcome, Err(KeyError::FaultyTree)));
        }
        assert_eq!(agreed(|_| vec![[1; 16]]).unwrap(), [[1; 16]]);
    }
}
