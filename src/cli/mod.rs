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

use crate::kinds;
use crate::request::TestSpec;
use crate::tools::check::keys::CheckSpec;
use crate::tools::explain::keys::ExplainSpec;
use crate::tools::plan::keys::PlanSpec;
use crate::tools::speed::keys::SpeedSpec;
use exit::Exit;
use flags::{Configured, Flags};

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

/// Gives each command one line: its name, what it is asked, and what runs it.
macro_rules! commands {
    ($($(#[$about:meta])* $name:ident $(($args:ident: $asked:ty))? => $run:expr,)*) => {
        #[derive(Subcommand)]
        enum Command {
            $($(#[$about])* $name $(($asked))?,)*
        }

        fn dispatch(command: Command) -> Result<Exit> {
            match command {
                $(Command::$name $(($args))? => $run,)*
            }
        }
    };
}

commands! {
    /// Write plylab.toml for the engine in this repository
    Init(args: Flags<init::Args>) => init::run(args.read()?),
    /// Test one change through every stage of the project, now
    Try(args: queue::TryArgs) => queue::try_change(args),
    /// Line changes up and play them through the night; alone, show what to merge
    Queue(args: queue::QueueArgs) => queue::run(args),
    /// Accept or reject one change, by an SPRT of a candidate against a baseline
    #[command(after_help = AFTER_HELP)]
    Test(args: Configured<TestSpec>) => play::start(&args, "test"),
    /// Play a fixed number of games between two or more engines, and rate them
    #[command(after_help = AFTER_HELP)]
    Match(args: Configured<kinds::r#match::keys::MatchSpec>) => play::start(&args, "match"),
    /// Give the Elo of many changes from one set of games
    #[command(after_help = AFTER_HELP)]
    Measure(args: Configured<kinds::measure::keys::MeasureSpec>) => play::start(&args, "measure"),
    /// Find a winner among many values
    Sweep(args: Configured<kinds::sweep::keys::SweepSpec>) => play::start(&args, "sweep"),
    /// Tune numeric parameters, then test the result
    Tune(args: Configured<kinds::tune::keys::TuneSpec>) => play::start(&args, "tune"),
    /// Write a tune's or a sweep's values into source files, and print the diff
    Apply(args: Flags<apply::Args>) => apply::run(args.read()?),
    /// Find the commit that lost strength
    Bisect(args: Configured<kinds::bisect::keys::BisectSpec>) => play::start(&args, "bisect"),
    /// Compare the speed of two engines, builds or settings
    #[command(after_help = AFTER_HELP)]
    Speed(args: Configured<SpeedSpec>) => speed::run(args),
    /// Solve EPD test suites with one or more engines, side by side
    Suite(args: Configured<kinds::suite::keys::SuiteSpec>) => play::start(&args, "suite"),
    /// Show how a search deepens; of the built-in engine, also what each heuristic cut
    Explain(args: Configured<ExplainSpec>) => explain::run(args.read("explain")?),
    /// Find what is wrong with an engine: its UCI, its lines, its limits and its bench
    #[command(after_help = AFTER_HELP)]
    Check(args: Configured<CheckSpec>) => check::run(args.read("check")?),
    /// Run the strength checks of a CI job from one file
    Gate(args: Flags<gate::Args>) => gate::run(args.read()?),
    /// Go on with a run
    Resume(args: Flags<play::ResumeArgs>) => play::resume(args.read()?),
    /// Print or export a run
    Report(args: Flags<report::Args>) => report::run(args.read()?),
    /// List the runs
    History(args: Flags<history::Args>) => history::run(args.read()?),
    /// Make one rating list from any runs and PGN files
    Rate(args: Flags<rate::Args>) => rate::run(args.read()?),
    /// Give the statistics of pair counts or of a PGN file
    Stats(args: Flags<stats::Args>) => stats::run(args.read()?),
    /// Say how many games and hours a test will need
    #[command(
        after_help = "It also takes every flag of `plylab test`: write `plan` in place of `test`."
    )]
    Plan(args: Configured<PlanSpec>) => plan::run(&args),
    /// Generate an opening book
    Book(args: Flags<book::Args>) => book::run(args.read()?),
    /// Mine a tactical suite from games
    Mine(args: Flags<mine::Args>) => mine::run(args.read()?),
    /// List the built-in engine's parameters
    Params(args: Flags<params::Args>) => params::run(args.read()?),
    /// Be the built-in engine, for a GUI or another match runner
    Uci(args: Flags<uci::Args>) => uci::run(args.read()?),
    /// Run an engine's bench, and give its node signature and speed
    Bench(args: bench::Args) => bench::run(args),
    /// Count the built-in engine's legal moves to a depth
    Perft(args: Flags<perft::Args>) => perft::run(args.read()?),
    /// Fit the built-in evaluation's weights to games
    Fit(args: Flags<fit::Args>) => fit::run(args.read()?),
    /// Train the built-in engine's network on the games of runs
    Train(args: Flags<train::Args>) => train::run(args.read()?),
    /// Run a pasted fastchess or cutechess-cli command line
    Fastchess(args: fastchess::Args) => fastchess::run(args),
    /// Play games for a run on another machine
    Worker(args: Flags<worker::Args>) => worker::run(args.read()?),
    /// Print a shell's completion script
    Completions(args: Flags<completions::Args>) => completions::run(args.read()?),
    /// Print the manual page
    Man => completions::man(),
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
