//! Lists with known answers, and how often their intervals hold.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::stats::Model;
use crate::stats::simulation::{MOSTLY_LEVEL, PairSource, Shape, TYPICAL, is_within, rng, trials};

/// Each pairing with its first engine's losses, draws and wins, every game from its own opening.
fn results(engines: usize, pairings: &[([u32; 2], [usize; 3])]) -> Results {
    let games = pairings.iter().flat_map(|&(engines, counts)| {
        (0..3).flat_map(move |points| vec![(engines, points); counts[usize::from(points)]])
    });
    let game = |(opening, (engines, half_points))| RatedGame { engines, opening, half_points };
    Results::new(engines, (0..).zip(games).map(game).collect())
}

fn pair(engines: [u32; 2], opening: u64, half_points: usize) -> [RatedGame; 2] {
    [half_points / 2, half_points.div_ceil(2)].map(|half_points| RatedGame {
        engines,
        opening,
        half_points: half_points as u8,
    })
}

#[test]
fn a_long_chain_of_three_quarter_scores_adds_up_191_elo_a_link_in_any_order() {
    let number = |version: u32| version * 77 % 600;
    let chain: Vec<_> = (0..599).map(|at| ([number(at + 1), number(at)], [10, 0, 30])).collect();
    let rated = results(600, &chain).ratings(&[0]);
    let [near, far] = [1, 576].map(|version| rated[number(version) as usize]);
    assert!((far.elo.unwrap() - 576.0 * 400.0 * 3f64.log10()).abs() < 0.01, "{far:?}");
    assert_eq!((rated[0].elo, rated[0].elo_error), (Some(0.0), Some(0.0)));
    assert!((far.elo_error.unwrap() / near.elo_error.unwrap() - 24.0).abs() < 1e-6);
}

#[test]
fn the_error_of_two_engines_is_that_of_their_score() {
    // A deviation of 0.5 in 10,000 games, at 694.9 Elo for the whole score.
    let (level, error) = (results(2, &[([0, 1], [5000, 0, 5000])]), 1.96 * 0.005 * 694.9);
    assert!((level.ratings(&[1])[0].elo_error.unwrap() - error).abs() < 0.01);
    assert!((level.ratings(&[])[0].elo_error.unwrap() - error / 2.0).abs() < 0.01);
}

#[test]
fn only_a_chain_of_scores_in_both_directions_joins_engines() {
    let (level, sweep) = ([0, 1, 0], [0, 0, 9]);
    let cycle = [([0, 1], sweep), ([1, 2], sweep), ([2, 0], sweep)];
    let others = [([3, 4], level), ([3, 0], sweep), ([5, 3], sweep), ([7, 6], level)];
    let mut groups = results(9, &[&cycle[..], &others].concat()).groups();
    groups.iter_mut().for_each(|group| group.sort());
    assert_eq!(groups, [vec![0, 1, 2], vec![3, 4], vec![6, 7]]);
}

#[test]
fn winning_ten_openings_shows_a_lead_of_183_elo_against_however_many_equal_opponents() {
    let draws = (2..7).flat_map(|other| pair([1, other], 0, 2));
    let wins = (1..7).flat_map(|other| (0..10).flat_map(move |at| pair([0, other], at, 4)));
    let bound = Results::new(7, draws.chain(wins).collect()).ratings(&[])[0].elo_at_least.unwrap();
    // 0.7411 to the tenth is 0.05.
    assert!((bound - 182.7).abs() < 0.1, "{bound}");
}

#[test]
fn six_versions_that_play_alike_tell_no_more_of_their_opponent_than_one() {
    let half_points = |opening| if opening % 2 == 0 { 4 } else { 0 };
    let games = (1..7)
        .flat_map(|version| (0..200).flat_map(move |at| pair([0, version], at, half_points(at))));
    let error = Results::new(7, games.collect()).ratings(&[])[0].elo_error.unwrap();
    // A deviation of 0.5 in 200 openings. The mean of the field holds a seventh of the opponent.
    let expected = 1.972 * 0.5 / 199f64.sqrt() * 694.9 * 6.0 / 7.0;
    assert!((error - expected).abs() < 0.1, "{error}, not {expected}");
}

/// A kind of simulated list. Engine 0 is the anchor.
#[derive(Clone, Copy)]
struct Field<'a> {
    name: &'a str,
    elos: &'a [f64],
    pairings: &'a [[u32; 2]],
    shape: Shape,
    openings: u64,
    /// Whether all pairings play the same openings.
    shares_openings: bool,
    /// The chance that a pair's luck is that of its opening, as for versions that play alike.
    alike: f64,
}

impl Field<'_> {
    fn play(&self, sources: &[PairSource], chance: &mut Pcg64Mcg) -> Results {
        let mut games = Vec::new();
        for opening in 0..self.openings {
            let luck = rng(chance.random());
            for (index, (&engines, source)) in (0..).zip(self.pairings.iter().zip(sources)) {
                let half_points = match chance.random_bool(self.alike) {
                    true => source.draw(&mut luck.clone()),
                    false => source.draw(chance),
                };
                let apart = if self.shares_openings { 0 } else { index * self.openings };
                games.extend(pair(engines, opening + apart, half_points));
            }
        }
        Results::new(self.elos.len(), games)
    }

    /// How many intervals missed, and of how many. Every other list is rated against its mean.
    fn misses(&self, lists: u32) -> (u32, u32) {
        let (engines, mut chance) = (self.elos.len(), rng(18));
        let source = |both: &[u32; 2]| {
            let [own, other] = both.map(|engine| self.elos[engine as usize]);
            PairSource::new(self.shape, Model::Logistic, own - other)
        };
        let sources: Vec<_> = self.pairings.iter().map(source).collect();
        let mean = self.elos.iter().sum::<f64>() / engines as f64;
        let (mut missed, mut shown) = (0, 0);
        for list in 0..lists {
            let (anchors, zero, engine): (&[_], _, _) = match list % 2 {
                0 => (&[0], self.elos[0], chance.random_range(1..engines)),
                _ => (&[], mean, 0),
            };
            let rated = self.play(&sources, &mut chance).ratings(anchors);
            if rated.iter().all(|it| it.elo.is_some() && it.group == Some(1)) {
                let error = rated[engine].elo.unwrap() - (self.elos[engine] - zero);
                missed += u32::from(error.abs() > rated[engine].elo_error.unwrap());
                shown += 1;
            }
        }
        println!("{}: missed {missed} of {shown}", self.name);
        (missed, shown)
    }
}

#[test]
fn intervals_hold_the_true_rating_19_times_in_20() {
    let all: Vec<_> = (0..8).flat_map(|a| (0..a).map(move |b| [a, b])).collect();
    let chain: Vec<_> = (1..8).map(|a| [a, a - 1]).collect();
    let gauntlet: Vec<_> = (1..7).map(|version| [0, version]).collect();
    let round_robin = Field {
        name: "round robin, 50 openings",
        elos: &[0.0, 60.0, -40.0, 25.0, -90.0, 120.0, 10.0, -15.0],
        pairings: &all,
        shape: TYPICAL,
        openings: 50,
        shares_openings: true,
        alike: 0.0,
    };
    let versions = Field {
        name: "six versions alike, 30 openings",
        elos: &[0.0, 40.0, 40.0, 40.0, 40.0, 40.0, 40.0],
        pairings: &gauntlet,
        openings: 30,
        alike: 1.0,
        ..round_robin
    };
    let apart = Field { shares_openings: false, ..round_robin };
    for field in [
        round_robin,
        Field { name: "the same, each pairing with its own", ..apart },
        Field { name: "round robin, 10 openings", openings: 10, ..round_robin },
        Field { name: "round robin, 2 for each pairing", openings: 2, ..apart },
        versions,
        Field { name: "six versions alike in half their pairs", alike: 0.5, ..versions },
        Field { name: "six versions alike, 10 openings", openings: 10, ..versions },
        Field { name: "chain, 10 for each pairing", pairings: &chain, openings: 10, ..apart },
        Field { name: "chain, mostly draws", pairings: &chain, shape: MOSTLY_LEVEL, ..round_robin },
    ] {
        let (missed, shown) = field.misses(trials(400));
        assert!(shown > trials(390) && is_within(missed, shown, 0.05), "{}", field.name);
        let may_be_wide = field.openings < 30 || field.shape == MOSTLY_LEVEL;
        assert!(may_be_wide || missed > shown / 50, "{}: too wide", field.name);
    }
}
