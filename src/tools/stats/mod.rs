//! Counts the pairs in a file of results.

mod left_out;
pub mod report;

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use shakmaty::{Chess, Color};
use xxhash_rust::xxh3::Xxh3Default;

use crate::chess::pgn::{GameText, PgnGame, PgnReader};
use crate::chess::position_key;
use crate::input::did_you_mean;
use crate::stats::{GameToPair, PairedGames, Tally};
use left_out::{LeftOut, SHOWN};

const MAX_BYTES: u64 = 64 << 30;
const MAX_PAIRINGS: usize = 100_000;

/// The games of a candidate against a baseline.
pub struct PgnResults {
    pub candidate: String,
    pub baseline: String,
    pub tally: Tally,
    /// The games that a crash, a time loss or an illegal move ended.
    pub faults: u64,
    left_out: LeftOut,
    pub warnings: Vec<String>,
}

/// The games of two engines, from the side of the one whose name sorts first.
#[derive(Default)]
struct PgnPairing {
    games: Vec<GameToPair>,
    readable: u64,
    faults: u64,
    unfinished: Vec<u64>,
}

#[derive(Default)]
struct PgnPairings {
    pairings: BTreeMap<[String; 2], PgnPairing>,
    /// White in the earliest round, with that round's number.
    first_white: Option<([u64; 2], String)>,
}

pub fn read(path: &Path, candidate: Option<&str>, baseline: Option<&str>) -> Result<PgnResults> {
    let file = path.display().to_string();
    let mut contents = PgnPairings::default();
    let (mut reader, mut readable) = (PgnReader::open(path, MAX_BYTES)?, 0_u64);
    let (mut unreadable, mut causes) = (0, Vec::new());
    while let Some(text) = reader.next_game()? {
        let game = text.play(&file);
        // A broken game still tells its partner from the next pair.
        let added = contents.add(text, game.as_ref().ok(), &file);
        match game.map_err(Into::into).and(added) {
            Ok(()) => readable += 1,
            Err(error) => {
                unreadable += 1;
                causes.extend((causes.len() < SHOWN).then(|| format!("{error:#}")));
            }
        }
        ensure!(
            contents.pairings.len() <= MAX_PAIRINGS,
            "{file}: more than the limit of {MAX_PAIRINGS} pairings of players"
        );
    }
    if readable == 0 {
        let no_games = || format!("{file}: there are no games in it");
        bail!(causes.into_iter().next().unwrap_or_else(no_games));
    }
    let [candidate, baseline] =
        contents.sides(candidate, baseline).with_context(|| file.clone())?;
    let mut names = [candidate.clone(), baseline.clone()];
    names.sort();
    let pairing = contents.pairings.remove(&names).with_context(|| {
        format!("{file}: there is no game between {candidate:?} and {baseline:?}")
    })?;
    let paired = PairedGames::new(&pairing.games);
    let left_out = LeftOut {
        unfinished: pairing.unfinished.len() as u64,
        unpaired: paired.unpaired.len() as u64,
        repeated: 2 * paired.repeated.len() as u64,
        unreadable,
        other_engines: contents.pairings.values().map(|pairing| pairing.readable).sum(),
    };
    let mut warnings = left_out.warnings(&file, &pairing.unfinished, &paired, &causes);
    warnings.extend(reader.warnings());
    let tally = if candidate == names[0] { paired.tally } else { paired.tally.flipped() };
    Ok(PgnResults { candidate, baseline, tally, faults: pairing.faults, left_out, warnings })
}

impl PgnPairings {
    fn add(&mut self, text: &GameText, game: Option<&PgnGame>, file: &str) -> Result<()> {
        let line = text.line;
        let name = |tag| {
            let name = text.tag(tag).map(|name| name.trim().to_owned());
            name.with_context(|| format!("{file}:{line}: the game has no {tag} tag"))
        };
        let (white, black) = (name("White")?, name("Black")?);
        ensure!(
            white != black,
            "{file}:{line}: both players are named {white:?}, so they cannot be told apart"
        );
        // In finishing order, the first game in the file need not be the first that began.
        let round = round(text);
        if game.is_some() && self.first_white.as_ref().is_none_or(|(first, _)| round < *first) {
            self.first_white = Some((round, white.clone()));
        }
        let side = Color::from_white(white < black);
        let names = side.fold_wb([&white, &black], [&black, &white]).map(String::clone);
        if game.is_none() && !self.pairings.contains_key(&names) {
            return Ok(());
        }
        let pairing = self.pairings.entry(names).or_default();
        let outcome = game.and_then(|game| game.result.known());
        pairing.readable += u64::from(game.is_some());
        pairing.faults += u64::from(outcome.is_some() && ended_by_fault(text));
        if game.is_some() && outcome.is_none() {
            pairing.unfinished.push(line);
        }
        let marks_opening = |game: &&PgnGame| game.book_plies > 0 || game.start != Chess::default();
        let has_engine_moves =
            |game: &&PgnGame| game.moves.len() > game.book_plies && !game.has_null_move;
        pairing.games.push(GameToPair {
            opening: game.filter(marks_opening).map(|game| hash(game, game.book_plies)),
            moves: game.filter(has_engine_moves).map(|game| hash(game, game.moves.len())),
            round,
            as_white: side.is_white(),
            half_points: outcome.map(|end| end.winner().map_or(1, |won| 2 * u8::from(won == side))),
            line,
        });
        Ok(())
    }

    /// The two engines that are meant, as far as the flags leave that open.
    fn sides(&self, candidate: Option<&str>, baseline: Option<&str>) -> Result<[String; 2]> {
        let engines = || self.pairings.keys().flatten();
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
        let met = self.pairings.keys().filter(|names| names.iter().any(|name| name == engine));
        match &met.flatten().filter(|name| *name != engine).collect::<Vec<_>>()[..] {
            [only] => Ok(only.to_string()),
            several => bail!(
                "{engine:?} has {} opponents; choose one with --{flag}, such as {:?}",
                several.len(),
                &several[..several.len().min(5)]
            ),
        }
    }
}

/// The PGN standard's words, and those of cutechess and fastchess.
fn ended_by_fault(game: &GameText) -> bool {
    const FAULTS: [&str; 6] = [
        "abandoned",
        "death",
        "rules infraction",
        "time forfeit",
        "illegal move",
        "stalled connection",
    ];
    game.tag("Termination")
        .is_some_and(|it| FAULTS.iter().any(|fault| it.trim().eq_ignore_ascii_case(fault)))
}

/// `17.2` as `[17, 2]`; a round that is no number sorts last.
fn round(game: &GameText) -> [u64; 2] {
    let mut parts =
        game.tag("Round").unwrap_or("").split(['.', '-']).map(|part| part.trim().parse().ok());
    [parts.next().flatten().unwrap_or(u64::MAX), parts.next().flatten().unwrap_or(0)]
}

/// Of the start and the first `plies` moves.
fn hash(game: &PgnGame, plies: usize) -> u64 {
    let mut hasher = Xxh3Default::new();
    position_key(&game.start).hash(&mut hasher);
    game.moves[..plies].hash(&mut hasher);
    hasher.digest()
}
