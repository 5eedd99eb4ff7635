//! cutechess-cli's tally of how each engine's games ended, for `-outcomeinterval`.

use std::collections::BTreeMap;

use super::reason;
use crate::game::GameSummary;

/// For each engine's name, how often it had each outcome.
#[derive(Default)]
pub struct Outcomes(BTreeMap<String, BTreeMap<String, u64>>);

impl Outcomes {
    /// `names` are White's and Black's.
    pub fn add(&mut self, names: [&str; 2], game: &GameSummary) {
        let half_points = [game.white_half_points, 2 - game.white_half_points];
        for (name, half_points) in names.into_iter().zip(half_points) {
            let outcome =
                ["Loss: ", "", "Win: "][usize::from(half_points)].to_owned() + &reason(game);
            *self.0.entry(name.into()).or_default().entry(outcome).or_default() += 1;
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (name, counts) in &self.0 {
            lines.push(format!("Player: {name}"));
            lines
                .extend(counts.iter().map(|(outcome, count)| format!("   \"{outcome}\": {count}")));
        }
        lines
    }
}
