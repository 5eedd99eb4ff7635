//! The iterations of one search, as far as its `info` lines tell them.

use std::time::Duration;

use super::Info;
use crate::engine::Iteration;

/// No engine searches deeper, and one that claims to would otherwise fill the memory.
const MAX_ITERATIONS: usize = 1024;

/// For each depth, the last best line with a score that is not a bound.
#[derive(Clone, Default)]
pub struct Iterations(Vec<Iteration>);

impl Iterations {
    pub fn add(&mut self, info: &Info, elapsed: Duration) {
        let (Some(depth), Some(best), false) = (info.depth, info.best(), info.is_bound) else {
            return;
        };
        self.0.pop_if(|last| last.depth == depth);
        if self.0.len() < MAX_ITERATIONS && self.0.last().is_none_or(|last| last.depth < depth) {
            let nodes = info.nodes.unwrap_or(0);
            self.0.push(Iteration { best, score: info.score, depth, nodes, elapsed });
        }
    }

    /// Takes the nodes of a line without a variation, with which some engines end an iteration.
    /// Others print such lines by the clock, so searches that are to be compared leave them out.
    pub fn add_totals(&mut self, info: &Info, elapsed: Duration) {
        if let Some(last) = self.0.last_mut().filter(|last| info.depth == Some(last.depth))
            && let (Some(nodes), None) = (info.nodes, info.pv().next())
        {
            (last.nodes, last.elapsed) = (nodes, elapsed);
        }
    }

    pub fn all(&self) -> &[Iteration] {
        &self.0
    }

    /// The first depth at which two searches disagree in move, score or nodes.
    ///
    /// A depth that only one of them printed is no difference, since some engines keep quiet for
    /// their first milliseconds. Unless they `are_finished`, the last depth of each may yet change.
    pub fn first_difference(&self, other: &Self, are_finished: bool) -> Option<[Iteration; 2]> {
        let [own, theirs] = [self, other].map(|iterations| {
            &iterations.0[..iterations.0.len().saturating_sub(usize::from(!are_finished))]
        });
        let mut pairs = own.iter().filter_map(|own| {
            Some([*own, *theirs.iter().find(|theirs| theirs.depth == own.depth)?])
        });
        pairs.find(|[a, b]| (a.best, a.score, a.nodes) != (b.best, b.score, b.nodes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(lines: &str) -> Iterations {
        let mut iterations = Iterations::default();
        for line in lines.split(',') {
            iterations
                .add(&Info::parse(format!("info {line}").as_bytes()).unwrap(), Duration::ZERO);
        }
        iterations
    }

    #[test]
    fn searches_differ_only_in_what_both_have_finished_and_printed() {
        let whole =
            of("depth 1 nodes 20 pv a2a3,depth 2 nodes 50 pv a2a3,depth 2 nodes 90 pv b2b3");
        let differs = |lines, are_finished| {
            of(lines).first_difference(&whole, are_finished).map(|[own, _]| own.depth)
        };
        assert_eq!(
            differs("depth 2 nodes 90 pv b2b3,depth 3 nodes 99 lowerbound pv h2h3", true),
            None
        );
        assert_eq!(differs("depth 1 nodes 20 pv a2a3,depth 2 nodes 50 pv a2a3", false), None);
        assert_eq!(differs("depth 1 nodes 20 pv a2a3,depth 2 nodes 50 pv a2a3", true), Some(2));
        assert_eq!(differs("depth 1 nodes 21 pv a2a3,depth 2 nodes 90 pv b2b3", false), Some(1));
    }
}
