//! The challenges depend on the whole statement, and on every word of the proof before them. And
//! each word is also checked: a changed one is refused even if the challenges stay as they were.

use std::collections::HashSet;

use hq_binary::channel::{Backend, Channel, Reader, Refusal, Root};
use hq_binary::field::{Ext, LIMBS};
use hq_binary::prover::SYSTEM;
use hq_binary::{Circuit, Shape, boundary};
use hq_soundness::honest::Signed;
use hq_soundness::statement::neighbours;
use hq_statement::Statement;
use hq_suites::Suite;
use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use crate::cells::{Cells, PROFILE};

/// What the verifier read, absorbed and drew, in order.
#[derive(Default)]
struct Seen {
    read: Vec<Ext>,
    absorbed: Vec<Ext>,
    links: Vec<Root<Ext>>,
    /// How many words were read before each check.
    checks: Vec<(&'static str, usize)>,
}

struct Spy<'a> {
    reader: Reader<'a>,
    seen: Seen,
    /// An honest run, whose challenges stay, and the number of a word that is off by one.
    replay: Option<(&'a Seen, usize)>,
}

fn watch(
    statement: &Statement,
    stark: &[u8],
    replay: Option<(&Seen, usize)>,
) -> (Result<(), Refusal>, Seen) {
    let (circuit, reader) =
        (Circuit::new(Shape::read(stark).unwrap()), Reader::new(&stark[Shape::BYTES..]));
    let mut channel = Channel::new(Spy { reader, seen: Seen::default(), replay });
    circuit.verify(&mut channel, &circuit.preamble(statement), &boundary(statement).unwrap());
    (channel.backend.reader.finish(), channel.backend.seen)
}

#[test]
fn the_transcript_is_the_preamble_and_every_word_read() {
    let (statement, stark) = Signed::small_proof(SYSTEM, Suite::Keccak, PROFILE);
    let (verdict, seen) = watch(&statement, &stark, None);
    assert_eq!(verdict, Ok(()));
    let preamble = Circuit::new(Shape::read(&stark).unwrap()).preamble(&statement);
    assert!(seen.absorbed == [preamble, seen.read].concat());
}

#[test]
fn no_preamble_starts_with_that_of_another_statement_or_shape() {
    let statement = Signed::small(Suite::Keccak).statement;
    let circuits = Vec::from_iter(Shape::all().step_by(97).map(Circuit::new));
    let mut all = Vec::from_iter(circuits.iter().map(|circuit| circuit.preamble(&statement)));
    all.extend(neighbours::<Cells>(&statement).iter().map(|other| circuits[0].preamble(other)));
    let distinct: HashSet<_> = all.iter().map(Vec::as_slice).collect();
    assert_eq!(distinct.len(), all.len());
    assert!(all.iter().all(|words| (0..words.len()).all(|end| !distinct.contains(&words[..end]))));
}

/// The layers and the opening have tests of their own, so this takes few of their words.
#[test]
fn a_changed_word_is_refused_under_the_same_challenges() {
    let (statement, stark) = Signed::small_proof(SYSTEM, Suite::Keccak, PROFILE);
    let (_, honest) = watch(&statement, &stark, None);
    assert_eq!(watch(&statement, &stark, Some((&honest, usize::MAX))).0, Ok(()));
    let before = |check| honest.checks.iter().find(|(name, _)| *name == check).unwrap().1;
    let Circuit { layers, whir, .. } = Circuit::new(Shape::read(&stark).unwrap());
    let (buses, products) = (before("the buses' balance") - 2, before("the products"));
    let (layers_start, end) =
        (products + 1 + 2 * layers.variables(), before("the sum of the columns"));
    let columns = end - 1 - 2 * whir.variables();
    let words =
        (buses..layers_start).chain((layers_start..columns).step_by(97)).chain(columns..end);
    Vec::from_iter(words).into_par_iter().for_each(|word| {
        let (verdict, _) = watch(&statement, &stark, Some((&honest, word)));
        assert!(matches!(verdict, Err(Refusal::Check(_))), "{word}: {verdict:?}");
    });
}

impl Backend for Spy<'_> {
    type Value = Ext;

    fn input(&mut self, limbs: usize) -> Ext {
        let changes = self.replay.is_some_and(|(_, word)| word == self.seen.read.len());
        let word = self.reader.input(limbs) + Ext::from_bool(changes);
        self.seen.read.push(word);
        word
    }

    fn link(&mut self, before: Root<Ext>, words: &[Ext]) -> Root<Ext> {
        let held = self.replay.map(|(honest, _)| honest.links[self.seen.links.len()]);
        let after = held.unwrap_or_else(|| self.reader.link(before, words));
        self.seen.absorbed.extend(words);
        self.seen.links.push(after);
        after
    }

    fn limbs(&mut self, word: Ext) -> [Ext; LIMBS] {
        self.reader.limbs(word)
    }

    fn bits(&mut self, word: Ext, count: usize) -> Vec<Ext> {
        self.reader.bits(word, count)
    }

    fn open(&mut self, root: Root<Ext>, indices: &[Vec<Ext>], limbs: usize) -> Vec<Vec<Ext>> {
        self.reader.open(root, indices, limbs)
    }

    fn assert_zero(&mut self, value: Ext, check: &'static str) {
        self.seen.checks.push((check, self.seen.read.len()));
        self.reader.assert_zero(value, check);
    }

    fn has_refused(&self) -> bool {
        self.reader.has_refused()
    }
}
