//! The real verifier on a real proof, watched, and with its challenges held still if a test wants.

use hq_binary::channel::{Backend, Channel, Reader, Refusal, Root};
use hq_binary::field::{Ext, LIMBS};
use hq_binary::prover::SYSTEM;
use hq_binary::{Circuit, Shape, boundary};
use hq_soundness::honest::Signed;
use hq_statement::Statement;
use hq_suites::Suite;

use crate::cells::PROFILE;

/// The places in a pair of counts.
pub const WORDS: usize = 0;
pub const DRAWS: usize = 1;
/// The last before the opening.
pub const LAST_CHECK: &str = "the sum of the columns";

/// What the verifier did, in order.
#[derive(Clone, Default)]
pub struct Seen {
    pub read: Vec<Ext>,
    pub absorbed: Vec<Ext>,
    /// For each challenge, how many words were absorbed since the last, and the digest that it is from.
    pub draws: Vec<(usize, Root<Ext>)>,
    /// Each check, with how many words were read and challenges drawn before it.
    checks: Vec<(&'static str, [usize; 2])>,
    /// What each check wanted to be zero.
    differences: Vec<Ext>,
}

/// An honest proof, and what the verifier does with it.
pub struct Watched {
    pub statement: Statement,
    pub circuit: Circuit,
    stark: Vec<u8>,
    pub seen: Seen,
}

struct Spy<'a> {
    reader: Reader<'a>,
    seen: Seen,
    /// Its words and challenges take the place of the proof's.
    replay: Option<&'a Seen>,
}

impl Watched {
    pub fn new() -> Self {
        let (statement, stark) = Signed::small_proof(SYSTEM, Suite::Keccak, PROFILE);
        let circuit = Circuit::new(Shape::read(&stark).unwrap());
        let mut watched = Self { statement, circuit, stark, seen: Seen::default() };
        let (verdict, seen) = watched.run(&watched.statement, None);
        watched.seen = seen;
        assert_eq!([verdict, watched.replay(&watched.statement, |_| {})], [Ok(()); 2]);
        watched
    }

    /// The verdict on `statement`, if the words and challenges were the honest ones after `change`.
    pub fn replay(
        &self,
        statement: &Statement,
        change: impl FnOnce(&mut Seen),
    ) -> Result<(), Refusal> {
        let mut changed = self.seen.clone();
        change(&mut changed);
        self.run(statement, Some(&changed)).0
    }

    /// What each check before the opening finds, after `change`.
    pub fn differences(&self, change: impl FnOnce(&mut Seen)) -> Vec<Ext> {
        let mut changed = self.seen.clone();
        change(&mut changed);
        let Seen { checks, differences, .. } = self.run(&self.statement, Some(&changed)).1;
        differences[..=checks.iter().position(|(name, _)| *name == LAST_CHECK).unwrap()].to_vec()
    }

    /// How many words are read, and how many challenges drawn, before `check`.
    pub fn before(&self, check: &str) -> [usize; 2] {
        self.before_each(check).next().unwrap()
    }

    /// The same for each time that it is made.
    pub fn before_each(&self, check: &str) -> impl Iterator<Item = [usize; 2]> {
        self.seen.checks.iter().filter(move |(name, _)| *name == check).map(|(_, counts)| *counts)
    }

    fn run(&self, statement: &Statement, replay: Option<&Seen>) -> (Result<(), Refusal>, Seen) {
        let reader = Reader::new(&self.stark[Shape::BYTES..]);
        let mut channel = Channel::new(Spy { reader, seen: Seen::default(), replay });
        let (preamble, boundary) = (self.circuit.preamble(statement), boundary(statement).unwrap());
        self.circuit.verify(&mut channel, &preamble, &boundary);
        (channel.backend.reader.finish(), channel.backend.seen)
    }
}

impl Backend for Spy<'_> {
    type Value = Ext;

    fn input(&mut self, limbs: usize) -> Ext {
        let read = self.reader.input(limbs);
        let word = self.replay.map_or(read, |held| held.read[self.seen.read.len()]);
        self.seen.read.push(word);
        word
    }

    fn link(&mut self, before: Root<Ext>, words: &[Ext]) -> Root<Ext> {
        let held = self.replay.map(|held| held.draws[self.seen.draws.len()].1);
        let after = held.unwrap_or_else(|| self.reader.link(before, words));
        self.seen.absorbed.extend(words);
        self.seen.draws.push((words.len(), after));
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
        self.seen.checks.push((check, [self.seen.read.len(), self.seen.draws.len()]));
        self.seen.differences.push(value);
        self.reader.assert_zero(value, check);
    }

    fn has_refused(&self) -> bool {
        self.reader.has_refused() && self.seen.checks.iter().any(|(name, _)| *name == LAST_CHECK)
    }
}
