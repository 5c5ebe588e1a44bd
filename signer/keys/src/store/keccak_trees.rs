//! The whole trees of a `keccak` key, from its cache or else from its secret.
//!
//! A file holds only the roots of a tree's twigs. A twig costs far less than the search for `rho`,
//! so it is computed again when it is needed.

use hq_suites::keccak::{Context, HEIGHT, Keccak, Layer, Payload, Word};
use rayon::prelude::*;

use super::KeyError;
use super::cache::{Progress, report};
use super::crowns::TWIG;
use super::pledges::{BottomRoot, slots_of};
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
type WithWords<const N: usize> = (Tree<Keccak>, [Word; N]);

impl Source {
    /// The top tree's crown.
    pub fn top(&self) -> Result<WithFile<Tree<Keccak>>, KeyError> {
        let ((crown, []), saved) = self.tree(TOP, (Layer::Top, 0), |_| Some([]))?;
        Ok((crown, saved))
    }

    pub fn bottom(&self, tree: u32) -> Result<WithFile<Bottom>, KeyError> {
        let signer = Context { layer: Layer::Top, index: tree };
        let search = |root| Some([self.secret.search(signer, Payload::BottomRoot(root))?.rho]);
        let ((crown, [rho]), saved) =
            self.tree(&bottom_name(tree), (Layer::Bottom, tree), search)?;
        Ok((Bottom { signed: BottomRoot { tree, root: crown.root(), rho }, crown }, saved))
    }

    /// The twig that holds the one-time key of `slot` on `layer`.
    pub fn twig(&self, layer: Layer, slot: u32) -> Tree<Keccak> {
        self.twig_at(layer, layer.key_of(slot).index >> TWIG)
    }

    /// A tree's crown, and the words that `more` makes of its root.
    ///
    /// The file holds the root between the twigs' roots and those words, against a fault in hashing
    /// the twigs' roots again.
    fn tree<const N: usize>(
        &self,
        name: &str,
        (layer, tree): (Layer, u32),
        more: impl Fn(Word) -> Option<[Word; N]>,
    ) -> Result<WithFile<WithWords<N>>, KeyError> {
        let check = |words: &[Word]| {
            let (words, more) = words.split_last_chunk()?;
            let (root, twigs) = words.split_last()?;
            let crown = self.crown(layer, tree, twigs.to_vec());
            (crown.root() == *root).then_some((crown, *more))
        };
        if let Some(found) =
            self.files.load(name, TWIGS as usize + 1 + N).and_then(|all| check(&all))
        {
            return Ok((found, Ok(())));
        }
        let words = agreed(&self.secret, passes(layer), |pass| {
            let twigs = self.twig_roots(layer, tree, pass);
            let root = self.crown(layer, tree, twigs.clone()).root();
            Some([&twigs[..], &[root], &more(root)?].concat())
        });
        let found = words.as_deref().and_then(check).ok_or(KeyError::FaultyTree)?;
        Ok((found, words.map_or(Ok(()), |words| self.files.save(name, &words))))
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

    /// All the work of a tree, which progress counts as one of its passes.
    fn twig_roots(&self, layer: Layer, tree: u32, pass: u64) -> Vec<Word> {
        let (first, mut roots) = (slots_of(tree).start() >> TWIG, Vec::new());
        for start in (first..first + TWIGS).step_by(TWIGS_PER_REPORT as usize) {
            let twigs = (start..start + TWIGS_PER_REPORT).into_par_iter();
            roots.par_extend(twigs.map(|index| self.twig_at(layer, index).root()));
            let done = (pass << HEIGHT) + ((roots.len() as u64) << TWIG);
            report(&self.progress, done, passes(layer) << HEIGHT);
        }
        roots
    }
}

/// A one-time key signs a bottom root and nothing vouches for it, so it is computed twice. No key
/// signs the top root, and the public key vouches for it from then on.
const fn passes(layer: Layer) -> u64 {
    match layer {
        Layer::Bottom => 2,
        Layer::Top => 1,
    }
}

/// What `compute` gives in every pass. All would agree on a damaged `secret`.
fn agreed(
    secret: &KeccakSecret,
    passes: u64,
    compute: impl Fn(u64) -> Option<Vec<Word>>,
) -> Option<Vec<Word>> {
    let first = compute(0)?;
    let is_repeated = (1..passes).all(|pass| compute(pass).as_ref() == Some(&first));
    (is_repeated && secret.is_intact()).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Seed;

    #[test]
    fn a_fault_in_either_pass_or_in_the_secret_gives_no_tree() {
        let mut secret = KeccakSecret::new(&Seed::throw_away(1));
        for faulty in 0..2 {
            assert_eq!(agreed(&secret, 2, |pass| Some(vec![[u8::from(pass == faulty); 16]])), None);
        }
        assert_eq!(agreed(&secret, 2, |_| Some(vec![[1; 16]])), Some(vec![[1; 16]]));
        secret.par[3] ^= 1;
        assert_eq!(agreed(&secret, 2, |_| Some(vec![[1; 16]])), None);
    }
}
