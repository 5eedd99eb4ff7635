//! The scores and the blocks of ratings, in the formats of fastchess and cutechess-cli.

use std::collections::BTreeMap;

use crate::game::GameSummary;
use crate::kinds::test::plan::TestPlan;
use crate::run::Run;
use crate::stats::{Estimate, Pentanomial, Sprt, Verdict};
use crate::tools::fastchess::keys::OutputStyle;

const RULE: &str = "--------------------------------------------------";

/// Two engines by their numbers. Results are from the side of the first.
type EnginePair = [usize; 2];

pub struct Ratings {
    style: OutputStyle,
    names: Vec<String>,
    results: BTreeMap<EnginePair, PairingResults>,
}

#[derive(Default)]
struct PairingResults {
    /// Losses, draws and wins.
    games: [u64; 3],
    pairs: Pentanomial,
    /// The half points of a game whose partner is still to come.
    first_of_pair: Option<usize>,
}

impl Ratings {
    pub fn new(style: OutputStyle, run: &Run) -> Self {
        let names = run.settings.engines().iter().map(|engine| engine.name.clone()).collect();
        Self { style, names, results: BTreeMap::new() }
    }

    pub fn games(&self, pairing: EnginePair) -> u64 {
        self.results.get(&pairing).map_or(0, PairingResults::count)
    }

    /// The pairing's first engine is White in every other game, from the first on.
    pub fn add_game(&mut self, pairing: EnginePair, game: &GameSummary) {
        let (results, white) = (self.results.entry(pairing).or_default(), game.white_half_points);
        match results.first_of_pair.take() {
            None => results.games[*results.first_of_pair.insert(white.into())] += 1,
            Some(first) => {
                results.games[usize::from(2 - white)] += 1;
                results.pairs.0[first + usize::from(2 - white)] += 1;
            }
        }
    }

    pub fn score(&self, pairing: EnginePair) -> String {
        let (versus, results) = (self.versus(pairing), &self.results[&pairing]);
        let ([losses, draws, wins], games) = (results.games, results.count());
        let share = results.points() / games as f64;
        format!("Score of {versus}: {wins} - {losses} - {draws}  [{share:.3}] {games}")
    }

    pub fn scores(&self) -> impl Iterator<Item = String> {
        self.results.keys().map(|&pairing| self.score(pairing))
    }

    pub fn all(&self, run: &Run) -> Vec<String> {
        let block = |&pairing| match self.style.cutechess {
            true => self.cutechess_block(pairing, run),
            false => self.fastchess_block(pairing, run),
        };
        self.results.keys().filter_map(block).flatten().collect()
    }

    fn versus(&self, [first, second]: EnginePair) -> String {
        format!("{} vs {}", self.names[first], self.names[second])
    }

    fn cutechess_block(&self, pairing: EnginePair, run: &Run) -> Option<Vec<String>> {
        let results = &self.results[&pairing];
        let estimate = results.pairs.estimate()?;
        let mut lines = Vec::from_iter((self.names.len() > 2).then(|| self.score(pairing)));
        lines.push(format!(
            "Elo difference: {:.2} +/- {:.2}, LOS: {:.2} %, DrawRatio: {:.2} %",
            estimate.elo,
            estimate.elo_error,
            100.0 * estimate.los,
            percent(results.games[1] as f64, results.count()),
        ));
        lines.extend(sprt_with_llr(run).map(|(sprt, llr)| {
            let (lower, upper) = sprt.bounds();
            let share = 100.0 * llr / if llr < 0.0 { lower } else { upper };
            let verdict = accepted(run).map(|it| format!(" - {it}")).unwrap_or_default();
            format!(
                "SPRT: llr {llr:.2} ({share:.1}%), lbound {lower:.2}, ubound {upper:.2}{verdict}"
            )
        }));
        Some(lines)
    }

    fn fastchess_block(&self, pairing: EnginePair, run: &Run) -> Option<Vec<String>> {
        let results @ PairingResults { games: [losses, draws, wins], pairs, .. } =
            &self.results[&pairing];
        let (estimate, games, points) = (pairs.estimate()?, results.count(), results.points());
        let Estimate { elo, elo_error, nelo, nelo_error, los } = estimate;
        let level = match self.style.single_games {
            true => percent(*draws as f64, games),
            false => percent(pairs.0[2] as f64, pairs.pairs()),
        };
        let mut lines = vec![
            RULE.to_owned(),
            format!("Results of {}:", self.versus(pairing)),
            format!("Elo: {elo:.2} +/- {elo_error:.2}, nElo: {nelo:.2} +/- {nelo_error:.2}"),
            format!("LOS: {:.2} %, DrawRatio: {level:.2} %", 100.0 * los),
            format!(
                "Games: {games}, Wins: {wins}, Losses: {losses}, Draws: {draws}, Points: {points:.1} ({:.2} %)",
                percent(points, games)
            ),
        ];
        let has_pairs = !self.style.hides_pentanomial && !self.style.single_games;
        lines.extend(has_pairs.then(|| format!("Ptnml(0-2): {:?}", pairs.0)));
        lines.extend(sprt_with_llr(run).map(|(sprt, llr)| {
            let (lower, upper) = sprt.bounds();
            let share = 100.0 * llr / if llr < 0.0 { -lower } else { upper };
            format!("LLR: {llr:.2} ({share:.1}%) ({lower:.2}, {upper:.2}) {}", elo_bounds(&sprt))
        }));
        lines.push(RULE.to_owned());
        Some(lines)
    }
}

impl PairingResults {
    fn count(&self) -> u64 {
        self.games.iter().sum()
    }

    fn points(&self) -> f64 {
        self.games[2] as f64 + self.games[1] as f64 / 2.0
    }
}

/// The line of an SPRT that has come to a verdict.
pub fn sprt_end(run: &Run) -> Option<String> {
    Some(format!("SPRT ({}) completed - {}", elo_bounds(&sprt_with_llr(run)?.0), accepted(run)?))
}

/// The LLR is the run's own, and so leaves out repeated pairs.
fn sprt_with_llr(run: &Run) -> Option<(Sprt, f64)> {
    let sprt = run.settings.plan_as::<TestPlan>()?.sprt;
    Some((sprt, sprt.llr(&run.fold.experiment.main_score()?.0.tally.pentanomial)))
}

fn accepted(run: &Run) -> Option<&'static str> {
    match run.verdict()? {
        Verdict::Accept => Some("H1 was accepted"),
        Verdict::Reject => Some("H0 was accepted"),
        Verdict::Undecided => None,
    }
}

fn elo_bounds(sprt: &Sprt) -> String {
    format!("[{:.2}, {:.2}]", sprt.elo0, sprt.elo1)
}

fn percent(part: f64, whole: u64) -> f64 {
    100.0 * part / whole as f64
}
