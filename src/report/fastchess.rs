//! The lines of fastchess and cutechess-cli that scripts parse: ASCII, and never blank.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use shakmaty::Color;

use crate::experiment::{Experiment, Plan, Settings};
use crate::game::{Ending, FaultKind, GameSummary};
use crate::run::{Run, State};
use crate::runner::{Job, Outcome};
use crate::spec::fastchess::Style;
use crate::stats::{Pentanomial, Sprt, Tally, Verdict};

const RULE: &str = "--------------------------------------------------";

pub struct Printer {
    style: Style,
    names: Vec<String>,
    sprt: Option<Sprt>,
    /// The run's own verdict, and the pairs that its LLR rests on: repeats are not among them.
    verdict: Option<Verdict>,
    counted: Option<Pentanomial>,
    /// By pairing, from the side of its first engine.
    tallies: BTreeMap<[usize; 2], Tally>,
    games: u64,
    /// The number of games at the last score, and at the last rating.
    scored: u64,
    rated: u64,
}

impl Printer {
    pub fn new(style: Style, settings: &Settings) -> Self {
        let names = settings.engines().iter().map(|engine| ascii(&engine.name)).collect();
        let sprt = if let Plan::Test { sprt } = settings.plan { Some(sprt) } else { None };
        Self {
            style,
            names,
            sprt,
            verdict: None,
            counted: None,
            tallies: BTreeMap::new(),
            games: 0,
            scored: 0,
            rated: 0,
        }
    }

    /// The lines that follow one more pair.
    pub fn count(&mut self, run: &Run, job: &Job, outcome: &Outcome) -> String {
        let (Job::Pair { seats, .. }, Outcome::Pair(pair)) = (job, outcome) else {
            return String::new();
        };
        self.verdict = run.verdict();
        self.counted = run
            .fold
            .experiment
            .main_score()
            .filter(|_| self.sprt.is_some())
            .map(|it| it.0.tally.pentanomial);
        let pairing @ [first, second] = seats.each_ref().map(|seat| seat.engine);
        let mut running = *self.tallies.entry(pairing).or_default();
        self.tallies.entry(pairing).or_default().add_pair(pair.half_points());
        let mut lines = Vec::new();
        for (index, [white, black]) in [pairing, [second, first]].into_iter().enumerate() {
            self.games += 1;
            let (game, number) = (&pair.0[index], self.games);
            let (white, black) = (&self.names[white], &self.names[black]);
            let (result, reason) = (game.result(), reason(game));
            lines.push(format!(
                "Finished game {number} ({white} vs {black}): {result} {{{reason}}}"
            ));
            let counts = [&mut running.losses, &mut running.draws, &mut running.wins];
            *counts[usize::from(pair.half_points()[index])] += 1;
            if self.style.cutechess && number.is_multiple_of(self.style.score_interval) {
                lines.push(self.score(pairing, &running));
                self.scored = number;
            }
        }
        let period =
            self.style.rating_interval.saturating_mul(if self.style.cutechess { 1 } else { 2 });
        if period > 0 && self.games - self.rated / period * period >= period {
            lines.extend(self.ratings());
            self.rated = self.games;
        }
        lines.join("\n")
    }

    /// An error if a game of this pair ends the run, as it would in fastchess.
    pub fn check_recovery(&self, outcome: &Outcome) -> Result<()> {
        let Outcome::Pair(pair) = outcome else { return Ok(()) };
        let is_gone = |game: &&GameSummary| {
            matches!(game.ending, Ending::Fault(FaultKind::Crash | FaultKind::Timeout))
        };
        if let Some(game) = pair.0.iter().find(is_gone).filter(|_| !self.style.recover) {
            bail!("{}, and -recover was not given", reason(game));
        }
        Ok(())
    }

    pub fn finish(&self, run: &Run) -> String {
        let mut lines = Vec::new();
        if self.style.cutechess && self.scored < self.games {
            lines.extend(self.tallies.iter().map(|(&pairing, tally)| self.score(pairing, tally)));
        }
        if self.rated < self.games {
            lines.extend(self.ratings());
        }
        if let (Some(sprt), Some(verdict @ (Verdict::Accept | Verdict::Reject))) =
            (self.sprt, run.verdict())
        {
            let hypothesis = u8::from(verdict == Verdict::Accept);
            lines.push(format!(
                "SPRT ({}) completed - H{hypothesis} was accepted",
                elo_bounds(&sprt)
            ));
        }
        let is_finished = run.state() == State::Finished;
        lines
            .push(if is_finished { "Finished match" } else { "Tournament was interrupted" }.into());
        lines.join("\n")
    }

    fn versus(&self, [first, second]: [usize; 2]) -> String {
        format!("{} vs {}", self.names[first], self.names[second])
    }

    fn score(&self, pairing: [usize; 2], tally: &Tally) -> String {
        let Tally { wins, losses, draws, .. } = tally;
        let (versus, games) = (self.versus(pairing), wins + losses + draws);
        let share = points(tally) / games as f64;
        format!("Score of {versus}: {wins} - {losses} - {draws}  [{share:.3}] {games}")
    }

    fn ratings(&self) -> Vec<String> {
        let rating = |(&pairing, tally)| match self.style.cutechess {
            true => self.cutechess_rating(pairing, tally),
            false => self.fastchess_rating(pairing, tally),
        };
        self.tallies.iter().filter_map(rating).flatten().collect()
    }

    fn cutechess_rating(&self, pairing: [usize; 2], tally: &Tally) -> Option<Vec<String>> {
        let estimate = tally.pentanomial.estimate()?;
        let mut lines = Vec::from_iter((self.names.len() > 2).then(|| self.score(pairing, tally)));
        lines.push(format!(
            "Elo difference: {:.2} +/- {:.2}, LOS: {:.2} %, DrawRatio: {:.2} %",
            estimate.elo,
            estimate.elo_error,
            100.0 * estimate.los,
            percent(tally.draws as f64, tally.games()),
        ));
        lines.extend(self.sprt.map(|sprt| {
            let (llr, (lower, upper)) =
                (sprt.llr(&self.counted.unwrap_or_default()), sprt.bounds());
            let share = 100.0 * llr / if llr < 0.0 { lower } else { upper };
            let verdict = match self.verdict {
                Some(Verdict::Accept) => " - H1 was accepted",
                Some(Verdict::Reject) => " - H0 was accepted",
                _ => "",
            };
            format!(
                "SPRT: llr {llr:.2} ({share:.1}%), lbound {lower:.2}, ubound {upper:.2}{verdict}"
            )
        }));
        Some(lines)
    }

    fn fastchess_rating(&self, pairing: [usize; 2], tally: &Tally) -> Option<Vec<String>> {
        let Tally { wins, losses, draws, pentanomial } = tally;
        let (estimate, games, points) = (pentanomial.estimate()?, tally.games(), points(tally));
        let (elo, elo_error) = (estimate.elo, estimate.elo_error);
        let (nelo, nelo_error) = (estimate.nelo, estimate.nelo_error);
        let level = percent(pentanomial.0[2] as f64, pentanomial.pairs());
        let mut lines = vec![
            RULE.to_owned(),
            format!("Results of {}:", self.versus(pairing)),
            format!("Elo: {elo:.2} +/- {elo_error:.2}, nElo: {nelo:.2} +/- {nelo_error:.2}"),
            format!("LOS: {:.2} %, DrawRatio: {level:.2} %", 100.0 * estimate.los),
            format!(
                "Games: {games}, Wins: {wins}, Losses: {losses}, Draws: {draws}, Points: {points:.1} ({:.2} %)",
                percent(points, games)
            ),
            format!("Ptnml(0-2): {:?}", pentanomial.0),
        ];
        lines.extend(self.sprt.map(|sprt| {
            let (llr, (lower, upper)) =
                (sprt.llr(&self.counted.unwrap_or_default()), sprt.bounds());
            let share = 100.0 * llr / if llr < 0.0 { -lower } else { upper };
            format!("LLR: {llr:.2} ({share:.1}%) ({lower:.2}, {upper:.2}) {}", elo_bounds(&sprt))
        }));
        lines.push(RULE.to_owned());
        Some(lines)
    }
}

fn elo_bounds(sprt: &Sprt) -> String {
    format!("[{:.2}, {:.2}]", sprt.elo0, sprt.elo1)
}

fn points(tally: &Tally) -> f64 {
    tally.wins as f64 + tally.draws as f64 / 2.0
}

fn percent(part: f64, whole: u64) -> f64 {
    100.0 * part / whole as f64
}

fn ascii(name: &str) -> String {
    name.replace(|letter: char| !matches!(letter, ' '..='~'), "?")
}

/// In the words that fishtest and OpenBench look for.
fn reason(game: &GameSummary) -> String {
    let side = |color: Color| color.fold_wb("White", "Black");
    let (winner, loser) = game.winner().map_or(("", ""), |winner| (side(winner), side(!winner)));
    match game.ending {
        Ending::Checkmate => format!("{winner} mates"),
        Ending::Stalemate => "Draw by stalemate".into(),
        Ending::Repetition => "Draw by 3-fold repetition".into(),
        Ending::FiftyMoves => "Draw by fifty moves rule".into(),
        Ending::InsufficientMaterial => "Draw by insufficient mating material".into(),
        Ending::Resignation => format!("{winner} wins by adjudication"),
        Ending::DrawnScores | Ending::MaxMoves => "Draw by adjudication".into(),
        Ending::Tablebase if winner.is_empty() => "Draw by adjudication: SyzygyTB".into(),
        Ending::Tablebase => format!("{winner} wins by adjudication: SyzygyTB"),
        Ending::Fault(FaultKind::Crash) => format!("{loser} disconnects"),
        Ending::Fault(FaultKind::Timeout) => format!("{loser}'s connection stalls"),
        Ending::Fault(FaultKind::TimeLoss) => format!("{loser} loses on time"),
        Ending::Fault(FaultKind::IllegalMove) => format!("{loser} makes an illegal move"),
    }
}
