//! Arguments, config files, progress and exit codes.

mod bench;
mod book;
mod exit;
mod explain;
mod fastchess;
mod fit;
mod gate;
mod mine;
mod output;
mod params;
mod perft;
mod plan;
mod stats;
mod suite;
mod sweep;
mod tokens;
mod tune;
mod uci;
mod worker;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use exit::Exit;

/// A lab for chess search: is this change stronger?
#[derive(Parser)]
#[command(name = "plylab", version, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Sweep(sweep::Args),
    Tune(tune::Args),
    Suite(suite::Args),
    Explain(explain::Args),
    Gate(gate::Args),
    Stats(stats::Args),
    Plan(plan::Args),
    Book(book::Args),
    Mine(mine::Args),
    Params(params::Args),
    Uci(uci::Args),
    Bench(bench::Args),
    Perft(perft::Args),
    Fit(fit::Args),
    Fastchess(fastchess::Args),
    Worker(worker::Args),
}

/// Runs the command line `args`, whose first item is the program's name.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    let result = match Cli::parse_from(args).command {
        Command::Sweep(args) => sweep::run(args),
        Command::Tune(args) => tune::run(args),
        Command::Suite(args) => suite::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Gate(args) => gate::run(args),
        Command::Stats(args) => stats::run(args),
        Command::Plan(args) => plan::run(args),
        Command::Book(args) => book::run(args),
        Command::Mine(args) => mine::run(args),
        Command::Params(args) => params::run(args),
        Command::Uci(args) => uci::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Perft(args) => perft::run(args),
        Command::Fit(args) => fit::run(args),
        Command::Fastchess(args) => fastchess::run(args),
        Command::Worker(args) => worker::run(args),
    };
    let exit = result.unwrap_or_else(|error| {
        output::tell(format_args!("error: {error:#}"));
        Exit::BadInput
    });
    ExitCode::from(exit as u8)
}
