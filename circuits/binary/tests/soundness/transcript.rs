//! The challenges depend on the whole statement, and on every word of the proof before them. And
//! each word and challenge is used: a changed one is refused even if all others stay as they were.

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
use crate::spy::Watched;

/// Where the words and the challenges of steps 2 to 4, and of step 6, lie among all.
struct Steps {
    words: [Range<usize>; 2],
    draws: [Range<usize>; 2],
}

fn steps(watched: &Watched) -> Steps {
    let (outputs, columns) = (watched.circuit.layers.variables(), watched.circuit.whir.variables());
    let [first, second, last] = ["the buses' balance", "the products", "the sum of the columns"]
        .map(|check| watched.before(check));
    Steps {
        words: [first[0] - 2..second[0] + 1 + 2 * outputs, last[0] - 1 - 2 * columns..last[0]],
        draws: [first[1] - CHALLENGES..second[1] + 3 + outputs, last[1] - 1 - columns..last[1]],
    }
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

    let Steps { words, draws: [before, after] } = steps(&watched);
    let read_for =
        |draws: Range<usize>| Vec::from_iter(watched.seen.draws[draws].iter().map(|draw| draw.0));
    assert_eq!(read_for(before.start + 1..before.end), expected);
    assert_eq!(read_for(after.start + 1..after.end), rounds(whir.variables()));
    // The first of each part comes after all that the commitment, or the layers, have read.
    let preamble = watched.circuit.preamble(&watched.statement).len();
    for (draw, word) in [(before.start, words[0].start), (after.start, words[1].start)] {
        assert_eq!(read_for(0..draw + 1).into_iter().sum::<usize>(), preamble + word);
    }
    // The value comes before the opening's first challenge.
    assert_eq!(read_for(after.end..after.end + 1), [1]);
}

/// The layers and the opening have tests of their own, so this takes few of their words.
#[test]
fn a_changed_word_is_refused_under_the_same_challenges() {
    let watched = Watched::new();
    let [before, after] = steps(&watched).words;
    let words = (before.end..after.start).step_by(97).chain(before).chain(after);
    Vec::from_iter(words).into_par_iter().for_each(|word| {
        let verdict = watched.replay(&watched.statement, |seen| seen.read[word] += Ext::ONE);
        assert!(matches!(verdict, Err(Refusal::Check(_))), "{word}: {verdict:?}");
    });
}

/// Else the verifier draws one and does not use it.
#[test]
fn a_changed_challenge_is_refused_under_the_same_words() {
    let watched = Watched::new();
    let [before, after] = steps(&watched).draws;
    // True roots hold under any first mix. The next test has false ones.
    let first_mix = before.start + CHALLENGES;
    Vec::from_iter(before.chain(after)).into_par_iter().for_each(|draw| {
        let verdict = watched.replay(&watched.statement, |seen| seen.draws[draw].1[0] += Ext::ONE);
        assert_eq!(verdict.is_ok(), draw == first_mix, "{draw}: {verdict:?}");
    });
}

/// Both roots are off by the one amount that balances a false statement, so their sum is true.
#[test]
fn roots_whose_errors_cancel() {
    let watched = Watched::new();
    let Steps { words: [words, _], draws: [draws, _] } = steps(&watched);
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
