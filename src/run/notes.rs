//! What a run's games show of its engines and limits, beside the result.

use super::Run;
use super::cautions::are_the_same;
use super::experiment::Score;
use crate::game::{EngineKind, Limit};

const NOTABLE_OVERSHOOT: f64 = 1.1;
/// A mean depth below this under a clock means that the engine hardly searches.
const SHALLOW_DEPTH: f64 = 2.5;

/// Engines are given by their place in the run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Note {
    /// The limit lets the slower of two engines take longer for free.
    Slower {
        engines: [usize; 2],
        ratio: f64,
    },
    PastNodeLimit {
        engine: usize,
        asked: u64,
        searched: u64,
    },
    Shallow {
        engine: usize,
        depth: f64,
    },
    IllegalPvs {
        engine: usize,
        searches: u64,
    },
    /// Its play depends on earlier games, so the run does not repeat.
    KeepsState {
        engine: usize,
    },
}

impl Run {
    pub fn notes(&self) -> Vec<Note> {
        // The builds of shared games would each get the baseline's notes again.
        let noted = if self.settings.plan.design().is_some() { 1 } else { usize::MAX };
        let mut notes =
            Vec::from_iter(self.largest_slowdown().filter(|_| self.settings.charges.is_empty()));
        for (engine, (spec, effort)) in
            self.settings.engines().iter().zip(&self.totals().effort).enumerate().take(noted)
        {
            let a_move = |total: u64| total as f64 / effort.moves as f64;
            let (searched, depth) = (a_move(effort.nodes), a_move(effort.depth));
            if let Some(asked) = self
                .settings
                .charged_nodes(engine)
                .filter(|&asked| searched > NOTABLE_OVERSHOOT * asked as f64)
            {
                notes.push(Note::PastNodeLimit { engine, asked, searched: searched as u64 });
            }
            let Limit { nodes, depth: asked_depth, .. } = spec.limit;
            if nodes.is_none() && asked_depth.is_none() && effort.depth > 0 && depth < SHALLOW_DEPTH
            {
                notes.push(Note::Shallow { engine, depth });
            }
            if let searches @ 1.. = self.totals().illegal_pvs[engine] {
                notes.push(Note::IllegalPvs { engine, searches });
            }
            if matches!(&spec.kind, EngineKind::External(it) if it.resolved.traits.keeps_state)
                && !spec.limit.is_timed()
            {
                notes.push(Note::KeepsState { engine });
            }
        }
        notes
    }

    /// Among engines that met under one limit.
    fn largest_slowdown(&self) -> Option<Note> {
        let met = self.fold.experiment.pairings();
        let slowdowns = met.into_iter().filter_map(|(engines @ [a, b], score)| {
            let [first, second] = engines.map(|engine| &self.settings.engines()[engine]);
            let (side, ratio) = slowdown(score, first.limit)?;
            let engines = if side == 0 { [a, b] } else { [b, a] };
            (first.limit == second.limit && !are_the_same(first, second))
                .then_some((engines, ratio))
        });
        slowdowns
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(engines, ratio)| Note::Slower { engines, ratio })
    }
}

/// The side that takes longer a move, beyond what noise explains, and how many times as long; if
/// `limit` does not charge for that.
pub fn slowdown(score: &Score, limit: Limit) -> Option<(usize, f64)> {
    score.slower_side().filter(|_| !limit.is_timed())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::experiment::CountingRules;

    #[test]
    fn a_steady_slowdown_under_a_node_limit_is_found_and_noise_is_not() {
        let nodes = Limit { nodes: Some(5000), ..Limit::default() };
        let found = |limit, ratios: &[f64]| {
            let mut score = Score::new(CountingRules::AMPLE);
            ratios.iter().cycle().take(20).for_each(|ratio| score.time_ratios.add(ratio.ln()));
            slowdown(&score, limit).map(|(side, ratio)| (side, (100.0 * ratio).round()))
        };
        assert_eq!(found(nodes, &[1.14, 1.16]), Some((0, 115.0)));
        assert_eq!(found(nodes, &[0.5]), Some((1, 200.0)));
        assert_eq!(found(nodes, &[0.9, 1.6]), None);
        assert_eq!(found(nodes, &[1.05]), None);
        assert_eq!(found(Limit { movetime_ms: Some(9), ..nodes }, &[1.5]), None);
    }
}
