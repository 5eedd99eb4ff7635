//! One rating list from any games, paired or not, among any number of engines.
//!
//! The ratings make each engine's expected score equal its real one (Bradley and Terry's model).
//! Both `match` and `rate` get theirs here.

mod errors;
mod fit;
mod groups;
mod results;
#[cfg(test)]
mod tests;

use serde::Serialize;

use super::elo::score_of_elo;
use results::HeadToHead;
pub use results::{RatedGame, Results};

/// In logistic Elo, against the anchor of the engine's group or else the group's mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Rating {
    /// It is `null` for an engine that won or lost every game.
    pub elo: Option<f64>,
    /// Half the width of the 95% interval, where there are openings enough.
    pub elo_error: Option<f64>,
    /// From 1, and `null` when `elo` is. Only ratings of one group can be compared.
    pub group: Option<usize>,
    /// A 95% bound for an engine that won, or lost, every game against its group; otherwise `null`.
    pub elo_at_least: Option<f64>,
    pub elo_at_most: Option<f64>,
}

impl Rating {
    /// Whether it is finite, and on the scale of the largest group.
    pub fn is_in_first_group(&self) -> bool {
        self.elo.is_some() && self.group == Some(1)
    }
}

impl Results {
    /// By engine. A group may have one of its engines among the `anchors`.
    pub fn ratings(&self, anchors: &[usize]) -> Vec<Rating> {
        let (groups, mut ratings) = (self.groups(), vec![Rating::default(); self.engines]);
        for (number, (group, within)) in (1..).zip(groups.iter().zip(self.within(&groups))) {
            let anchor = group.iter().position(|engine| anchors.contains(engine));
            let elos = fit::elos(group.len(), &within.pairings);
            let zero = anchor.map_or(0.0, |anchor| elos[anchor]);
            let errors = errors::elo_errors(&within, &elos, anchor);
            for ((&engine, elo), elo_error) in group.iter().zip(elos).zip(errors) {
                let (elo, group) = (Some(elo - zero), Some(number));
                ratings[engine] = Rating { elo, elo_error, group, ..Rating::default() };
            }
        }
        self.bound_the_unrated(&mut ratings);
        ratings
    }

    /// An engine of no group won all its games against any one group, or lost them all. It is
    /// listed with the first group that it met.
    fn bound_the_unrated(&self, ratings: &mut [Rating]) {
        let (mut opponents, mut meetings) = (vec![Vec::new(); self.engines], vec![0; self.engines]);
        for &HeadToHead { engines: [a, b], half_points, openings, .. } in &self.pairings {
            for (own, other, has_won) in [(a, b, half_points > 0), (b, a, half_points == 0)] {
                meetings[own] += openings;
                if let (None, Some(elo)) = (ratings[own].elo, ratings[other].elo) {
                    opponents[own].push((ratings[other].group, has_won, elo, openings));
                }
            }
        }
        for (engine, openings) in self.openings().into_iter().enumerate() {
            let (rating, opponents) = (&mut ratings[engine], &opponents[engine]);
            let Some(&(group, has_won, ..)) = opponents.iter().min_by_key(|it| it.0) else {
                continue;
            };
            // An opening is one win, however many games against however many opponents it had.
            let worth = openings.distinct as f64 / meetings[engine] as f64;
            let sign = if has_won { 1.0 } else { -1.0 };
            let in_group = opponents.iter().filter(|it| it.0 == group);
            let wins: Vec<_> = in_group
                .map(|&(.., elo, openings)| (sign * elo, worth * openings as f64))
                .collect();
            let bound = if has_won { &mut rating.elo_at_least } else { &mut rating.elo_at_most };
            *bound = Some(sign * lowest_elo_after(&wins));
            rating.group = group;
        }
    }
}

/// The lowest rating with a chance of 5% of all these `wins`: each an opponent's Elo and a count.
fn lowest_elo_after(wins: &[(f64, f64)]) -> f64 {
    let log_chance = |elo: f64| -> f64 {
        wins.iter().map(|(other, count)| count * libm::log(score_of_elo(elo - other))).sum()
    };
    let (mut low, mut high) = (wins[0].0 - 1e5, wins[0].0 + 1e5);
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        *(if log_chance(middle) < libm::log(0.05) { &mut low } else { &mut high }) = middle;
    }
    low
}
