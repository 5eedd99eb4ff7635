//! Counts the pairs in a file of results, and keeps track of the games that count for nothing.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use shakmaty::Color;
use xxhash_rust::xxh3::Xxh3Default;

use crate::chess::pgn::{BrokenGame, PgnGame, read_games};
use crate::chess::position_key;
use crate::input::{did_you_mean, words};
use crate::stats::{Pairing, Played, Tally};

const MAX_BYTES: u64 = 64 << 30;
const MAX_PAIRINGS: usize = 100_000;

/// The games of a candidate against a baseline.
pub struct Games {
    file: String,
    pub candidate: String,
    pub baseline: String,
    pub tally: Tally,
    unfinished: Vec<u64>,
    unpaired: Vec<u64>,
    repeats: u64,
    unmarked: u64,
    unreadable: Unreadable,
    of_other_engines: u64,
}

#[derive(Default)]
struct Unreadable {
    count: u64,
    first_cause: String,
}

/// The games of two engines, from the side of the one whose name sorts first.
#[derive(Default)]
struct Meeting {
    pairing: Pairing,
    games: u64,
    /// Games that do not say where their opening ends.
    unmarked: u64,
    unfinished: Vec<u64>,
}

#[derive(Default)]
struct Contents {
    meetings: BTreeMap<[String; 2], Meeting>,
    /// White in the earliest round, with that round's number.
    first_white: Option<(Vec<u64>, String)>,
    unreadable: Unreadable,
}

pub fn read(path: &Path, candidate: Option<&str>, baseline: Option<&str>) -> Result<Games> {
    let file = path.display().to_string();
    let mut contents = Contents::default();
    for game in read_games(path, MAX_BYTES)? {
        let added = match game {
            Err(error) if !error.is::<BrokenGame>() => return Err(error),
            game => game.and_then(|game| contents.add(&game, &file)),
        };
        added.unwrap_or_else(|error| contents.unreadable.add(&error));
        ensure!(
            contents.meetings.len() <= MAX_PAIRINGS,
            "{file}: more than the limit of {MAX_PAIRINGS} pairings of players"
        );
    }
    if contents.meetings.is_empty() {
        ensure!(contents.unreadable.count == 0, "{}", contents.unreadable.first_cause);
        bail!("{file}: there are no games in it");
    }
    let [candidate, baseline] =
        contents.sides(candidate, baseline).with_context(|| file.clone())?;
    contents.games_of(candidate, baseline, file)
}

impl Contents {
    fn add(&mut self, game: &PgnGame, file: &str) -> Result<()> {
        let line = game.line;
        let name = |tag| {
            let name = game.tag(tag).map(|name| name.trim().to_owned());
            name.with_context(|| format!("{file}:{line}: the game has no {tag} tag"))
        };
        let (white, black) = (name("White")?, name("Black")?);
        ensure!(
            white != black,
            "{file}:{line}: both players are named {white:?}, so they cannot be told apart"
        );
        // In finishing order, the first game in the file need not be the first that began.
        let round = round(game);
        if self.first_white.as_ref().is_none_or(|(first, _)| round < *first) {
            self.first_white = Some((round, white.clone()));
        }
        let side = Color::from_white(white < black);
        let names = side.fold_wb([&white, &black], [&black, &white]).map(String::clone);
        let meeting = self.meetings.entry(names).or_default();
        meeting.games += 1;
        meeting.unmarked += u64::from(game.book_plies == 0 && game.tag("FEN").is_none());
        let Some(outcome) = game.result.known() else {
            meeting.unfinished.push(line);
            return Ok(());
        };
        meeting.pairing.add(Played {
            opening: hash(game, game.book_plies),
            moves: hash(game, game.moves.len()),
            as_white: side.is_white(),
            half_points: outcome.winner().map_or(1, |winner| 2 * u8::from(winner == side)),
            line,
        });
        Ok(())
    }

    /// The two engines that are meant, as far as the flags leave that open.
    fn sides(&self, candidate: Option<&str>, baseline: Option<&str>) -> Result<[String; 2]> {
        let engines = || self.meetings.keys().flatten();
        for name in [candidate, baseline].into_iter().flatten() {
            let hint = did_you_mean(name, engines());
            ensure!(engines().any(|engine| engine == name), "no engine is named {name:?}{hint}");
        }
        let first_white = self.first_white.as_ref().map_or("", |(_, name)| name);
        Ok(match (candidate, baseline) {
            (Some(candidate), Some(baseline)) => [candidate.into(), baseline.into()],
            (Some(candidate), None) => [candidate.into(), self.opponent(candidate, "baseline")?],
            (None, Some(baseline)) => [self.opponent(baseline, "candidate")?, baseline.into()],
            (None, None) => [first_white.into(), self.opponent(first_white, "baseline")?],
        })
    }

    fn opponent(&self, engine: &str, flag: &str) -> Result<String> {
        let met = self.meetings.keys().filter(|names| names.iter().any(|name| name == engine));
        match &met.flatten().filter(|name| *name != engine).collect::<Vec<_>>()[..] {
            [only] => Ok(only.to_string()),
            several => bail!(
                "{engine:?} has {} opponents; choose one with --{flag}, such as {:?}",
                several.len(),
                &several[..several.len().min(5)]
            ),
        }
    }

    fn games_of(mut self, candidate: String, baseline: String, file: String) -> Result<Games> {
        let mut names = [candidate.clone(), baseline.clone()];
        names.sort();
        let meeting = self.meetings.remove(&names).with_context(|| {
            format!("{file}: there is no game between {candidate:?} and {baseline:?}")
        })?;
        let tally = meeting.pairing.tally;
        Ok(Games {
            tally: if candidate == names[0] { tally } else { tally.flipped() },
            of_other_engines: self.meetings.values().map(|meeting| meeting.games).sum(),
            unmarked: meeting.unmarked,
            unfinished: meeting.unfinished,
            unpaired: meeting.pairing.unpaired(),
            repeats: meeting.pairing.repeats(),
            unreadable: self.unreadable,
            file,
            candidate,
            baseline,
        })
    }
}

/// `17.2` as `[17, 2]`; a round that is no number sorts last.
fn round(game: &PgnGame) -> Vec<u64> {
    let parts = game.tag("Round").unwrap_or("").split('.');
    parts.map(|part| part.trim().parse().unwrap_or(u64::MAX)).collect()
}

/// Of the start and the first `plies` moves.
fn hash(game: &PgnGame, plies: usize) -> u64 {
    let mut hasher = Xxh3Default::new();
    position_key(&game.start).hash(&mut hasher);
    game.moves[..plies].hash(&mut hasher);
    hasher.digest()
}

impl Unreadable {
    fn add(&mut self, error: &anyhow::Error) {
        self.count += 1;
        if self.count == 1 {
            self.first_cause = format!("{error:#}");
        }
    }
}

impl Games {
    pub fn warnings(&self) -> Vec<String> {
        let Self { unfinished, unpaired, repeats, .. } = self;
        let reasons = [
            (unfinished.len() as u64, format!("unfinished, at {}", self.places(unfinished))),
            (
                unpaired.len() as u64,
                format!(
                    "no finished game has the same opening and the colours swapped, at {}",
                    self.places(unpaired)
                ),
            ),
            (self.unreadable.count, format!("unreadable, first {}", self.unreadable.first_cause)),
            (self.of_other_engines, "played by other engines".into()),
        ];
        let present = reasons.into_iter().filter(|(count, _)| *count > 0);
        let left_out =
            present.map(|(count, why)| format!("left out {}: {why}", words::many(count, "game")));
        let unmarked = (self.unmarked > 2).then(|| {
            format!(
                "{} games have no {{book}} moves and no FEN, so they are paired by their order in \
                 the file; if they were played in parallel, the pentanomial and the LLR may be off",
                self.unmarked
            )
        });
        let repeats = (*repeats > 0).then(|| {
            format!(
                "{repeats} of the pairs repeat an earlier one move for move; they are counted, \
                 but are no new evidence, so the figures look surer than they are"
            )
        });
        left_out.chain(unmarked).chain(repeats).collect()
    }

    pub fn left_out_json(&self) -> Value {
        json!({
            "unfinished": self.unfinished.len(),
            "unpaired": self.unpaired.len(),
            "unreadable": self.unreadable.count,
            "other_engines": self.of_other_engines,
        })
    }

    fn places(&self, lines: &[u64]) -> String {
        const SHOWN: usize = 8;
        let shown: Vec<String> = lines.iter().take(SHOWN).map(u64::to_string).collect();
        let more = if lines.len() > SHOWN { " and further on" } else { "" };
        format!("{}:{}{more}", self.file, shown.join(", "))
    }
}
