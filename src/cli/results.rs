//! The commands that read games which were already played: `report`, `history`, `rate`, `stats`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::output;
use crate::render;
use crate::request::Format::{Csv, Html, Json, Log, Markdown, Pgn, Positions, Text};
use crate::request::values::{named, pentanomial, whole, written_pentanomial};
use crate::request::{Format, SprtSpec, Word, keys};
use crate::run::export::{ChosenGames, GameChoice, GameKind, PositionKind};
use crate::run::{Run, export, report};
use crate::stats::Pentanomial;
use crate::tools::history::{History, HistoryRow};
use crate::tools::rate::{Anchor, RateRequest};
use crate::tools::stats::report::StatsFindings;
use crate::tools::{rate, stats};

const REPORT_FORMATS: &[Format] = &[Text, Markdown, Json, Csv, Pgn, Html, Log, Positions];
const GAME_FORMATS: &[Format] = &[Pgn, Html, Csv, Log, Positions];
const HISTORY_FORMATS: &[Format] = &[Text, Csv, Json];
const RATE_FORMATS: &[Format] = &[Text, Markdown, Html, Csv, Json];

keys! {
    pub struct ReportArgs {
        /// The run's folder
        run: PathBuf = path("RUN").positional().required(),
        /// text, markdown, json, html, csv (a row a game or position), pgn, log (UCI traffic), or
        /// positions (`FEN | score | result` lines, to train on)
        /// [default: by the ending of --output, else text]
        format: Option<Format> = one("FORMAT", Format::among(REPORT_FORMATS)),
        /// Give only this game, counted from 1; the format is then pgn by default
        game: Option<u64> = one("N", whole(1..=u64::MAX)),
        /// Give only the first engine's wins, losses or draws, or the games with a fault
        only: Option<GameKind> = one("wins|losses|draws|faults", named::<GameKind>).not_with(&["game"]),
        /// With --format positions, keep those that are left out otherwise: book, checks,
        /// captures, mates or faults
        keep: Vec<Word> = many("KIND,..."),
        /// Write to this file, not to standard output
        output: Option<PathBuf> = path("FILE"),
        /// The same as --format json
        json: bool = switch().not_with(&["format"]),
    }

    pub struct HistoryArgs {
        /// Runs, or folders that hold runs [default: results/runs]
        dirs: Vec<PathBuf> = paths("DIR"),
        /// A table for people, or CSV or JSON for programs
        format: Option<Format> = one("table|csv|json", Format::among(HISTORY_FORMATS)).or("table"),
        /// The same as --format json
        json: bool = switch().not_with(&["format"]),
    }

    pub struct RateArgs {
        /// Runs, folders that hold runs, and PGN files
        sources: Vec<PathBuf> = paths("RUN|PGN").required(),
        /// Give an engine this rating; repeat the flag for groups that never met [default: a mean of 0]
        anchor: Vec<Word> = many("NAME=ELO"),
        /// Rate an engine once, whatever the limits of its runs
        pool_limits: bool = switch(),
        /// The rating difference for a score of 76%; Ordo's is 202 [default: 200.24, as in all of plylab]
        scale: Option<f64> = one("ELO", scale),
        /// text, markdown, html (with a chart), csv or json [default: by the ending of --output, else text]
        format: Option<Format> = one("text|markdown|html|csv|json", Format::among(RATE_FORMATS)),
        /// Write to this file, not to standard output
        output: Option<PathBuf> = path("FILE"),
        /// The same as --format json
        json: bool = switch().not_with(&["format"]),
    }

    pub struct StatsArgs {
        /// The pairs in which the candidate took 0, ½, 1, 1½ and 2 points
        pentanomial: Option<Pentanomial> =
            written("A,B,C,D,E", pentanomial, written_pentanomial).with_hyphen(),
        /// Games of two engines, as plylab, fastchess, cutechess or fishtest write them
        pgn: Option<PathBuf> = path("FILE").not_with(&["pentanomial"]),
        /// The engine whose side the figures take [default: White in the first round]
        candidate: Option<String> = text("NAME").not_with(&["pentanomial"]),
        /// Its opponent, when the file holds more than two engines
        baseline: Option<String> = text("NAME").not_with(&["pentanomial"]),
        /// Print one JSON object
        json: bool = switch(),
        sprt: SprtSpec = part(),
    }
}

pub fn report(args: ReportArgs) -> Result<()> {
    let kinds = args.keep.iter().flat_map(|word| word.text.split(','));
    let keep: Vec<PositionKind> = kinds.map(named).collect::<Result<_>>().context("--keep")?;
    let choice = args.game.map(GameChoice::Number).or(args.only.map(GameChoice::Only));
    let (asked, file) = (args.format.or(args.json.then_some(Json)), args.output.as_deref());
    let formats = if choice.is_some() { GAME_FORMATS } else { REPORT_FORMATS };
    let format = match Format::choose(asked, file, REPORT_FORMATS) {
        Text if choice.is_some() && asked.is_none() => Pgn,
        format => format,
    };
    ensure!(
        formats.contains(&format),
        "--game and --only need a format that holds games: pgn, html, csv, log or positions"
    );
    ensure!(keep.is_empty() || format == Positions, "--keep needs --format positions");
    let (run, store) = Run::open(&args.run)?;
    ensure!(
        run.settings.book.is_some() || (choice.is_none() && !matches!(format, Pgn | Positions)),
        "this run played no games, so it has no PGN or positions; try --format csv"
    );
    let games = ChosenGames { run: &run, store: &store, choice };
    games.check()?;
    output::stream(file, |out| match format {
        Positions => export::positions(&games, &keep, out, &output::control(false)),
        _ if choice.is_some() => report::write_games(&games, format, out),
        _ => report::write_run(&run, &store, format, out),
    })
}

pub fn history(args: HistoryArgs) -> Result<()> {
    let runs = crate::run::history(&args.dirs, &output::control(false), HistoryRow::new)?;
    let history = History { runs };
    match Format::choose(args.json.then_some(Json).or(args.format), None, HISTORY_FORMATS) {
        Csv => output::stream(None, |out| export::table_csv(&history.csv(), out)),
        Json => output::print_json(&history),
        _ if history.runs.is_empty() => output::print("No runs here yet."),
        _ => output::print(render::text_table(&history.table())),
    }
}

pub fn rate(args: RateArgs) -> Result<()> {
    let RateArgs { sources, anchor, pool_limits, scale, format, output: file, json } = args;
    let anchors = anchor.iter().map(|it| it.text.parse::<Anchor>().context(it.place("anchor")));
    let anchors = anchors.collect::<Result<_>>()?;
    let format = Format::choose(format.or(json.then_some(Json)), file.as_deref(), RATE_FORMATS);
    if let Some(file) = &file {
        let is_a_source = output::is_among(file, &sources);
        ensure!(!is_a_source, "--output would overwrite the games in {}", file.display());
    }
    let control = output::control(false);
    let list = rate::rate(&RateRequest { sources, anchors, pool_limits, scale }, &control)?;
    if file.is_some() || matches!(format, Csv | Json) {
        list.notes.iter().for_each(|note| control.warn(note));
    }
    output::stream(file.as_deref(), |out| {
        let text = match format {
            Csv => return export::table_csv(&rate::report::csv(&list), out),
            Json => serde_json::to_string_pretty(&list)?,
            _ => render::document(&rate::report::document(&list, format != Html), format),
        };
        Ok(writeln!(out, "{text}")?)
    })
}

fn scale(text: &str) -> Result<f64> {
    let scale = text.parse().ok().filter(|scale| (1.0..=10_000.0).contains(scale));
    scale.context("expected a number from 1 to 10000, such as 202")
}

pub fn stats(args: StatsArgs) -> Result<()> {
    ensure!(args.pentanomial.is_some() || args.pgn.is_some(), "give --pentanomial or --pgn");
    let sprt = args.sprt.resolve()?;
    let read = |path| stats::read(path, args.candidate.as_deref(), args.baseline.as_deref());
    let games = args.pgn.as_deref().map(read).transpose()?;
    games.iter().flat_map(|games| &games.warnings).for_each(output::warn);
    let found = StatsFindings::new(games.as_ref(), args.pentanomial.unwrap_or_default(), &sprt);
    output::show(args.json, &found, found.text())
}
