//! The JSON of a bisection.

use serde_json::{Map, Value, json};

use super::SLIDE_SHARE;
use crate::kinds::bisect::experiment::{Bisect, BisectStop, CommitSearch, CommitState, Culprit};
use crate::run::experiment::Experiment;
use crate::stats::Verdict;

impl Bisect {
    pub(super) fn json(&self, search: &CommitSearch, probabilities: &[f64]) -> Map<String, Value> {
        let hash = |commit: usize| &self.plan.commits[commit].hash;
        let hashes = |[older, newer]: [usize; 2]| (older + 1..=newer).map(hash).collect::<Vec<_>>();
        let main = self.main_culprit();
        let range = match self.stop {
            Some(BisectStop::Found) => main.map(|culprit| culprit.commits),
            Some(BisectStop::Slide) => Some(search.span_holding(SLIDE_SHARE)),
            _ => None,
        };
        let named = main.filter(|_| self.verdict() == Some(Verdict::Accept));
        let likeliest = || search.probability(search.likeliest());
        let culprit = |Culprit { commits: commits @ [older, newer], probability }| {
            json!({
                "commit": (newer == older + 1).then(|| hash(newer)),
                "range": hashes(commits),
                "probability": probability,
            })
        };
        let commit = |index: usize| {
            json!({
                "commit": hash(index),
                "subject": self.plan.commits[index].subject,
                "probability": probabilities[index],
                "games": 2 * self.records[index].pairs,
                "state": self.state_of(index),
            })
        };
        let fields = [
            ("verdict", json!(self.verdict())),
            ("commit", json!(named.map(|culprit| hash(culprit.commits[1])))),
            ("probability", json!(main.map_or_else(likeliest, |culprit| culprit.probability))),
            ("range", json!(range.map(hashes))),
            ("culprits", self.culprits().into_iter().map(culprit).collect()),
            ("slide", json!(self.stop == Some(BisectStop::Slide))),
            ("commits", (0..self.records.len()).map(commit).collect()),
        ];
        fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }

    fn state_of(&self, commit: usize) -> &'static str {
        match self.plan.commits[commit].state {
            CommitState::NotTried => "not_built",
            CommitState::Unusable { .. } => "unusable",
            CommitState::Built { .. } if self.records[commit].is_left_out => "faulty",
            CommitState::Built { .. } => "built",
        }
    }
}
