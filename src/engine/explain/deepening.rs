//! How searches deepen, as far as any engine tells: nodes, time and best move at each depth.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::engine::Iteration;

/// One search: its finished iterations, and its answer.
#[derive(Clone, Debug)]
pub struct SearchTrace {
    pub iterations: Vec<Iteration>,
    pub answer: Iteration,
}

/// One engine's searches of all the positions, in their order.
#[derive(Clone, Debug, Default)]
pub struct Deepening {
    pub searches: Vec<SearchTrace>,
}

/// Sums over the positions that finished one depth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DepthTotals {
    pub depth: u32,
    pub positions: u64,
    pub nodes: u64,
    pub time: Duration,
    /// The positions that finished the depth before too, and their nodes at that depth and at this.
    pub compared: u64,
    compared_nodes: [u64; 2],
    /// Of those compared.
    pub best_move_changes: u64,
}

impl DepthTotals {
    pub fn branching_factor(&self) -> Option<f64> {
        let [before, now] = self.compared_nodes;
        (before > 0 && now > 0).then(|| now as f64 / before as f64)
    }
}

impl Deepening {
    pub fn nodes(&self) -> u64 {
        self.searches.iter().fold(0, |sum, search| sum.saturating_add(search.answer.nodes))
    }

    pub fn time(&self) -> Duration {
        self.searches.iter().map(|search| search.answer.elapsed).sum()
    }

    /// Every depth that some position finished, from the least up.
    pub fn depths(&self) -> Vec<DepthTotals> {
        let mut depths = BTreeMap::<u32, DepthTotals>::new();
        for search in &self.searches {
            for (index, now) in search.iterations.iter().enumerate() {
                let totals = depths.entry(now.depth).or_default();
                (totals.depth, totals.positions) = (now.depth, totals.positions + 1);
                totals.nodes = totals.nodes.saturating_add(now.nodes);
                totals.time += now.elapsed;
                let before = search.iterations[..index].last();
                if let Some(before) = before.filter(|before| before.depth + 1 == now.depth) {
                    let [sum_before, sum] = totals.compared_nodes;
                    totals.compared_nodes =
                        [sum_before.saturating_add(before.nodes), sum.saturating_add(now.nodes)];
                    totals.compared += 1;
                    totals.best_move_changes += u64::from(before.best != now.best);
                }
            }
        }
        depths.into_values().collect()
    }

    /// The depths that at least half of the positions finished. Beyond them only easy ones remain.
    pub fn typical_depths(&self) -> Vec<DepthTotals> {
        let mut depths = self.depths();
        depths.retain(|totals| 2 * totals.positions >= self.searches.len() as u64);
        depths
    }

    /// The geometric mean of the typical depths' factors.
    pub fn branching_factor(&self) -> Option<f64> {
        let factors = self.typical_depths().into_iter().filter_map(|it| it.branching_factor());
        let logs: Vec<_> = factors.map(f64::ln).collect();
        (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
    }

    /// The share of the steps from one typical depth to the next that changed the best move.
    pub fn best_move_change_rate(&self) -> Option<f64> {
        let depths = self.typical_depths();
        let sum = |part: fn(&DepthTotals) -> u64| depths.iter().map(part).sum::<u64>() as f64;
        let steps = sum(|totals| totals.compared);
        (steps > 0.0).then(|| sum(|totals| totals.best_move_changes) / steps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trace(steps: &[(u32, u64, &str)]) -> SearchTrace {
        let iteration = |&(depth, nodes, best): &(u32, u64, &str)| {
            let elapsed = Duration::from_micros(nodes);
            Iteration { best: best.parse().unwrap(), score: None, depth, nodes, elapsed }
        };
        let iterations: Vec<_> = steps.iter().map(iteration).collect();
        SearchTrace { answer: iterations[steps.len() - 1], iterations }
    }

    #[test]
    fn depths_are_compared_only_on_positions_that_finished_both() {
        let searches = vec![
            trace(&[(1, 10, "a2a3"), (2, 20, "a2a3"), (3, 160, "b2b3"), (4, 9000, "a2a3")]),
            trace(&[(1, 30, "a2a3"), (2, 60, "b2b3")]),
            trace(&[(3, 5000, "c2c3")]),
        ];
        let deepening = Deepening { searches };
        let depths = deepening.typical_depths();
        let factors: Vec<_> = depths.iter().map(DepthTotals::branching_factor).collect();
        assert_eq!(factors, [None, Some(2.0), Some(8.0)]);
        assert_eq!((depths[2].positions, depths[2].nodes), (2, 5160));
        assert!((deepening.branching_factor().unwrap() - 4.0).abs() < 1e-9);
        assert_eq!(deepening.best_move_change_rate(), Some(2.0 / 3.0));
    }
}
