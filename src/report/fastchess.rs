//! The lines of fastchess and cutechess-cli that scripts parse: ASCII, and never blank.

mod pgn;
mod ratings;
mod warnings;

use anyhow::{Result, bail};
use shakmaty::Color;

use crate::game::{Ending, FaultKind, Game, GameSummary};
use crate::run::Run;
use crate::runner::Played;
use crate::spec::fastchess::{OutputStyle, PgnOut};
use pgn::PgnFile;
use ratings::Ratings;

pub struct Printer {
    style: OutputStyle,
    pgn: Option<PgnFile>,
    ratings: Ratings,
    games: u64,
    /// The number of games at the last score, and at the last rating.
    scored: u64,
    rated: u64,
}

struct NumberedGame<'a> {
    game: &'a Game,
    round: u64,
    /// White and Black.
    engines: [usize; 2],
}

impl Printer {
    pub fn new(style: OutputStyle, pgn: Option<PgnOut>, run: &Run) -> Result<Self> {
        let (pgn, ratings) = (pgn.map(PgnFile::open).transpose()?, Ratings::new(style, run));
        Ok(Self { style, pgn, ratings, games: 0, scored: 0, rated: 0 })
    }

    /// The lines before the first game, if there are any.
    pub fn start(&self, run: &Run) -> Option<String> {
        let lines: Vec<_> = run.settings.engines().iter().flat_map(warnings::of_options).collect();
        (!lines.is_empty()).then(|| ascii(&lines))
    }

    /// Writes one more pair to the PGN file, and gives the lines that follow it.
    pub fn add(&mut self, run: &Run, played: &Played) -> Result<String> {
        let Played::Pair { seats, games } = played else { bail!("a result is no pair of games") };
        let pairing @ [first, second] = seats.each_ref().map(|seat| seat.engine);
        let mut lines = Vec::new();
        for (game, engines) in games.iter().zip([pairing, [second, first]]) {
            let so_far = self.ratings.games(pairing);
            // Games are played two at a time, so an odd number of rounds leaves one over.
            if self.style.single_games && Some(so_far) == run.settings.games {
                break;
            }
            let round = 1 + if self.style.single_games { so_far } else { so_far / 2 };
            lines.extend(self.add_game(run, &NumberedGame { game, round, engines })?);
            self.ratings.add_game(pairing, &game.summary);
            if self.style.cutechess && self.games.is_multiple_of(self.style.score_interval) {
                lines.push(self.ratings.score(pairing));
                self.scored = self.games;
            }
        }
        let counts_games = self.style.cutechess || self.style.single_games;
        let period = self.style.rating_interval.saturating_mul(if counts_games { 1 } else { 2 });
        if period > 0 && self.games - self.rated / period * period >= period {
            lines.extend(self.ratings.all(run));
            self.rated = self.games;
        }
        Ok(ascii(&lines))
    }

    fn add_game(&mut self, run: &Run, listed: &NumberedGame) -> Result<Vec<String>> {
        let names = listed.engines.map(|engine| run.settings.engines()[engine].name.as_str());
        let mut lines = match self.style.checks_lines() {
            true => warnings::of_game(listed.game, names, self.style.checks_mate_pvs)?,
            false => Vec::new(),
        };
        if let Some(pgn) = &mut self.pgn {
            lines.extend(pgn.add(listed, &run.settings)?);
        }
        self.games += 1;
        let ([white, black], summary) = (names, &listed.game.summary);
        let (number, result, reason) = (self.games, summary.result(), reason(summary));
        lines.push(format!("Finished game {number} ({white} vs {black}): {result} {{{reason}}}"));
        Ok(lines)
    }

    /// An error if a game of this pair ends the run, as it would in fastchess.
    pub fn check_recovery(&self, played: &Played) -> Result<()> {
        let Played::Pair { games, .. } = played else { return Ok(()) };
        let is_gone = |game: &&Game| {
            matches!(game.summary.ending, Ending::Fault(FaultKind::Crash | FaultKind::Timeout))
        };
        if let Some(game) = games.iter().find(is_gone).filter(|_| !self.style.recover) {
            bail!("{}, and -recover was not given", reason(&game.summary));
        }
        Ok(())
    }

    pub fn finish(&self, run: &Run, is_finished: bool) -> String {
        let mut lines = Vec::new();
        if self.style.cutechess && self.scored < self.games {
            lines.extend(self.ratings.scores());
        }
        if self.rated < self.games {
            lines.extend(self.ratings.all(run));
        }
        lines.extend(ratings::sprt_end(run));
        lines
            .push(if is_finished { "Finished match" } else { "Tournament was interrupted" }.into());
        ascii(&lines)
    }
}

fn ascii(lines: &[String]) -> String {
    let plain = |line: &String| line.replace(|letter: char| !matches!(letter, ' '..='~'), "?");
    lines.iter().map(plain).collect::<Vec<_>>().join("\n")
}

/// In the words that fishtest and OpenBench look for.
fn reason(game: &GameSummary) -> String {
    let side = |color: Color| color.fold_wb("White", "Black");
    let winner = game.winner().map_or("", side);
    let loser = game.fault().map_or("", |(at_fault, _)| ["White", "Black"][at_fault]);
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
        Ending::Fault(FaultKind::TimeLoss) if winner.is_empty() => {
            format!("{loser} loses on time, drawn as the other side cannot mate")
        }
        Ending::Fault(FaultKind::TimeLoss) => format!("{loser} loses on time"),
        Ending::Fault(FaultKind::IllegalMove) => format!("{loser} makes an illegal move"),
    }
}
