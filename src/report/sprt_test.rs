//! The report of `plylab test`.

use serde_json::json;

use super::{Block, Document, Gauge, Report, Run, State, Status, Study, Tone};
use super::{command, engines, figures, notes, pairs, words};
use crate::experiment::sprt_test::{IDENTICAL_PAIRS, SprtTest, Stop};
use crate::experiment::{Experiment, Settings};
use crate::stats::Verdict;

impl Study for SprtTest {
    fn status(&self) -> Status {
        let counts = &self.score.tally.pentanomial;
        let mut most = self.most_pairs();
        if self.score.is_all_same_games() {
            most = Some(most.map_or(IDENTICAL_PAIRS, |most| most.min(IDENTICAL_PAIRS)));
        }
        let allowed = most.map(|most| most.saturating_sub(counts.pairs()) as f64);
        Status {
            gauge: Gauge::Llr { llr: self.sprt.llr(counts), bounds: self.sprt.bounds() },
            figures: pairs::elo(counts),
            table: None,
            jobs_left: self.sprt.pairs_left(counts).map(|left| left.min(allowed.unwrap_or(left))),
        }
    }

    fn report(&self, run: &Run) -> Report {
        let [candidate, baseline] = [0, 1].map(|index| &run.settings.engines()[index].name);
        let (tally, sprt) = (&self.score.tally, Some(&self.sprt));
        let mut summary = vec![Block::Code(figures::block(tally, sprt, &engines::limits(run)))];
        summary.extend(engines::speed_summary(run));
        summary.extend(self.caveat(run).map(Block::Note));
        if let Some(book) =
            run.settings.book.as_ref().filter(|book| self.score.pairs() > 2 * book.len)
        {
            let openings = words::many(book.len, "opening");
            summary.push(Block::Note(format!(
                "The book's {openings} came round again and again, so the result holds for those alone."
            )));
        }
        let document = Document {
            title: format!("{candidate} against {baseline}"),
            headline: self.headline(run, candidate, baseline),
            tone: Tone::from(self.verdict()),
            summary,
            sections: pairs::sections(&self.score, sprt),
        };
        let mut json = figures::json(tally, sprt, self.verdict());
        json.insert("identical".into(), json!(self.stop() == Some(Stop::Identical)));
        json.insert("out_of_openings".into(), json!(self.stop() == Some(Stop::OutOfOpenings)));
        json.insert("candidate".into(), json!(candidate));
        json.insert("baseline".into(), json!(baseline));
        Report { document, json, files: Vec::new() }
    }

    fn arguments(&self, settings: &Settings) -> Vec<String> {
        let roles = ["--candidate", "--baseline"].into_iter().zip(settings.engines());
        let engines = roles.flat_map(|(role, engine)| command::engine(role, engine));
        engines.chain(command::sprt(&self.sprt)).collect()
    }
}

impl SprtTest {
    fn headline(&self, run: &Run, candidate: &str, baseline: &str) -> String {
        let games = words::many(self.score.tally.games(), "game");
        let word = if self.verdict() == Some(Verdict::Accept) { "Accepted" } else { "Rejected" };
        match (self.stop(), run.state()) {
            (Some(Stop::Decided(verdict)), _) => {
                let claim = figures::claim(&self.sprt, verdict);
                format!("{word} after {games}: {candidate} {claim} {baseline}.")
            }
            (Some(Stop::Identical), _) => format!(
                "{word}: {candidate} and {baseline} are identical in play, as each of the first \
                 {IDENTICAL_PAIRS} pairs was the same game twice."
            ),
            (Some(Stop::OutOfOpenings), _) => format!(
                "Undecided after {games}: the book ran out of openings, and repeated games would \
                 be no new evidence."
            ),
            (Some(Stop::Cap), _) => format!("Undecided at the cap of {games}."),
            (None, State::OutOfTime) => format!("Undecided after {games}: the time is up."),
            (None, State::Playing) => format!("Still playing: undecided after {games}."),
            (None, _) => format!("Stopped early: undecided after {games}."),
        }
    }

    fn caveat(&self, run: &Run) -> Option<String> {
        Some(match (self.stop(), run.state()) {
            (Some(Stop::Decided(_)), _) => notes::STOP_BIAS.into(),
            (Some(Stop::Identical), _) => "The verdict is what a difference of zero implies. If \
                you expected a difference, the change never acts at this limit."
                .into(),
            _ if self.score.is_all_same_games() => {
                "So far each pair was the same game twice: the engines may be identical.".into()
            }
            (Some(Stop::OutOfOpenings), _) => {
                "Use a larger book; leaving out --book gives over 200,000 openings.".into()
            }
            (Some(Stop::Cap), _) => notes::more_games(run, self.score.tally.games()),
            (None, State::OutOfTime) => notes::more_time(run),
            (None, _) => return None,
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
