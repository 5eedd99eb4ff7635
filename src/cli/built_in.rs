//! The commands that are the built-in engine, describe it, or train its evaluation.

use std::io;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::output;
use crate::engine::fit::Training;
use crate::render::text_table;
use crate::request::values::{number, whole};
use crate::request::{Tokens, keys};
use crate::run::engines;
use crate::tools::params::{TABLE_FORMATS, TableFormat};
use crate::tools::{fit, params, perft, train};
use crate::uci::server::serve;

keys! {
    pub struct EngineArgs {
        /// A preset, TOML files and KEY=VALUE settings, later over earlier
        tokens: Tokens = engine().positional(),
    }

    pub struct ParamsArgs {
        engine: EngineArgs = part(),
        /// Print a JSON list, with each parameter's default, help, and range or choices
        json: bool = switch(),
        /// Print the LMR table in force: a row for each depth, a column for each move number
        lmr_table: bool = switch().not_with(&["json"]),
        /// That table as CSV in plies, or as an array in 1024ths of a ply [default: csv]
        format: Option<TableFormat> = choice("csv|c|rust", TABLE_FORMATS),
    }

    pub struct PerftArgs {
        /// The length of the lines, in plies
        depth: u32 = one("DEPTH", whole(0..=20)).positional().required(),
        /// The position, if not the start of the game
        fen: Option<String> = text("FEN"),
        /// Castle by the rules of Chess960
        chess960: bool = switch(),
    }

    pub struct FitArgs {
        /// PGN files, such as `plylab report --format pgn` writes
        files: Vec<PathBuf> = paths("PGN").required(),
        /// Write the weights here; the engine is built from src/engine/eval/weights.rs
        output: Option<PathBuf> = path("FILE"),
        /// Passes over the games
        epochs: u32 = one("N", whole(1..=100_000)).or("40"),
        /// From 0, which fits a position to the next one, to 1, which fits it to the result
        lambda: f32 = one("SHARE", number).or("0.92"),
        /// From 0 to 1: how firmly weights are held near those built in
        anchor: f32 = one("SHARE", number).or("0.0005"),
    }

    pub struct TrainArgs {
        /// Folders of runs. Their scores should be on the built-in engine's scale
        runs: Vec<PathBuf> = paths("RUN").required(),
        /// Write the network here; the engine is built from src/engine/eval/network.bin
        output: PathBuf = path("FILE").required(),
        /// Passes over the positions
        epochs: u32 = one("N", whole(1..=10_000)).or("8"),
        /// From 0, which fits a position to its own score, to 1, which fits it to the game's result
        lambda: f32 = one("SHARE", number).or("0.65"),
    }
}

pub fn params(args: ParamsArgs) -> Result<()> {
    ensure!(args.lmr_table || args.format.is_none(), "--format is for --lmr-table; add that");
    let format = args.format.unwrap_or(TableFormat::Csv);
    let params = engines::params(&args.engine.tokens, &output::control(false))?;
    match (args.lmr_table, args.json) {
        (true, _) => output::print(params::lmr_table(&params, format)),
        (false, true) => output::print_json(&params::list(&params)?),
        (false, false) => output::print(text_table(&params::table(&params)?).trim_end()),
    }
}

pub fn uci(args: EngineArgs) -> Result<()> {
    let params = engines::params(&args.tokens, &output::control(false))?;
    serve(params, io::stdin().lock(), io::stdout())
}

pub fn perft(args: PerftArgs) -> Result<()> {
    let (counts, total) = perft::perft(args.fen.as_deref(), args.chess960, args.depth)?;
    counts.iter().try_for_each(|(first, lines)| output::print(format_args!("{first}: {lines}")))?;
    output::print(total)
}

pub fn fit(args: FitArgs) -> Result<()> {
    let training = Training { epochs: args.epochs, lambda: args.lambda, anchor: args.anchor };
    args.output.as_deref().map(output::check_output).transpose()?;
    let is_a_source = args.output.as_ref().is_some_and(|file| output::is_among(file, &args.files));
    ensure!(!is_a_source, "--output would overwrite the games; name another file");
    let source = fit::fit(&args.files, training, &output::control(false))?;
    output::stream(args.output.as_deref(), |out| Ok(out.write_all(source.as_bytes())?))
}

pub fn train(TrainArgs { runs, output: file, epochs, lambda }: TrainArgs) -> Result<()> {
    output::check_output(&file)?;
    let network = train::train(&runs, epochs, lambda, &output::control(false))?;
    output::stream(Some(&file), |out| Ok(out.write_all(&network)?))
}
