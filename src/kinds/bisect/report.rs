//! The report of `plylab bisect`.

mod findings;
mod sections;

use super::experiment::{Bisect, BisectStop, CommitSearch, Culprit, short_hash};
use crate::input::words;
use crate::render::{Block, Document};
use crate::run::experiment::Experiment;
use crate::run::report::{Findings, Gauge, Reportable, Status, engines, figures, notes};
use crate::run::{Run, State};
use crate::stats::{Pentanomial, Verdict};
pub use findings::BisectFindings;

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
        let found = match self.culprits().len() {
            0 => String::new(),
            count => format!("{count} found; in the rest, "),
        };
        let figures = match self.stop {
            Some(BisectStop::NeedsBuild(commit)) => format!("building {}", self.name(commit)),
            _ => {
                format!("{found}likeliest: {}, at {}", self.range(likeliest), percent(probability))
            }
        };
        Status { gauge: Gauge::Share(probability), figures, ..Status::default() }
    }

    fn findings<'a>(&'a self, run: &'a Run) -> Box<dyn Findings + 'a> {
        Box::new(BisectFindings::new(self, run))
    }
}

impl Findings for BisectFindings<'_> {
    fn document(&self, run: &Run) -> Document {
        let Self { bisect, search, .. } = self;
        let [good, bad] = bisect.both_ends().map(|end| bisect.name(end));
        let commits = words::many(bisect.both_ends()[1] as u64, "commit");
        Document::new(
            format!("Bisecting {commits} from {good} to {bad}"),
            bisect.headline(run, search),
        )
        .tone(self.verdict.filter(|&verdict| verdict == Verdict::Accept))
        .block(format!("The good end, {good}, against the bad one, {bad}:"))
        .block(Block::Code(self.ends.block(&engines::limits(run))))
        .blocks(bisect.has_drop().then(|| self.likeliest()))
        .notes(bisect.caveats(run, search))
        .sections(self.sections())
    }
}

impl Bisect {
    fn headline(&self, run: &Run, search: &CommitSearch) -> String {
        let games = words::many(run.totals().games, "game");
        let [good, bad] = self.both_ends().map(|end| self.name(end));
        let undecided = |why: &str| {
            let (likeliest, mut text) =
                (search.likeliest(), format!("Undecided after {games}: {why}."));
            if let Some(findings) = self.culprit_sentences() {
                text += &format!(" So far, {findings} The other commits may hold a further drop.");
            } else if self.has_drop() {
                let chance = percent(search.probability(likeliest));
                text +=
                    &format!(" The likeliest so far is {}, at {chance}.", self.range(likeliest));
            }
            text
        };
        match (self.stop, run.state()) {
            (Some(BisectStop::Found), _) => {
                let is_whole = self.verdict() == Some(Verdict::Accept);
                let word = if is_whole { "Found" } else { "Narrowed down" };
                format!("{word} after {games}: {}", self.culprit_sentences().unwrap_or_default())
            }
            (Some(BisectStop::NoDrop), _) => {
                let claim = match self.ends.score.identical_pairs() {
                    Some(_) => "plays the same moves as".into(),
                    None => figures::claim(&self.plan.sprt, Verdict::Reject),
                };
                format!("No drop after {games}: {good} {claim} {bad}.")
            }
            (Some(BisectStop::Slide), _) => format!(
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

    fn culprit_sentences(&self) -> Option<String> {
        let sentence = |(earlier, culprit): (usize, Culprit)| {
            let Culprit { commits: commits @ [older, newer], probability } = culprit;
            let (chance, range) = (percent(probability), self.range(commits));
            let subject = &self.plan.commits[newer].subject;
            let only_the_last = "Of those, only the last can be played.";
            match (newer - older, earlier) {
                (1, 0) => {
                    format!("{range} \"{subject}\" lost the strength, with probability {chance}.")
                }
                (1, _) => format!("So did {range} \"{subject}\", with probability {chance}."),
                (_, 0) => format!(
                    "the strength was lost in {range}, with probability {chance}. {only_the_last}"
                ),
                _ => {
                    format!("More was lost in {range}, with probability {chance}. {only_the_last}")
                }
            }
        };
        let sentences: Vec<_> = self.culprits().into_iter().enumerate().map(sentence).collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    /// What the culprits of a finished bisection leave of the drop.
    fn rest(&self, search: &CommitSearch) -> Option<String> {
        if !self.plan.finds_every_drop {
            let commits = self.main_culprit()?.commits;
            let [older, newer] = commits.map(|commit| self.name(commit));
            return search.leaves_a_rest(commits).then(|| format!(
                "That is only a part of the drop between the ends. To find the rest, bisect up to {older} and from {newer} on."
            ));
        }
        let ranges: Vec<_> = self.unexplained().map(|ends| self.range(ends)).collect();
        (!ranges.is_empty()).then(|| {
            format!("More was lost, in steps too small to find, in {}.", ranges.join(" and in "))
        })
    }

    fn caveats(&self, run: &Run, search: &CommitSearch) -> Vec<String> {
        let mut caveats = Vec::from_iter(match (self.stop, run.state()) {
            (Some(BisectStop::Found), _) => self.rest(search),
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
