//! What each way of writing a threshold comes to.

use hq_circuits::{Quorum, Threshold, ThresholdError};

fn quorum(text: &str, weights: &[u64]) -> Result<Quorum, ThresholdError> {
    text.parse::<Threshold>()?.quorum(crate::committee(weights).summary())
}

#[test]
fn shares_round_up_and_over_means_more() {
    for (text, members, needs) in [
        ("2/3", 16, 11),
        ("2/3", 15, 10),
        ("over:2/3", 15, 11),
        ("over:2/3", 16, 11),
        ("67%", 100, 67),
        ("67%", 3, 3),
        ("66.6%", 3, 2),
        ("66.67%", 3, 3),
        ("Over: 50 %", 4, 3),
        ("100%", 7, 7),
        ("weight:5", 7, 5),
    ] {
        assert_eq!(
            quorum(text, &vec![1; members]),
            Ok(Quorum::Weight(needs)),
            "{text} of {members}"
        );
        let threshold: Threshold = text.parse().unwrap();
        assert_eq!(threshold.to_string().parse(), Ok(threshold));
    }
    assert_eq!(quorum("2", &[5, 1]), Ok(Quorum::Members(2)));
}

#[test]
fn the_largest_weights_compare_exactly() {
    let two_thirds = 2 * u128::from(u64::MAX);
    assert_eq!(quorum("2/3", &[u64::MAX; 3]), Ok(Quorum::Weight(two_thirds)));
    assert_eq!(quorum("over:2/3", &[u64::MAX; 3]), Ok(Quorum::Weight(two_thirds + 1)));
}

#[test]
fn thresholds_that_mean_nothing_are_refused() {
    for text in ["0", "weight:0", "0/3", "0%", "over:0/3"] {
        assert_eq!(quorum(text, &[1; 4]), Err(ThresholdError::Zero), "{text}");
    }
    for text in ["4/3", "101%", "over:100%", "over:3/3"] {
        assert_eq!(quorum(text, &[1; 4]), Err(ThresholdError::OverWhole), "{text}");
    }
    for text in ["5", "weight:9"] {
        assert!(matches!(quorum(text, &[2; 4]), Err(ThresholdError::Unreachable { .. })), "{text}");
    }
    for text in ["", "-1", "+1", "0.67", "2/0", "1/2/3", "over:2", "66,7%", "1.2.3%", "most"] {
        assert_eq!(quorum(text, &[1; 4]), Err(ThresholdError::Syntax), "{text}");
    }
}
