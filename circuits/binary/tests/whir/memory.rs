//! The prover keeps within its estimate, and no bytes make the verifier hold more.

use hq_binary::whir::Tuning;
use hq_soundness::allocation::peak;

use crate::Opening;

#[test]
fn the_estimate_bounds_the_provers_memory() {
    for (tuning, cells) in [(Tuning::Fast, 1), (Tuning::Small, 20_001), (Tuning::Balanced, 800_001)]
    {
        let opening = Opening::tuned(tuning, cells);
        let ((_, estimate), held) = peak(|| (opening.prove(), opening.whir.prover_bytes()));
        assert!(held <= estimate, "{tuning:?}, {cells} cells: {held} of {estimate}");
        assert!(
            estimate <= 2 * held + (1 << 20),
            "{tuning:?}, {cells} cells: {held} of {estimate}"
        );
    }
}

#[test]
fn any_bytes_are_refused_in_the_memory_of_an_honest_proof() {
    let opening = Opening::tuned(Tuning::Balanced, 20_001);
    let proof = opening.prove();
    let (verdict, honest) = peak(|| opening.verify(&proof));
    assert_eq!(verdict, Ok(()));
    let mut noise = vec![0; proof.len()];
    fastrand::Rng::with_seed(7).fill(&mut noise);
    for bytes in [Vec::new(), noise, vec![0; proof.len()], vec![0xff; 1 << 24]] {
        let (verdict, held) = peak(|| opening.verify(&bytes));
        assert!(verdict.is_err() && held <= honest + honest / 4, "{held} against {honest}");
    }
}
