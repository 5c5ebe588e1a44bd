//! The challenges depend on the whole statement, and on every word of the proof before them. And
//! each word and challenge is used: a change to one shows even if all others stay as they were.

use std::collections::HashSet;
use std::ops::Range;

use hq_binary::channel::Refusal;
use hq_binary::field::{Ext, F};
use hq_binary::polynomial::dot;
use hq_binary::protocol::bus::{self, CHALLENGES};
use hq_binary::{Circuit, Shape, boundary};
use hq_soundness::honest::Signed;
use hq_soundness::statement::neighbours;
use hq_suites::Suite;
use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use crate::cells::Cells;
use crate::spy::{DRAWS, LAST_CHECK, WORDS, Watched};

/// Where the words and the challenges of steps 2 to 6 lie among all.
fn steps(watched: &Watched) -> [Range<usize>; 2] {
    let [first, last] = ["the buses' balance", LAST_CHECK].map(|check| watched.before(check));
    [first[WORDS] - 2..last[WORDS], first[DRAWS] - CHALLENGES..last[DRAWS]]
}

/// The words or the challenges of those steps, less the layers that only repeat the first and last.
fn without_middle_layers(watched: &Watched, kind: usize) -> Vec<usize> {
    let ends = Vec::from_iter(watched.before_each("a round of Keccak").map(|both| both[kind]));
    let middle = ends[1]..ends[ends.len() - 2];
    steps(watched)[kind].clone().filter(|at| !middle.contains(at)).collect()
}

#[test]
fn the_transcript_is_the_preamble_and_every_word_read() {
    let Watched { statement, circuit, seen, .. } = Watched::new();
    assert!(seen.absorbed == [circuit.preamble(&statement), seen.read].concat());
}

/// For each challenge, the words that `docs/binary.md` reads since the one before.
#[test]
fn each_challenge_follows_the_words_that_it_tests() {
    let watched = Watched::new();
    let Circuit { layout, layers, whir, .. } = &watched.circuit;
    let (rounds, products) = (|count| vec![2; count], layout.products().variables());
    let mut expected = vec![0; CHALLENGES - 1];
    for level in 0..bus::depth(layout) {
        let roots = if level == 0 { 2 } else { 0 };
        expected.extend([vec![roots], rounds(level), vec![4]].concat());
    }
    expected.extend([vec![0; 1 + products], rounds(products), vec![3, 0, 0]].concat());
    expected.extend([vec![1 + 2], rounds(layers.variables() - 1)].concat());
    // Step 5, as `docs/binary-layers.md` has it.
    let layer = [rounds(layers.variables()), vec![3; 9], vec![5]].concat();
    let to_lanes = [rounds(5), vec![64], rounds(layers.variables())].concat();
    expected.extend([vec![25], layer.repeat(24), to_lanes].concat());
    // The value comes before the opening's first challenge.
    expected.extend([vec![0], rounds(whir.variables()), vec![1]].concat());

    let [words, draws] = steps(&watched);
    let read = Vec::from_iter(watched.seen.draws.iter().map(|draw| draw.0));
    assert_eq!(read[draws.start + 1..=draws.end], expected);
    // The first comes after all that the commitment has read.
    let preamble = watched.circuit.preamble(&watched.statement).len();
    assert_eq!(read[..=draws.start].iter().sum::<usize>(), preamble + words.start);
}

/// The opening has tests of its own.
#[test]
fn a_changed_word_is_refused_under_the_same_challenges() {
    let watched = Watched::new();
    without_middle_layers(&watched, WORDS).into_par_iter().for_each(|word| {
        let verdict = watched.replay(&watched.statement, |seen| seen.read[word] += Ext::ONE);
        assert!(matches!(verdict, Err(Refusal::Check(_))), "{word}: {verdict:?}");
    });
}

/// Else the verifier draws one and does not use it. True words pass some at any value, so these
/// words are false.
#[test]
fn each_challenge_changes_what_some_check_finds() {
    let mut watched = Watched::new();
    let mut random = fastrand::Rng::with_seed(0);
    for word in steps(&watched)[WORDS].clone() {
        watched.seen.read[word] += F::new(random.u64(1..));
    }
    let usual = watched.differences(|_| {});
    without_middle_layers(&watched, DRAWS).into_par_iter().for_each(|draw| {
        let found = watched.differences(|seen| seen.draws[draw].1[0] += Ext::ONE);
        assert!(found.len() == usual.len() && found != usual, "{draw}");
    });
}

/// Both roots are off by the one amount that balances a false statement, so their sum is true.
#[test]
fn roots_whose_errors_cancel() {
    let watched = Watched::new();
    let [words, draws] = steps(&watched);
    let challenges =
        Vec::from_iter(watched.seen.draws[draws][..CHALLENGES].iter().map(|draw| draw.1[0]));
    let (mut other, mut own) = (watched.statement.clone(), [Ext::ONE; 2]);
    other.claims[0].slot ^= 1;
    boundary(&other).unwrap().messages(watched.circuit.layout.heights, &mut |side, bus, fields| {
        let values = [F::new(bus.number())].into_iter().chain(fields.iter().copied());
        own[side as usize] *= bus::fingerprint(&challenges, values);
    });
    let roots = words.start..words.start + 2;
    let error = dot(&watched.seen.read[roots.clone()], &own, Ext::ZERO) / (own[0] + own[1]);
    assert_eq!(watched.replay(&other, |_| {}), Err(Refusal::Check("the buses' balance")));
    let verdict =
        watched.replay(&other, |seen| seen.read[roots].iter_mut().for_each(|root| *root += error));
    assert_eq!(verdict, Err(Refusal::Check("a level of the buses' product")));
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
