//! `plylab book` and `plylab mine`: the built-in engine judges positions, which fill a file.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::output;
use crate::control::Control;
use crate::engine::Params;
use crate::game::book::Recipe;
use crate::input::words;
use crate::request::values::{MAX_NODES, MAX_THREADS, named, whole};
use crate::request::{Format, Tokens, keys};
use crate::run::{engines, seed_or_drawn};
use crate::tools::mine::MineSpec;
use crate::tools::mine::miner::{Criteria, MineKind};
use crate::tools::{book, mine};

keys! {
    pub struct BookArgs {
        /// How many openings, each reaching a position of its own
        count: u32 = one("N", whole(1..=2_000_000)).or("1000"),
        /// The length of each opening in half-moves
        plies: u8 = one("N", whole(1..=40)).or("10"),
        /// The nodes of the search that checks each position
        nodes: u64 = one("N", whole(100..=MAX_NODES)).or("2000"),
        /// The least advantage of either side; raise it for an unbalanced book with fewer draws
        min_cp: u16 = one("CP", whole(0..=u16::MAX)).or("0"),
        /// The greatest advantage of either side
        max_cp: u16 = one("CP", whole(0..=u16::MAX)).or("100"),
        /// Begin from the 960 starts of Chess960
        chess960: bool = switch(),
        /// The same seed and settings give the same book [default: drawn at random]
        seed: Option<u64> = one("N", whole(0..=u64::MAX)),
        /// Final positions or whole lines [default: pgn for a .pgn file, else epd]
        format: Option<Format> = one("epd|pgn", Format::among(book::FORMATS)),
        batch: BatchFlags = part(),
    }

    pub struct MineArgs {
        /// Folders of runs, or PGN files, plain or in .zip or .gz
        sources: Vec<PathBuf> = paths("GAMES").required(),
        /// What to look for: one move that wins or saves the game, one that mates soonest, or one that
        /// an unguarded null move misses
        kind: MineKind = one("tactics|mates|zugzwangs", named::<MineKind>).or("tactics"),
        /// The nodes of the search that judges a promising position
        nodes: u64 = one("N", whole(1000..=MAX_NODES)).or("100000"),
        /// How much worse every other move must be
        margin: u16 = one("CP", whole(10..=2000)).or("150"),
        /// Stop after this many positions
        count: Option<u64> = one("N", whole(1..=u64::MAX)),
        batch: BatchFlags = part(),
    }

    struct BatchFlags {
        /// The settings of the built-in engine, which judges the positions
        engine: Tokens = engine(),
        /// Searches at once [default: the cores that plylab may use]
        threads: Option<u16> = one("N", whole(1..=MAX_THREADS)),
        /// Write to this new file in place of standard output
        output: Option<PathBuf> = path("FILE"),
        /// Show no progress
        quiet: bool = switch(),
    }
}

pub fn book(args: BookArgs) -> Result<()> {
    let recipe = Recipe {
        count: args.count as usize,
        plies: args.plies.into(),
        nodes: args.nodes,
        min_cp: args.min_cp.into(),
        max_cp: args.max_cp.into(),
        chess960: args.chess960,
        seed: seed_or_drawn(args.seed)?,
    };
    let format = Format::choose(args.format, args.batch.output.as_deref(), book::FORMATS);
    let (params, control) = args.batch.prepare()?;
    let openings = book::generate(&recipe, format, &params, args.batch.threads, &control)?;
    output::stream(args.batch.output.as_deref(), |out| {
        Ok(openings.iter().try_for_each(|opening| book::write(out, opening, format))?)
    })?;
    control.tell(format_args!(
        "{}, from --seed {}.",
        words::many(args.count.into(), "opening"),
        recipe.seed
    ));
    Ok(())
}

pub fn mine(args: MineArgs) -> Result<()> {
    let criteria = Criteria { kind: args.kind, nodes: args.nodes, margin_cp: args.margin.into() };
    let (params, control) = args.batch.prepare()?;
    let spec = MineSpec {
        sources: args.sources,
        criteria,
        count: args.count,
        params,
        threads: args.batch.threads,
    };
    crate::tools::check_files(&spec.sources)?;
    output::stream(args.batch.output.as_deref(), |out| mine::mine(&spec, out, &control))
}

impl BatchFlags {
    /// The engine's parameters, and where to tell of progress.
    fn prepare(&self) -> Result<(Params, Control)> {
        let control = output::control(self.quiet);
        let params = engines::params(&self.engine, &control)?;
        self.check_output().map(|()| (params, control))
    }

    /// Finds out before the work, not after it, that its result could not be written. A file that
    /// is there may be the input, or the book of a run.
    fn check_output(&self) -> Result<()> {
        let Some(path) = &self.output else { return Ok(()) };
        if let Ok(existing) = path.metadata() {
            let is_in_use = existing.is_dir() || existing.len() > 0;
            ensure!(!is_in_use, "{} exists; remove it, or name another file", path.display());
            return Ok(());
        }
        std::fs::File::create_new(path)
            .and_then(|_| std::fs::remove_file(path))
            .with_context(|| format!("cannot write to {}", path.display()))
    }
}
