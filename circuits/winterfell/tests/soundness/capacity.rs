//! What the planner is told is what the prover makes.

use hq_soundness::honest::Signed;
use hq_statement::{NoRoom, Profile};
use hq_suites::Suite;
use hq_winterfell::prover::{SYSTEM, rows};
use hq_winterfell_air::trace::IDLE_ROWS;

#[test]
fn the_rows_counted_are_the_rows_that_the_prover_makes() {
    for signed in [Signed::scattered, Signed::deepest].map(|make| make(Suite::Goldilocks)) {
        let (Signed { statement, committee, .. }, profile) = (&signed, Profile::Small);
        let (shape, _, made) = rows(statement, committee, &signed.signatures(), profile).unwrap();
        let once = signed.member_signatures();
        let size = SYSTEM.capacity.gauge(committee, &once, profile)(0..once.len());
        assert_eq!(size.unwrap().units, shape.points() as u64);

        // The gauge gives its exact count when it refuses. Repeats share the committee's rows.
        let (opening, runs) = made.0.split_last().unwrap();
        let needed = IDLE_ROWS + opening.len() + 100 * runs.iter().map(Vec::len).sum::<usize>();
        let often = once.repeat(100);
        let size = SYSTEM.capacity.gauge(committee, &often, profile)(0..often.len());
        assert_eq!(size, Err(NoRoom::Hashes { needed, room: 1 << 18 }));
    }
}
