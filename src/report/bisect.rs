//! The report of `plylab bisect`.

mod sections;

use serde_json::{Map, Value, json};

use super::figures::{self, Figures};
use super::{Block, Document, Gauge, Report, Reportable, Run, State, Status, Tone};
use super::{command, engines, notes, words};
use crate::experiment::bisect::{Bisect, BisectStop, CommitSearch, CommitState, short_hash};
use crate::experiment::{Experiment, Settings};
use crate::stats::{Pentanomial, Verdict};

/// The share of a slide that the commits named for it are expected to hold.
const SLIDE_SHARE: f64 = 0.9;

impl Reportable for Bisect {
    fn status(&self) -> Status {
        if !self.has_drop() {
            let status = self.ends.status();
            return Status {
                figures: format!("good against bad: {}", status.figures),
                jobs_left: None,
                ..status
            };
        }
        let search = self.search();
        let likeliest = search.likeliest();
        let probability = search.probability(likeliest);
        let figures = match self.stop {
            Some(BisectStop::NeedsBuild(commit)) => format!("building {}", self.name(commit)),
            _ => format!("likeliest: {}, at {}", self.range(likeliest), percent(probability)),
        };
        Status { gauge: Gauge::Share(probability), figures, ..Status::default() }
    }

    fn report(&self, run: &Run) -> Report {
        let (search, [good, bad]) = (self.search(), self.both_ends());
        let ends = Figures::new(&self.ends.score, Some(&self.ends.sprt));
        let limit = engines::limits(run);
        let mut summary = vec![
            Block::Paragraph(format!(
                "The good end, {}, against the bad one, {}:",
                self.name(good),
                self.name(bad)
            )),
            Block::Code(ends.block(&limit)),
        ];
        summary.extend(self.has_drop().then(|| Block::Table(sections::likeliest(self, &search))));
        summary.extend(self.caveats(run, &search).into_iter().map(Block::Note));
        let document = Document {
            title: format!(
                "Bisecting {} from {} to {}",
                words::many(bad as u64, "commit"),
                self.name(good),
                self.name(bad)
            ),
            headline: self.headline(run, &search),
            tone: if self.culprit().is_some() { Tone::Good } else { Tone::Neutral },
            summary,
            sections: sections::all(self, &search),
            ..Document::default()
        };
        let mut json = self.json(&search);
        json.insert("ends".into(), ends.json(self.ends.verdict()).into());
        Report { document, json, files: Vec::new() }
    }

    fn arguments(&self, settings: &Settings) -> Vec<String> {
        let [good, bad] = self.both_ends().map(|end| self.plan.commits[end].hash.clone());
        let mut each = command::engine("--each", &settings.engines()[0]);
        each.retain(|token| !token.starts_with("git=") && !token.starts_with("name="));
        [vec!["--good".into(), good, "--bad".into(), bad], each, command::sprt(&self.plan.sprt)]
            .concat()
    }
}

impl Bisect {
    fn headline(&self, run: &Run, search: &CommitSearch) -> String {
        let games = words::many(run.totals().games, "game");
        let [good, bad] = self.both_ends().map(|end| self.name(end));
        let undecided = |why: &str| {
            let (likeliest, mut text) =
                (search.likeliest(), format!("Undecided after {games}: {why}."));
            if self.has_drop() {
                let chance = percent(search.probability(likeliest));
                text +=
                    &format!(" The likeliest so far is {}, at {chance}.", self.range(likeliest));
            }
            text
        };
        match (self.stop, run.state()) {
            (Some(BisectStop::Found(commits @ [older, newer])), _) => {
                let (chance, range) = (percent(search.probability(commits)), self.range(commits));
                match newer - older {
                    1 => format!(
                        "Found after {games}: {range} \"{}\" lost the strength, with probability {chance}.",
                        self.plan.commits[newer].subject
                    ),
                    _ => format!(
                        "Narrowed down after {games}: the strength was lost in {range}, with \
                         probability {chance}. Of those, only the last can be played."
                    ),
                }
            }
            (Some(BisectStop::NoDrop), _) => {
                let claim = match self.ends.score.identical_pairs() {
                    Some(_) => "plays the same moves as".into(),
                    None => figures::claim(&self.plan.sprt, Verdict::Reject),
                };
                format!("No drop after {games}: {good} {claim} {bad}.")
            }
            (Some(BisectStop::Slide | BisectStop::NoSingleCommit), _) => format!(
                "No single culprit after {games}: {bad} is weaker than {good}, but the loss seems to \
                 be a slow slide, spread over {}.",
                self.range(search.span_holding(SLIDE_SHARE))
            ),
            (Some(BisectStop::Cap), _) => undecided("that is the cap"),
            (Some(BisectStop::OutOfOpenings), _) => undecided("the book ran out of openings"),
            (Some(BisectStop::Faults), _) => {
                undecided(&format!("a drop would rest on the faults of {bad}"))
            }
            (_, State::OutOfTime) => undecided("the time is up"),
            (_, State::Playing) => undecided("it is still playing"),
            _ => undecided("it was stopped early"),
        }
    }

    fn caveats(&self, run: &Run, search: &CommitSearch) -> Vec<String> {
        let mut caveats = Vec::from_iter(match (self.stop, run.state()) {
            (Some(BisectStop::Found(commits)), _) if search.leaves_a_rest(commits) => {
                Some(format!(
                    "That is only a part of the drop between the ends. To find the rest, bisect up to {} and from {} on.",
                    self.name(commits[0]),
                    self.name(commits[1])
                ))
            }
            (Some(BisectStop::Faults), _) => {
                Some("To find the commit where the faults began, give --count-faults.".into())
            }
            (Some(BisectStop::Cap), _) => Some(notes::more_games(run, run.totals().games)),
            (_, State::OutOfTime) => Some(notes::more_time(run)),
            _ => None,
        });
        let left_out = (0..self.records.len()).filter(|&commit| self.records[commit].is_left_out);
        let left_out: Vec<_> = left_out.map(|commit| self.name(commit)).collect();
        if !left_out.is_empty() {
            caveats
                .push(format!("Left out, as they do not build or play: {}.", left_out.join(", ")));
        }
        caveats
    }

    fn json(&self, search: &CommitSearch) -> Map<String, Value> {
        let hash = |commit: usize| &self.plan.commits[commit].hash;
        let range = match self.stop {
            Some(BisectStop::Found(commits)) => Some(commits),
            Some(BisectStop::Slide | BisectStop::NoSingleCommit) => {
                Some(search.span_holding(SLIDE_SHARE))
            }
            _ => None,
        };
        let commit = |index: usize| {
            json!({
                "commit": hash(index),
                "subject": self.plan.commits[index].subject,
                "probability": search.probabilities[index],
                "games": 2 * self.records[index].pairs,
                "state": self.state_of(index),
            })
        };
        let fields = [
            ("verdict", json!(self.verdict())),
            ("commit", json!(self.culprit().map(hash))),
            ("probability", json!(search.probability(search.likeliest()))),
            (
                "range",
                json!(
                    range.map(|[older, newer]| (older + 1..=newer).map(hash).collect::<Vec<_>>())
                ),
            ),
            (
                "slide",
                json!(matches!(self.stop, Some(BisectStop::Slide | BisectStop::NoSingleCommit))),
            ),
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

    fn name(&self, commit: usize) -> &str {
        short_hash(&self.plan.commits[commit].hash)
    }

    /// The commits after `older`, up to `newer`.
    fn range(&self, [older, newer]: [usize; 2]) -> String {
        match newer - older {
            1 => self.name(newer).into(),
            count => {
                format!("the {count} commits from {} to {}", self.name(older + 1), self.name(newer))
            }
        }
    }
}

/// The Elo of the newer commit, from the older one's pairs.
fn elo_of_newer(pairs: &Pentanomial) -> String {
    figures::elo(pairs.estimate().map(|it| -it.elo), pairs.margins(1.0).map(|it| it.elo))
}

/// Rounded down, so that it never claims certainty.
fn percent(probability: f64) -> String {
    format!("{:.1}%", (1000.0 * probability).floor().min(999.0) / 10.0)
}
