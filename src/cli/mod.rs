//! Flags to a spec, a run's events to a progress bar, and its end to an exit code.

mod built_in;
mod completions;
mod examine;
mod exit;
mod fastchess;
mod flags;
mod gate;
mod notify;
mod output;
mod play;
mod positions;
mod program;
mod progress;
mod project;
mod queue;
#[cfg(test)]
mod reference;
mod results;
mod signals;
mod worker;

use std::ffi::OsString;
use std::process::ExitCode;

use crate::kinds::*;
use crate::queue::keys::{ChangeSpec, StageFlags};
use crate::request::TestSpec;
use crate::tools::bench::BenchSpec;
use crate::tools::plan::keys::PlanSpec;
use crate::tools::speed::keys::SpeedSpec;
use exit::Exit;
use flags::Configured;
use program::{Entry, configured, kind, plain, reading, shardable};

const AFTER_HELP: &str = "\
An engine is a list of tokens, applied left to right:
  default, textbook, alpha-beta, minimax    presets of the built-in engine
  null_move.r=3, FILE.toml                  its parameters (see `plylab params`)
  cmd=PATH arg=TEXT dir=PATH option.N=V     any UCI engine
  git=REF build=COMMAND repo=PATH           a revision of it, built and cached
  name=TEXT bench=N                         its name; the signature that it must have
  nodes=N depth=N movetime=MS tc=SPEC       its own limit, for odds

Exit codes: 0 accepted or done, 1 rejected, 2 bad input, 3 undecided, 4 broke off, 130 interrupted.";
const OF_PLAN: &str = "It also takes every flag of `plylab test`: write `plan` in place of `test`.";

/// Gives each command one line, in its group of the help: its name, and what runs it. A kind of run
/// also names its findings, for the JSON reference.
macro_rules! commands {
    ($($group:literal {
        $(#[doc = $about:literal] $name:literal $(-> $findings:ty)? => $entry:expr,)*
    })*) => {
        fn commands() -> Vec<Entry> {
            vec![$($($entry.listed($group, $name, $about),)*)*]
        }

        #[cfg(test)]
        fn findings_of_kinds() -> Vec<reference::json::Part> {
            vec![$($($(reference::json::part::<$findings>(concat!("`", $name, "`")),)?)*)*]
        }
    };
}

commands! {
    "Test your changes" {
        /// Write plylab.toml for the engine in this repository
        "init" => plain(project::init),
        /// Test one change through every stage of the project, now
        "try" => reading::<(ChangeSpec, StageFlags), _>(queue::try_change),
        /// Line changes up and play them through the night; alone, show what to merge
        "queue" => plain(queue::show),
        /// Line a change up, also while the queue plays
        "queue add" => plain(queue::add),
        /// Play until nothing is left; given again, it goes on
        "queue run" => reading::<(queue::RunManner, StageFlags), _>(queue::play),
        /// Stop changes, and keep their games
        "queue drop" => plain(queue::drop_changes),
        /// Print the message for a change's commit, with its bench signature, for `git commit -F -`
        "queue message" => plain(queue::message),
        /// Accept or reject one change, by an SPRT of a candidate against a baseline
        "test" -> test::report::TestFindings => shardable::<TestSpec>(),
        /// Say how many games and hours a test will need
        "plan" => reading::<Configured<PlanSpec>, _>(examine::plan).with_notes(OF_PLAN),
    }
    "Find the best values" {
        /// Find a winner among many values
        "sweep" -> sweep::report::SweepFindings => kind::<sweep::keys::SweepSpec>(),
        /// Tune numeric parameters, then test the result
        "tune" -> tune::report::TuneFindings => kind::<tune::keys::TuneSpec>(),
        /// Write a tune's or a sweep's values into source files, and print the diff
        "apply" => plain(project::apply),
    }
    "Measure strength and speed" {
        /// Give the Elo of many changes from one set of games
        "measure" -> measure::report::MeasureFindings => shardable::<measure::keys::MeasureSpec>(),
        /// Play a fixed number of games between two or more engines, and rate them
        "match" -> r#match::report::MatchFindings => shardable::<r#match::keys::MatchSpec>(),
        /// Make one rating list from any runs and PGN files
        "rate" => plain(results::rate),
        /// Give the statistics of pair counts or of a PGN file
        "stats" => plain(results::stats),
        /// Compare the speed of two engines, builds or settings
        "speed" => reading::<Configured<SpeedSpec>, _>(examine::speed).with_notes(AFTER_HELP),
        /// Show how a search deepens; of the built-in engine, also what each heuristic cut
        "explain" => configured(examine::explain),
    }
    "Catch mistakes" {
        /// Solve EPD test suites with one or more engines, side by side
        "suite" -> suite::report::SuiteFindings => kind::<suite::keys::SuiteSpec>(),
        /// Run the strength checks of a CI job from one file
        "gate" => plain(gate::run),
        /// Find what is wrong with an engine: its UCI, its lines, its limits and its bench
        "check" => configured(examine::check),
        /// Run an engine's bench, and give its node signature and speed
        "bench" => reading::<BenchSpec, _>(examine::bench),
        /// Find the commit that lost strength
        "bisect" -> bisect::report::BisectFindings => kind::<bisect::keys::BisectSpec>(),
    }
    "Work with runs and games" {
        /// Go on with a run, or play or join its shards
        "resume" => plain(play::resume),
        /// Print or export a run
        "report" => plain(results::report),
        /// List the runs
        "history" => plain(results::history),
        /// Generate an opening book
        "book" => plain(positions::book),
        /// Mine a tactical suite from games
        "mine" => plain(positions::mine),
    }
    "Use the built-in engine" {
        /// List the built-in engine's parameters
        "params" => plain(built_in::params),
        /// Be the built-in engine, for a GUI or another match runner
        "uci" => plain(built_in::uci),
        /// Count the built-in engine's legal moves to a depth
        "perft" => plain(built_in::perft),
        /// Fit the built-in evaluation's weights to games
        "fit" => plain(built_in::fit),
        /// Train the built-in engine's network on the games of runs
        "train" => plain(built_in::train),
    }
    "Connect to other programs" {
        /// Run a pasted fastchess or cutechess-cli command line
        "fastchess" => plain(fastchess::run).with_notes(fastchess::FLAGS),
        /// Play games for a run on another machine
        "worker" => plain(worker::run),
        /// Print a shell's completion script
        "completions" => plain(completions::run),
        /// Print the manual page
        "man" => plain(completions::man),
    }
}

/// Runs the command line `args`, whose first item is the program's name.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let args = fastchess::implied_by_name(args.into_iter().map(Into::into).collect());
    let exit = program::run(args).unwrap_or_else(|error| {
        if !signals::interrupted() {
            return Exit::BadInput.because(error);
        }
        output::tell("Interrupted.");
        Exit::Interrupted
    });
    ExitCode::from(exit as u8)
}
