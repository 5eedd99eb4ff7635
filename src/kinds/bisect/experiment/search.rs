//! The search for one drop in a stretch of commits: which two play next, and when it knows enough.

use std::collections::{BTreeMap, BTreeSet};

use super::CommitRecord;
use super::posterior::{Lead, Posterior};
use crate::stats::{Model, Pentanomial, Sprt};

const TO_NAME_A_COMMIT: f64 = 0.95;
/// To say that the test of the ends was wrong.
const TO_GIVE_UP: f64 = 0.99;
/// A commit is named only once its games against its parent clearly show more than this share of the
/// drop. That guards against slides of shapes that the prior lacks.
const SHARE_SHOWN_DIRECTLY: f64 = 0.25;
/// What a pairing is worth for each of its commits that has yet to be built.
const WORTH_OF_UNBUILT: f64 = 0.85;
/// Normalized Elo for a lead of one standard deviation of a pair's score: 800 / ln 10 / √2.
const NELO_PER_DEVIATION: f64 = 245.674;
/// The slope of Elo at an even score: 1600 / ln 10.
const ELO_PER_SCORE: f64 = 694.871;

/// When a search has seen enough.
#[derive(Clone, Copy)]
pub(super) struct Thresholds {
    /// The probability of a slide at which a drop is taken to be spread over several commits.
    slide: f64,
    /// It is also taken so after so many times the pairs that one culprit should need.
    patience: f64,
    /// By how many a commit's own games must show its loss.
    standard_errors: f64,
    /// A loss for which no commit is named, in the mean score of a pair.
    negligible: f64,
}

impl Thresholds {
    pub const WHOLE_HISTORY: Self =
        Self { slide: 0.9, patience: 3.0, standard_errors: 2.5, negligible: 0.0 };
    /// For a run that ends with its first search.
    pub const ONLY_SEARCH: Self = Self { slide: 0.99, patience: 6.0, ..Self::WHOLE_HISTORY };

    /// A history may have many parts, and each is another chance to name a commit by luck.
    pub fn of_part(negligible: f64) -> Self {
        Self { patience: 1.5, standard_errors: 3.0, negligible, ..Self::WHOLE_HISTORY }
    }
}

#[derive(Clone, Copy)]
pub(super) enum SearchEnd {
    Found {
        commits: [usize; 2],
        probability: f64,
    },
    NoDrop,
    /// No one commit holds the drop. Of those that have played, `middle` best halves it.
    Spread {
        middle: Option<usize>,
    },
}

pub struct CommitSearch<'a> {
    first: usize,
    pairings: &'a BTreeMap<[usize; 2], Pentanomial>,
    /// Up to the end of the stretch.
    records: &'a [CommitRecord],
    ends: Lead,
    thresholds: Thresholds,
    posterior: Posterior,
    /// By commit.
    pub probabilities: Vec<f64>,
}

impl<'a> CommitSearch<'a> {
    /// A drop is at least the middle of the bounds of `sprt`, from which the ends' test accepts.
    /// In a part of the history it is at least the middle of the bounds of that part's test.
    pub(super) fn new(
        [first, last]: [usize; 2],
        pairings: &'a BTreeMap<[usize; 2], Pentanomial>,
        records: &'a [CommitRecord],
        sprt: &Sprt,
        thresholds: Thresholds,
    ) -> Self {
        let ends = Lead::of(&pairings.get(&[first, last]).copied().unwrap_or_default());
        let ends = ends.steadied(&ends);
        let inside =
            pairings.iter().filter(|&(&[older, newer], _)| first <= older && newer <= last);
        let leads: Vec<_> =
            inside.map(|(&commits, pairs)| (commits, Lead::of(pairs).steadied(&ends))).collect();
        let least_drop = score_of_bound(sprt.elo0.midpoint(sprt.elo1), sprt.model, ends.variance);
        let posterior =
            Posterior::new([first, last], &leads, least_drop.max(1.5 * thresholds.negligible));
        let (records, probabilities) = (&records[..=last], posterior.by_commit());
        Self { first, pairings, records, ends, thresholds, posterior, probabilities }
    }

    /// The two neighbours, but for commits that are left out, between which the drop most likely is.
    pub fn likeliest(&self) -> [usize; 2] {
        let usable: Vec<_> =
            (0..self.records.len()).filter(|&commit| self.is_usable(commit)).collect();
        let mass = |step: &[usize; 2]| self.probability(*step);
        let steps = usable.array_windows().copied();
        steps
            .max_by(|one, other| mass(one).total_cmp(&mass(other)))
            .unwrap_or([self.first, self.records.len() - 1])
    }

    /// Of the commits after `older`, up to `newer`.
    pub fn probability(&self, [older, newer]: [usize; 2]) -> f64 {
        self.probabilities[older + 1..=newer].iter().sum::<f64>().min(1.0)
    }

    /// Whether the drop between the ends is clearly larger than that between these two.
    pub fn leaves_a_rest(&self, commits: [usize; 2]) -> bool {
        self.lead(commits).is_some_and(|lead| {
            let error = libm::hypot(lead.standard_error(), self.ends.standard_error());
            self.ends.mean - lead.mean > 3.0 * error
        })
    }

    /// The commits that are expected to hold the middle `share` of the drop: the one
    /// before the first, and the last.
    pub fn span_holding(&self, share: f64) -> [usize; 2] {
        [self.quantile((1.0 - share) / 2.0) - 1, self.quantile((1.0 + share) / 2.0)]
    }

    /// `pairs` have been played since the test of the stretch's ends.
    pub(super) fn end(&self, pairs: u64) -> Option<SearchEnd> {
        let (likeliest, commits) = (self.likeliest(), (self.records.len() - self.first) as f64);
        let Thresholds { slide, patience, .. } = self.thresholds;
        // A pair between the halves gives an eighth of `drop² / variance` nats, and one between
        // neighbours a half of it. Three nats lead from even odds to 95%.
        let expected_pairs = (8.0 * libm::log(commits) + 2.0 * 3.0) * self.pairs_for_one_error();
        if self.is_likely(likeliest) && self.is_shown_directly(likeliest) {
            Some(SearchEnd::Found { commits: likeliest, probability: self.probability(likeliest) })
        } else if self.posterior.no_drop >= TO_GIVE_UP {
            Some(SearchEnd::NoDrop)
        } else {
            let is_slide = self.posterior.slide() >= slide && !self.is_likely(likeliest);
            (is_slide || pairs as f64 > patience * expected_pairs.max(100.0))
                .then(|| SearchEnd::Spread { middle: self.middle() })
        }
    }

    fn middle(&self) -> Option<usize> {
        let inside = self.first + 1..self.records.len() - 1;
        let played = self.pairings.keys().flatten().copied();
        let imbalance = |&commit: &usize| (self.probability([self.first, commit]) - 0.5).abs();
        played
            .filter(|&commit| inside.contains(&commit) && self.is_usable(commit))
            .min_by(|one, other| imbalance(one).total_cmp(&imbalance(other)))
    }

    pub(super) fn next_pairing(&self) -> [usize; 2] {
        let likeliest = self.likeliest();
        if self.is_likely(likeliest) {
            return likeliest;
        }
        let median = self.quantile(0.5);
        let before = (0..median).rev().find(|&commit| self.is_usable(commit));
        let after = (median..self.records.len()).find(|&commit| self.is_usable(commit));
        let built =
            (0..self.records.len()).filter(|&it| self.records[it].is_built && self.is_usable(it));
        let commits: BTreeSet<_> = built.chain(likeliest).chain(before).chain(after).collect();
        let pairings = commits
            .iter()
            .flat_map(|&older| commits.range(older + 1..).map(move |&newer| [older, newer]));
        let worth = |pairing: [usize; 2]| {
            let unbuilt = pairing.iter().filter(|&&commit| !self.records[commit].is_built);
            unbuilt.fold(self.posterior.disagreement(pairing), |worth, _| worth * WORTH_OF_UNBUILT)
        };
        let rated = pairings.map(|pairing| (worth(pairing), pairing));
        rated
            .max_by(|one, other| one.0.total_cmp(&other.0))
            .map_or(likeliest, |(_, pairing)| pairing)
    }

    /// Few enough that a round moves the probabilities only a little.
    pub(super) fn round_pairs(&self) -> u64 {
        (self.pairs_for_one_error() / 2.0) as u64
    }

    /// The pairs after which the drop is as large as its standard error.
    fn pairs_for_one_error(&self) -> f64 {
        self.ends.variance / (self.posterior.drop * self.posterior.drop)
    }

    fn is_likely(&self, commits: [usize; 2]) -> bool {
        self.posterior.all_between(commits) >= TO_NAME_A_COMMIT
    }

    fn is_shown_directly(&self, commits: [usize; 2]) -> bool {
        self.lead(commits).is_some_and(|lead| {
            lead.mean - self.thresholds.standard_errors * lead.standard_error()
                > (SHARE_SHOWN_DIRECTLY * self.ends.mean).max(self.thresholds.negligible)
        })
    }

    fn lead(&self, commits: [usize; 2]) -> Option<Lead> {
        self.pairings.get(&commits).map(|pairs| Lead::of(pairs).steadied(&self.ends))
    }

    /// The first commit by which `share` of the drop is expected to have happened.
    fn quantile(&self, share: f64) -> usize {
        let mut left = share * self.probabilities.iter().sum::<f64>();
        let mut commits = self.first + 1..self.probabilities.len();
        let is_reached = |commit: &usize| {
            left -= self.probabilities[*commit];
            left <= 0.0
        };
        commits.find(is_reached).unwrap_or(self.probabilities.len() - 1)
    }

    fn is_usable(&self, commit: usize) -> bool {
        commit >= self.first && !self.records[commit].is_left_out
    }
}

/// The lead in a pair's mean score that a bound of an SPRT stands for, at this variance.
pub(super) fn score_of_bound(elo: f64, model: Model, variance: f64) -> f64 {
    elo * match model {
        Model::Normalized => variance.sqrt() / NELO_PER_DEVIATION,
        Model::Logistic => 1.0 / ELO_PER_SCORE,
    }
}
