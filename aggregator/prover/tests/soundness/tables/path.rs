//! The path from an XMSS leaf to its root.

use hq_air::plonky3::Table;

use super::refused;
use crate::forgery::{Flaw, Forgery, Path};
use crate::sites::Site;

const TURNS: Site = Site(Table::Path, "require turns", 0);
const BELOW: Site = Site(Table::Path, "require node", 0);
const LEFT_OVER: Site = Site(Table::Path, "provide node", 0);

fn with(flaw: Path) -> Forgery {
    Forgery::xmss(Flaw::Path(flaw))
}

#[test]
fn a_direction_bit_that_is_not_the_slots() {
    for level in [0, 31] {
        refused(&with(Path::Direction(level)), &[TURNS]);
    }
}

#[test]
fn a_short_path() {
    refused(&with(Path::EndsAt(28)), &[LEFT_OVER, Site(Table::Statement, "require signature", 0)]);
    refused(&with(Path::StartsAt(4)), &[BELOW]);
    refused(&with(Path::Gap(12)), &[LEFT_OVER, BELOW]);
}

#[test]
fn a_wrong_level() {
    refused(&with(Path::Level(13)), &[TURNS]);
}

#[test]
fn a_wrong_index() {
    refused(&with(Path::Index(6)), &[TURNS]);
}

#[test]
fn a_chosen_root() {
    refused(&with(Path::FreeParent(31)), &[Site(Table::Path, "require parent", 3)]);
}
