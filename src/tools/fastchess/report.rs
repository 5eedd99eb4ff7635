//! The lines of fastchess and cutechess-cli that scripts parse: ASCII, and never blank.

mod log;
mod outcomes;
mod output_file;
mod pgn;
mod ratings;
mod warnings;

use std::sync::Arc;

use anyhow::{Error, Result, bail};
use shakmaty::fen::Epd;
use shakmaty::{Color, EnPassantMode, Position};

use super::keys::{EpdOut, Files, LogLevel, OutputStyle};
use crate::chess::{Opening, fen};
use crate::game::{Ending, FaultKind, Game, GameSummary, Taps};
use crate::run::Run;
use crate::runner::Played;
use log::{Log, Print};
use outcomes::Outcomes;
use output_file::OutputFile;
use pgn::PgnFile;
use ratings::Ratings;

pub struct Printer {
    style: OutputStyle,
    pgn: Option<PgnFile>,
    epd: Option<(OutputFile, EpdOut)>,
    log: Arc<Log>,
    ratings: Ratings,
    outcomes: Outcomes,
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
    /// `print` is for the lines of `-debug`, which come from the threads that play.
    pub fn new(style: OutputStyle, files: Files, run: &Run, print: Print) -> Result<Self> {
        let open_epd =
            |it: EpdOut| OutputFile::open("-epdout", &it.file, it.append).map(|file| (file, it));
        Ok(Self {
            style,
            log: Log::open(&files, style.shows_traffic.then_some(print))?,
            epd: files.epd.map(open_epd).transpose()?,
            pgn: files.pgn.is_wanted.then(|| PgnFile::open(files.pgn)).transpose()?,
            ratings: Ratings::new(style, run),
            outcomes: Outcomes::default(),
            games: 0,
            scored: 0,
            rated: 0,
        })
    }

    pub fn taps(&self) -> Option<Taps> {
        self.log.taps()
    }

    /// The lines before the first game, if there are any.
    pub fn start(&self, run: &Run) -> Option<String> {
        let lines: Vec<_> = run.settings.engines().iter().flat_map(warnings::of_options).collect();
        (!lines.is_empty()).then(|| self.logged(&lines))
    }

    /// Writes one more pair to the files, and gives the lines that follow it.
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
            if self.style.outcome_interval.is_some_and(|games| self.games.is_multiple_of(games)) {
                lines.extend(self.outcomes.lines());
            }
        }
        let counts_games = self.style.cutechess || self.style.single_games;
        let period = self.style.rating_interval.saturating_mul(if counts_games { 1 } else { 2 });
        if period > 0 && self.games - self.rated / period * period >= period {
            lines.extend(self.ratings.all(run));
            self.rated = self.games;
        }
        let text = self.logged(&lines);
        self.log.check().map(|()| text)
    }

    fn add_game(&mut self, run: &Run, listed: &NumberedGame) -> Result<Vec<String>> {
        let names = listed.engines.map(|engine| run.settings.engines()[engine].name.as_str());
        let mut lines = Vec::new();
        if self.style.checks_lines() {
            lines = warnings::of_game(listed.game, names, self.style.checks_mate_pvs)?;
        }
        self.log_game(listed.game, names)?;
        if let Some((file, spec)) = &mut self.epd {
            file.write(last_position(listed.game, spec.as_fen)?.as_bytes())?;
        }
        self.outcomes.add(names, &listed.game.summary);
        if let Some(pgn) = &mut self.pgn {
            lines.extend(pgn.add(listed, &run.settings)?);
        }
        self.games += 1;
        let ([white, black], summary) = (names, &listed.game.summary);
        let (number, result, reason) = (self.games, summary.result(), reason(summary));
        lines.push(format!("Finished game {number} ({white} vs {black}): {result} {{{reason}}}"));
        Ok(lines)
    }

    /// Logs what is not printed.
    fn log_game(&self, game: &Game, names: [&str; 2]) -> Result<()> {
        if self.style.logs_latency && self.log.takes(LogLevel::Info) {
            self.log.add(LogLevel::Info, &warnings::of_latency(game, names)?.join("\n"));
        }
        if self.log.takes(LogLevel::Warn) && !self.style.checks_lines() {
            self.log.add(LogLevel::Warn, &warnings::of_game(game, names, false)?.join("\n"));
        }
        if let Some(((side, kind), fault)) = game.summary.fault().zip(game.fault.as_ref()) {
            let (number, name, kind) = (self.games + 1, names[side], kind.name());
            let text = format!("Game {number}, {kind} of {name}: {}", fault.detail);
            self.log.add(LogLevel::Warn, &text);
        }
        Ok(())
    }

    /// The lines as they are printed.
    fn logged(&self, lines: &[String]) -> String {
        for line in lines {
            let is_warning = line.starts_with("Warning;");
            self.log.add(if is_warning { LogLevel::Warn } else { LogLevel::Info }, line);
        }
        ascii(lines)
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

    /// `failure` is what broke the run off.
    pub fn finish(self, run: &Run, is_finished: bool, failure: Option<&Error>) -> String {
        let mut lines = Vec::new();
        if self.style.cutechess && self.scored < self.games {
            lines.extend(self.ratings.scores());
        }
        if self.rated < self.games {
            lines.extend(self.ratings.all(run));
        }
        if self.style.outcome_interval.is_some_and(|games| !self.games.is_multiple_of(games)) {
            lines.extend(self.outcomes.lines());
        }
        lines.extend(ratings::sprt_end(run));
        lines
            .push(if is_finished { "Finished match" } else { "Tournament was interrupted" }.into());
        let text = self.logged(&lines);
        failure.into_iter().for_each(|error| self.log.add(LogLevel::Fatal, &format!("{error:#}")));
        self.log.close();
        text
    }
}

/// A line of `-epdout`.
fn last_position(game: &Game, as_fen: bool) -> Result<String> {
    let end = game.line().map(|(start, moves)| Opening { start, moves })?.position();
    let epd = Epd::from_position(&end, EnPassantMode::Legal);
    Ok(match as_fen {
        true => format!("{}\n", fen(&end)),
        false => format!("{epd} hmvc {}; fmvn {};\n", end.halfmoves(), end.fullmoves()),
    })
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
