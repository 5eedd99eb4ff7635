//! The caveats and the ways to go on that several kinds of run share.

use super::{Run, words};
use crate::game::{Effort, Limit};

pub const STOP_BIAS: &str = "An Elo figure taken where an SPRT stops leans towards the verdict; \
    `plylab match` measures without that bias.";

/// A gap in time per move beyond this is worth a test under a clock; less is timing noise.
const NOTABLE_SLOWDOWN: f64 = 1.08;
const FEWEST_MOVES_TO_COMPARE: u64 = 1000;

/// The command that doubles a cap of `games`.
pub fn more_games(run: &Run, games: u64) -> String {
    format!("To go on: {} --games {}", run.resume_command(), 2 * games)
}

/// The command that gives a run as much time again.
pub fn more_time(run: &Run) -> String {
    let longer = words::duration(2.0 * run.seconds.ceil()).replace(' ', "");
    format!("To go on: {} --for {longer}", run.resume_command())
}

/// A warning if the first engine is the slower, and the limit of both lets it be so for free.
pub fn hidden_cost(limit: Limit, [slow, fast]: [&str; 2], efforts: [Effort; 2]) -> Option<String> {
    let [own, other] = efforts.map(|effort| effort.micros as f64 / effort.moves as f64);
    let ratio = own / other;
    let notable = ratio.is_finite() && ratio > NOTABLE_SLOWDOWN;
    (notable && !limit.is_timed() && efforts[1].moves >= FEWEST_MOVES_TO_COMPARE).then(|| {
        format!(
            "{slow} takes {ratio:.2} times as long a move as {fast}, and this limit does not \
             charge for time; check the result under --tc."
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_limit_that_hides_a_cost_in_time_is_pointed_out_and_noise_is_not() {
        let nodes = Limit { nodes: Some(5000), ..Limit::default() };
        let note = |limit, moves, micros_a_move: [u64; 2]| {
            let effort = |each| Effort { moves, micros: moves * each, ..Effort::default() };
            hidden_cost(limit, ["new", "old"], micros_a_move.map(effort))
        };
        let warning = note(nodes, 1000, [150, 100]).unwrap();
        assert!(warning.starts_with("new takes 1.50 times as long a move as old"), "{warning}");
        assert_eq!(note(nodes, 1000, [105, 100]), None);
        assert_eq!(note(nodes, 1000, [100, 150]), None);
        assert_eq!(note(nodes, 999, [150, 100]), None);
        assert_eq!(note(Limit { movetime_ms: Some(9), ..nodes }, 1000, [150, 100]), None);
    }
}
