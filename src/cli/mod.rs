//! Flags to a spec, a run's events to a progress bar, and its end to an exit code.

mod apply;
mod batch;
mod bench;
mod book;
mod check;
mod completions;
mod exit;
mod explain;
mod fastchess;
mod fit;
mod flags;
mod gate;
mod help;
mod history;
mod init;
mod mine;
mod notify;
mod output;
mod params;
mod perft;
mod plan;
mod play;
mod progress;
mod queue;
mod rate;
#[cfg(test)]
mod reference;
mod report;
mod signals;
mod speed;
mod stats;
mod train;
mod uci;
mod worker;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::kinds::bisect::keys::BisectSpec;
use crate::kinds::r#match::keys::MatchSpec;
use crate::kinds::measure::keys::MeasureSpec;
use crate::kinds::suite::keys::SuiteSpec;
use crate::kinds::sweep::keys::SweepSpec;
use crate::kinds::test::keys::TestSpec;
use crate::kinds::tune::keys::TuneSpec;
use crate::tools::check::keys::CheckSpec;
use crate::tools::explain::keys::ExplainSpec;
use crate::tools::plan::keys::PlanSpec;
use crate::tools::speed::keys::SpeedSpec;
use exit::Exit;
use flags::Configured;

const AFTER_HELP: &str = "\
An engine is a list of tokens, applied left to right:
  default, textbook, alpha-beta, minimax    presets of the built-in engine
  null_move.r=3, FILE.toml                  its parameters (see `plylab params`)
  cmd=PATH arg=TEXT dir=PATH option.N=V     any UCI engine
  git=REF build=COMMAND repo=PATH           a revision of it, built and cached
  name=TEXT bench=N                         its name; the signature that it must have
  nodes=N depth=N movetime=MS tc=SPEC       its own limit, for odds

Exit codes: 0 accepted or done, 1 rejected, 2 bad input, 3 undecided, 4 broke off, 130 interrupted.";

/// A lab for chess search: is this change stronger?
#[derive(Parser)]
#[command(name = "plylab", version, args_override_self = true, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write plylab.toml for the engine in this repository
    Init(init::Args),
    /// Test one change through every stage of the project, now
    Try(queue::TryArgs),
    /// Line changes up and play them through the night; alone, show what to merge
    Queue(queue::QueueArgs),
    /// Accept or reject one change, by an SPRT of a candidate against a baseline
    #[command(after_help = AFTER_HELP)]
    Test(Configured<TestSpec>),
    /// Play a fixed number of games between two or more engines, and rate them
    #[command(after_help = AFTER_HELP)]
    Match(Configured<MatchSpec>),
    /// Give the Elo of many changes from one set of games
    #[command(after_help = AFTER_HELP)]
    Measure(Configured<MeasureSpec>),
    /// Find a winner among many values
    Sweep(Configured<SweepSpec>),
    /// Tune numeric parameters, then test the result
    Tune(Configured<TuneSpec>),
    /// Write a tune's or a sweep's values into source files, and print the diff
    Apply(apply::Args),
    /// Find the commit that lost strength
    Bisect(Configured<BisectSpec>),
    /// Compare the speed of two engines, builds or settings
    #[command(after_help = AFTER_HELP)]
    Speed(Configured<SpeedSpec>),
    /// Solve EPD test suites with one or more engines, side by side
    Suite(Configured<SuiteSpec>),
    /// Show how a search deepens; of the built-in engine, also what each heuristic cut
    Explain(Configured<ExplainSpec>),
    /// Find what is wrong with an engine: its UCI, its lines, its limits and its bench
    #[command(after_help = AFTER_HELP)]
    Check(Configured<CheckSpec>),
    /// Run the strength checks of a CI job from one file
    Gate(gate::Args),
    /// Go on with a run
    Resume(play::ResumeArgs),
    /// Print or export a run
    Report(report::Args),
    /// List the runs
    History(history::Args),
    /// Make one rating list from any runs and PGN files
    Rate(rate::Args),
    /// Give the statistics of pair counts or of a PGN file
    Stats(stats::Args),
    /// Say how many games and hours a test will need
    #[command(
        after_help = "It also takes every flag of `plylab test`: write `plan` in place of `test`."
    )]
    Plan(Configured<PlanSpec>),
    /// Generate an opening book
    Book(book::Args),
    /// Mine a tactical suite from games
    Mine(mine::Args),
    /// List the built-in engine's parameters
    Params(params::Args),
    /// Be the built-in engine, for a GUI or another match runner
    Uci(uci::Args),
    /// Run an engine's bench, and give its node signature and speed
    Bench(bench::Args),
    /// Count the built-in engine's legal moves to a depth
    Perft(perft::Args),
    /// Fit the built-in evaluation's weights to games
    Fit(fit::Args),
    /// Train the built-in engine's network on the games of runs
    Train(train::Args),
    /// Run a pasted fastchess or cutechess-cli command line
    Fastchess(fastchess::Args),
    /// Play games for a run on another machine
    Worker(worker::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print the manual page
    Man,
}

/// Runs the command line `args`, whose first item is the program's name.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let args = fastchess::implied_by_name(args.into_iter().map(Into::into).collect());
    let matches = help::grouped(Cli::command()).get_matches_from(args);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let exit = dispatch(cli.command).unwrap_or_else(|error| {
        if !signals::interrupted() {
            return Exit::BadInput.because(error);
        }
        output::tell("Interrupted.");
        Exit::Interrupted
    });
    ExitCode::from(exit as u8)
}

fn dispatch(command: Command) -> Result<Exit> {
    match command {
        Command::Init(args) => init::run(args),
        Command::Try(args) => queue::try_change(args),
        Command::Queue(args) => queue::run(args),
        Command::Test(args) => play::start(&args.read("test")?),
        Command::Match(args) => play::start(&args.read("match")?),
        Command::Sweep(args) => play::start(&args.read("sweep")?),
        Command::Tune(args) => play::start(&args.read("tune")?),
        Command::Apply(args) => apply::run(args),
        Command::Measure(args) => play::start(&args.read("measure")?),
        Command::Bisect(args) => play::start(&args.read("bisect")?),
        Command::Suite(args) => play::start(&args.read("suite")?),
        Command::Explain(args) => explain::run(args.read("explain")?),
        Command::Speed(args) => speed::run(args),
        Command::Check(args) => check::run(args.read("check")?),
        Command::Gate(args) => gate::run(args),
        Command::Resume(args) => play::resume(args),
        Command::Report(args) => report::run(args),
        Command::History(args) => history::run(args),
        Command::Rate(args) => rate::run(args),
        Command::Stats(args) => stats::run(args),
        Command::Plan(args) => plan::run(&args),
        Command::Book(args) => book::run(args),
        Command::Mine(args) => mine::run(args),
        Command::Params(args) => params::run(args),
        Command::Uci(args) => uci::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Perft(args) => perft::run(args),
        Command::Fit(args) => fit::run(args),
        Command::Train(args) => train::run(args),
        Command::Fastchess(args) => fastchess::run(args),
        Command::Worker(args) => worker::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Man => completions::man(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_is_consistent_and_has_help() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            for arg in command.get_arguments() {
                assert!(arg.get_help().is_some(), "{} {}", command.get_name(), arg.get_id());
            }
        }
    }
}
