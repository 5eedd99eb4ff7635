//! The report of `plylab test`.

use serde::Serialize;

use super::experiment::{IDENTICAL_PAIRS, SprtTest, Stop};
use crate::game::EngineKind;
use crate::input::words;
use crate::render::{Block, Document, Tone};
use crate::run::experiment::Experiment;
use crate::run::experiment::rung_above::{DEEP_NODES, DEEP_PLIES, RungPlan};
use crate::run::report::figures::{self, Figures};
use crate::run::report::rungs::{Rung, Rungs};
use crate::run::report::{Findings, Gauge, Reportable, Status, engines, notes, pairs};
use crate::run::{Run, State};
use crate::stats::Verdict;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TestFindings<'a> {
    #[serde(flatten)]
    figures: Figures,
    /// Whether it ended because each pair was the same game twice, or because both revisions build
    /// the same engine.
    identical: bool,
    /// Whether it ended because the book ran out.
    out_of_openings: bool,
    /// The engines' names.
    candidate: &'a str,
    baseline: &'a str,
    /// Only where a large effect at few nodes was checked at more.
    #[serde(flatten)]
    rungs: Option<Rungs>,
    #[serde(skip)]
    test: &'a SprtTest,
}

impl Reportable for SprtTest {
    fn status(&self) -> Status {
        if let Some(RungPlan { nodes, .. }) = self.wanted_rung() {
            let rung = Rung::new(nodes, &self.figures_above());
            let (nodes, games) = (words::count(nodes), words::many(rung.games, "game"));
            let figures = format!("depth check at {nodes} nodes: Elo {} in {games}", rung.elo());
            return Status { figures, ..Status::default() };
        }
        Status {
            gauge: Gauge::Llr { llr: self.score.llr(&self.sprt), bounds: self.sprt.bounds() },
            figures: format!("Elo {}", self.figures().elo()),
            table: None,
            jobs_left: self.pairs_left(),
        }
    }

    fn findings<'a>(&'a self, run: &'a Run) -> Box<dyn Findings + 'a> {
        Box::new(TestFindings {
            figures: self.figures(),
            identical: self.stop() == Some(Stop::Identical),
            out_of_openings: self.stop() == Some(Stop::OutOfOpenings),
            candidate: &run.settings.engines()[0].name,
            baseline: &run.settings.engines()[1].name,
            rungs: self.rungs(run),
            test: self,
        })
    }
}

impl Findings for TestFindings<'_> {
    fn document(&self, run: &Run) -> Document {
        let Self { figures, candidate, baseline, test, .. } = self;
        let headline =
            test.headline(run, &words::many(figures.games, "game"), [candidate, baseline]);
        Document::new(format!("{candidate} against {baseline}"), headline)
            .tone(figures.verdict)
            .block(Block::Code(figures.block(&engines::limits(run))))
            .blocks(self.rungs.iter().map(Rungs::table))
            .block(engines::speed_table(run))
            .notes(test.caveat(run))
            .sections(pairs::sections(&test.score, Some(&test.sprt), pairs::HEADINGS))
            .section("The depth check", self.rungs.iter().map(|it| it.chart("Elo at each limit")))
    }
}

pub fn word(verdict: Verdict) -> &'static str {
    if verdict == Verdict::Accept { "Accepted" } else { "Rejected" }
}

impl SprtTest {
    pub fn figures(&self) -> Figures {
        Figures::of(&self.score, Some(&self.sprt), self.verdict())
    }

    pub(super) fn figures_above(&self) -> Figures {
        Figures::of(&self.score_above(), None, None)
    }

    fn rungs(&self, run: &Run) -> Option<Rungs> {
        let own = Rung::new(run.settings.engines()[0].limit.nodes?, &self.figures());
        let above = Rung::new(self.nodes_above?, &self.figures_above());
        (above.games > 0).then(|| Rungs::new(vec![own, above]))
    }

    /// `games` says what was played.
    pub(super) fn headline(
        &self,
        run: &Run,
        games: &str,
        [candidate, baseline]: [&str; 2],
    ) -> String {
        let word = word(self.verdict().unwrap_or(Verdict::Reject));
        match (self.stop(), run.state()) {
            (Some(Stop::Decided(verdict)), _) => {
                let claim = figures::claim(&self.sprt, verdict);
                format!("{word} after {games}: {candidate} {claim} {baseline}.")
            }
            (Some(Stop::Identical), _) if self.is_same_build => format!(
                "{word} at once: {candidate} and {baseline} build the same engine, so their \
                 difference is zero."
            ),
            (Some(Stop::Identical), _) => format!(
                "{word}: {candidate} and {baseline} are identical in play, as each of the first \
                 {IDENTICAL_PAIRS} pairs was the same game twice."
            ),
            (Some(Stop::OutOfOpenings), _) => {
                format!("Undecided after {games}: the book ran out of openings.")
            }
            (Some(Stop::Faults), _) => {
                format!("Undecided after {games}: a verdict would rest on the baseline's faults.")
            }
            (Some(Stop::UnpaidTime), _) => {
                format!("Undecided after {games}: {candidate} leads, but with more time.")
            }
            (Some(Stop::Depth), _) => {
                format!(
                    "Undecided after {games}: depth may decide between {candidate} and {baseline}."
                )
            }
            (Some(Stop::Cap), _) => format!("Undecided at the cap of {games}."),
            (None | Some(Stop::RungAbove), State::OutOfTime) => {
                format!("Undecided after {games}: the time is up.")
            }
            (None | Some(Stop::RungAbove), State::Playing) => {
                format!("Still playing: undecided after {games}.")
            }
            (None | Some(Stop::RungAbove), _) => format!("Stopped early: undecided after {games}."),
        }
    }

    /// The built-in engine is known to rank its changes alike at few nodes.
    fn is_shallow(&self, run: &Run) -> bool {
        let candidate = &run.settings.engines()[0];
        let has_few_plies = candidate.limit.depth.is_some_and(|depth| depth < DEEP_PLIES);
        matches!(candidate.kind, EngineKind::External(_))
            && (self.nodes_above.is_some() || has_few_plies)
    }

    fn caveat(&self, run: &Run) -> Option<String> {
        Some(match (self.stop(), run.state()) {
            (Some(Stop::Decided(_)), _) if self.is_shallow(run) => format!(
                "This search is shallow, and a deeper one may judge otherwise, above all a change to \
                 pruning. Give a test at least {} nodes a move, or about {DEEP_PLIES} plies.",
                words::count(DEEP_NODES)
            ),
            (Some(Stop::Decided(_) | Stop::UnpaidTime), _) => return None,
            (Some(Stop::Depth), _) => {
                "If only this node limit matters to you, give --no-depth-check.".into()
            }
            _ if self.is_same_build || self.verdict_of_speed().is_some() => return None,
            (Some(Stop::Identical), _) => "The verdict is what a difference of zero implies. If \
                you expected a difference, the change never acts at this limit."
                .into(),
            (Some(Stop::Faults), _) => {
                "Mend the baseline, or give --count-faults if the change is what mends it.".into()
            }
            _ if self.score.identical_pairs().is_some() => {
                "So far each pair was the same game twice: the engines may be identical.".into()
            }
            (Some(Stop::OutOfOpenings), _) => {
                "Use a larger book; leaving out --book gives over 200,000 openings.".into()
            }
            (Some(Stop::Cap), _) => notes::more_games(run, 2 * self.score.played()),
            (None | Some(Stop::RungAbove), State::OutOfTime) => notes::more_time(run),
            (Some(Stop::RungAbove), State::Stopped) => {
                format!("To play the depth check: {}", run.resume_command())
            }
            (None | Some(Stop::RungAbove), _) => return None,
        })
    }
}

impl From<Option<Verdict>> for Tone {
    fn from(verdict: Option<Verdict>) -> Self {
        match verdict {
            Some(Verdict::Accept) => Self::Good,
            Some(Verdict::Reject) => Self::Bad,
            Some(Verdict::Undecided) | None => Self::Neutral,
        }
    }
}
