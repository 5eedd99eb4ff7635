//! Lists with known answers, and how often their intervals hold.

use rand::RngExt;

use super::*;
use crate::stats::Model;
use crate::stats::simulation::{MOSTLY_LEVEL, PairSource, TYPICAL, is_within, rng, trials};

/// Games from an opening each, by the first engine's half points.
fn met(engines: [usize; 2], [losses, draws, wins]: [usize; 3]) -> HeadToHead {
    let mut met = HeadToHead::new(engines);
    for (half_points, games) in [(0, losses), (1, draws), (2, wins)] {
        (0..games).for_each(|_| met.add_opening(1, half_points));
    }
    met
}

#[test]
fn a_long_chain_of_three_quarter_scores_adds_up_191_elo_a_link() {
    let chain: Vec<_> = (0..59).map(|at| met([at + 1, at], [10, 0, 30])).collect();
    let group: Vec<_> = (0..60).collect();
    assert_eq!(comparable_groups(60, &chain), std::slice::from_ref(&group));
    let rated = rate_group(&group, &chain, Some(0));
    assert!((rated[59].elo - 59.0 * 400.0 * 3f64.log10()).abs() < 0.01, "{:?}", rated[59]);
    assert_eq!(rated[0], ListRating { elo: 0.0, elo_error: Some(0.0) });
    let [near, far] = [1, 49].map(|at| rated[at].elo_error.unwrap());
    assert!((far / near - 7.0).abs() < 0.1, "{near} {far}");
}

#[test]
fn the_error_of_two_engines_is_that_of_their_score() {
    // A deviation of 0.5 in 10,000 games, at 694.9 Elo for the whole score.
    let rated = rate_group(&[0, 1], &[met([0, 1], [5000, 0, 5000])], Some(1));
    assert!((rated[0].elo_error.unwrap() - 1.96 * 0.005 * 694.9).abs() < 0.01);
}

#[test]
fn only_a_chain_of_scores_in_both_directions_joins_engines() {
    let (level, sweep) = ([0, 1, 0], [0, 0, 9]);
    let cycle = [met([0, 1], sweep), met([1, 2], sweep), met([2, 0], sweep)];
    let others = [met([3, 4], level), met([3, 0], sweep), met([5, 3], sweep), met([7, 6], level)];
    let groups = comparable_groups(9, &[&cycle[..], &others].concat());
    assert_eq!(groups, [vec![0, 1, 2], vec![3, 4], vec![6, 7]]);
}

#[test]
fn ten_wins_in_ten_show_a_lead_of_183_elo() {
    // 0.7411 to the tenth is 0.05.
    let bound = lowest_elo_after_all_wins(&[(100.0, met([0, 1], [0, 0, 10]))]);
    assert!((bound - 282.7).abs() < 0.1, "{bound}");
}

/// Dense and sparse fields, few and many pairs, and each opening played once or five times alike.
#[test]
fn intervals_hold_the_true_rating_at_least_19_times_in_20() {
    let truth = [0.0, 60.0, -40.0, 25.0, -90.0, 120.0, 10.0, -15.0];
    let all: Vec<_> = (0..8).flat_map(|a| (0..a).map(move |b| [a, b])).collect();
    let chain: Vec<_> = (1..8).map(|a| [a, a - 1]).collect();
    for (pairings, shape, pairs, copies) in [
        (&all, TYPICAL, 2, 1),
        (&all, TYPICAL, 50, 5),
        (&chain, TYPICAL, 10, 1),
        (&chain, MOSTLY_LEVEL, 30, 1),
    ] {
        let source =
            |&[a, b]: &[usize; 2]| PairSource::new(shape, Model::Logistic, truth[a] - truth[b]);
        let sources: Vec<_> = pairings.iter().map(source).collect();
        let (mut rng, mut missed, mut shown) = (rng(18), 0, 0);
        for _ in 0..trials(400) {
            let mut results: Vec<_> = pairings.iter().map(|&both| HeadToHead::new(both)).collect();
            for (met, source) in results.iter_mut().zip(&sources) {
                for _ in 0..pairs {
                    met.add_opening(2 * copies, copies * source.draw(&mut rng) as u64);
                }
            }
            let (group, engine) = (&comparable_groups(8, &results)[0], rng.random_range(1..8));
            if group.len() == 8 {
                let rating = rate_group(group, &results, Some(0))[engine];
                missed += u32::from((rating.elo - truth[engine]).abs() > rating.elo_error.unwrap());
                shown += 1;
            }
        }
        println!("{} pairings of {pairs} pairs: missed {missed} of {shown}", pairings.len());
        assert!(shown > trials(390) && is_within(missed, shown, 0.05), "{missed} of {shown}");
        assert!(pairs < 50 || missed > shown / 50, "too wide: {missed} of {shown}");
    }
}
