//! The leaf sponge, and the hash table behind it.

use hq_air::plonky3::Table::{Hash, Wots};

use super::refused;
use crate::forgery::{Flaw, Forgery, Leaf};
use crate::sites::Site;

fn with(flaw: Leaf) -> Forgery {
    Forgery::xmss(Flaw::Leaf(flaw))
}

#[test]
fn ends_out_of_order() {
    let swapped = |before_the_sponge| with(Leaf::Swapped { before_the_sponge });
    refused(&swapped(true), &Site::each(Wots, "require run", 2));
    refused(&swapped(false), &Site::each(Wots, "require sponge", 2));
}

#[test]
fn an_end_from_another_signature() {
    refused(&with(Leaf::ForeignEnd), &[Site(Wots, "require run", 0)]);
}

#[test]
fn a_chosen_capacity() {
    refused(&with(Leaf::Capacity), &[Site(Wots, "require sponge", 0)]);
    refused(&with(Leaf::FreeBlock(23)), &[Site(Wots, "require sponge", 23)]);
}

#[test]
fn a_chosen_leaf() {
    refused(&with(Leaf::Element(3)), &[Site(Hash, "tail", 3)]);
}

#[test]
fn a_wrong_round_of_the_wide_permutation() {
    refused(&with(Leaf::Round(80)), &[Site(Hash, "checkpoint", 80)]);
}
