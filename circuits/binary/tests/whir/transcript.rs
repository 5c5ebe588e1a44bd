//! Every challenge depends on all that was read before it.

use hq_binary::channel::{Backend, Reader, Refusal, Root};
use hq_binary::field::{Ext, F, LIMBS, limbs, word};
use hq_binary::hash::{digest_of, words_of};
use hq_binary::whir::Tuning;
use p3_field::PrimeCharacteristicRing;

use crate::Opening;
use crate::plain::keccak;

/// It checks each link as the verifier asks for it.
struct Watch<'a> {
    reader: Reader<'a>,
    unhashed: Vec<Ext>,
    words: usize,
    digests: Vec<Root<Ext>>,
    /// The number of a word to change, and the digests that a forger would want regardless.
    held: Option<(usize, &'a [Root<Ext>])>,
}

impl<'a> Watch<'a> {
    fn new(proof: &'a [u8], held: Option<(usize, &'a [Root<Ext>])>) -> Self {
        let digests = vec![[Ext::ZERO; 2]];
        Self { reader: Reader::new(proof), unhashed: Vec::new(), words: 0, digests, held }
    }
}

impl Backend for Watch<'_> {
    type Value = Ext;

    fn input(&mut self, count: usize) -> Ext {
        let change = Ext::from_bool(self.held.is_some_and(|(word, _)| word == self.words));
        self.words += 1;
        self.unhashed.push(self.reader.input(count) + change);
        self.unhashed[self.unhashed.len() - 1]
    }

    fn link(&mut self, before: Root<Ext>, words: &[Ext]) -> Root<Ext> {
        assert_eq!(Some(&before), self.digests.last());
        assert_eq!(words, std::mem::take(&mut self.unhashed));
        let message = digest_of(before).into_iter().chain(words.iter().copied().flat_map(limbs));
        let digest = self.reader.link(before, words);
        assert_eq!(digest, words_of(keccak(b"link", &Vec::from_iter(message))));
        self.digests.push(self.held.map_or(digest, |(_, digests)| digests[self.digests.len()]));
        self.digests[self.digests.len() - 1]
    }

    fn open(&mut self, root: Root<Ext>, indices: &[Vec<Ext>], len: usize) -> Vec<Vec<Ext>> {
        self.reader.open(root, indices, len)
    }

    fn bits(&mut self, word: Ext, count: usize) -> Vec<Ext> {
        self.reader.bits(word, count)
    }

    fn limbs(&mut self, word: Ext) -> [Ext; LIMBS] {
        self.reader.limbs(word)
    }

    fn assert_zero(&mut self, value: Ext, check: &'static str) {
        self.reader.assert_zero(value, check);
    }
}

#[test]
fn every_word_read_is_in_the_next_link_of_one_chain() {
    for opening in [Opening::toy(), Opening::tuned(Tuning::Balanced, 70_000)] {
        let proof = opening.prove();
        let watch = opening.run(Watch::new(&proof, None));
        assert_eq!(watch.reader.finish(), Ok(()));
        assert!(watch.words > 1 << opening.whir.closing_variables() && watch.unhashed.is_empty());
    }
}

#[test]
fn every_word_but_a_nonce_is_checked_even_if_the_challenges_are_held() {
    let opening = Opening::toy();
    let proof = opening.prove();
    let honest = opening.run(Watch::new(&proof, None));
    let verdict =
        |word| opening.run(Watch::new(&proof, Some((word, &honest.digests)))).reader.finish();
    let verdicts: Vec<_> = (0..honest.words).map(verdict).collect();
    let count = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count();

    let rounds = opening.whir.rounds().iter();
    let nonces: usize =
        rounds.map(|r| r.query_work.min(1) + (1 + r.fold) * r.fold_work.min(1)).sum();
    assert_eq!(count(Ok(())), nonces);
    assert_eq!(count(Err(Refusal::Check("a Merkle root"))), 2 * 3);
}

#[test]
fn a_word_comes_apart_into_its_bits_lowest_first() {
    let bits = Reader::new(&[]).bits(word(&[0b101, 1 << 63, 2].map(F::new)), 192);
    assert_eq!(
        bits,
        Vec::from_iter((0..192).map(|at| Ext::from_bool([0, 2, 127, 129].contains(&at))))
    );
}
