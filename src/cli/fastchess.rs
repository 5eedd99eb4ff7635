//! `plylab fastchess`: plays a pasted command line, and prints what fastchess would.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};

use super::play::{self, Terminal};
use super::{Exit, output, signals};
use crate::control::Control;
use crate::request::{Word, keys};
use crate::run::{Cause, Ended, Listener, Run, State, report};
use crate::runner::{Done, Job, Outcome, Played};
use crate::tools::fastchess::keys::FastchessSpec;
use crate::tools::fastchess::report::Printer;
use crate::tools::fastchess::{
    keys as fastchess, leave_unstored, remove_engine_copies_if_finished,
};

pub const FLAGS: &str = "\
It takes, with fastchess's meanings and defaults:
  -engine, -each   cmd= name= dir= args= arg= option.NAME= tc= st= nodes= depth= plies= timemargin= restart=
                   stderr= debug trust
  -rounds N  -games N  -repeat  -concurrency N  -force-concurrency  -use-affinity  -recover  -srand N  -wait N
  -tournament roundrobin|gauntlet  -variant standard|fischerandom
  -openings file= format= order= plies= start=
  -sprt elo0= elo1= alpha= beta= model=
  -resign movecount= score= twosided=  -draw movenumber= movecount= score=  -maxmoves N  -tb DIRS  -tbpieces N
  -pgnout file= append= notation= min= nodes= seldepth= nps= hashfull= tbhits= pv= timeleft= latency= match_line=
  -event TEXT  -site TEXT  -crc32 pgn=  -epdout file= append=
  -log file= level= engine= append= compress= realtime=  -show-latency  -debug [all]
  -output format=  -report penta=  -ratinginterval N  -scoreinterval N  -outcomeinterval N  -autosaveinterval N
  -startup-ms N  -ucinewgame-ms N  -ping-ms N  -check-mate-pvs  -testEnv  --version";

/// The fastchess whose flags and lines plylab follows, in the form that its own `--version` has.
/// OpenBench reads the first number of the output, and fishtest the end of this line.
const COMPATIBLE_WITH: &str = "fastchess alpha 1.8.1 20260606-58072f23";

keys! {
    pub struct Args {
        /// The arguments of fastchess or cutechess-cli
        line: Vec<Word> = many("ARGS").positional().required().with_hyphen(),
    }
}

/// Under the names that fishtest and OpenBench give fastchess, plylab is this command.
pub fn implied_by_name(mut args: Vec<OsString>) -> Vec<OsString> {
    let name = args.first().and_then(|program| Path::new(program).file_stem());
    if name.is_some_and(|name| name == "fastchess" || name == "fastchess-ob") {
        args.insert(1, "fastchess".into());
    }
    args
}

pub fn run(args: Args) -> Result<Exit> {
    let line = Word::texts(&args.line);
    if matches!(&line[..], [word] if ["--version", "-version", "--v", "-v"].contains(&&**word)) {
        let version = env!("CARGO_PKG_VERSION");
        output::print(format_args!("plylab, compatible with {COMPATIBLE_WITH}\nplylab {version}"))?;
        return Ok(Exit::Done);
    }
    let FastchessSpec { spec, style, files, is_stored, warning } = fastchess::read(&line)?;
    warning.into_iter().for_each(output::warn);
    let mut control = signals::control(true)?;
    if style.test_env {
        // fishtest counts each line with a word such as "timeout" in it, on either stream.
        control = Control::new(control.cancel, |_| {});
    }
    let mut new = spec.prepare(&control)?;
    if !is_stored {
        leave_unstored(&mut new, style.single_games)?;
    }
    let printer = Printer::new(style, files, &new.run, output::print)?;
    new.run.settings.setup.rules.taps = printer.taps();
    printer.start(&new.run).map_or(Ok(()), output::print)?;
    let mut listener = PairsInOrder { printer, is_stored, uncounted: BTreeMap::new() };
    let ended = new.play(&control, &mut listener)?;
    let is_finished = ended.run.state() == State::Finished;
    let printed =
        output::print(listener.printer.finish(&ended.run, is_finished, ended.cause.error()));
    let exit = match ended.cause {
        _ if is_stored => end_stored(&ended, &control),
        Cause::BrokeOff(error) | Cause::Faults(error) => return Ok(Exit::BrokeOff.because(error)),
        Cause::Cancelled => Exit::Interrupted,
        Cause::Ran => Exit::Done,
    };
    // Games were played, so a failure from here on is not bad input.
    Ok(printed.map_or_else(|error| Exit::BrokeOff.because(error), |()| exit))
}

fn end_stored(ended @ Ended { run, .. }: &Ended, control: &Control) -> Exit {
    remove_engine_copies_if_finished(run)
        .unwrap_or_else(|error| control.warn(format!("{error:#}")));
    // Scripts read standard output, and know no other lines than fastchess's.
    if !run.doubts().is_empty() {
        output::warn(report::RunFindings::new(run).headline);
    }
    play::exit(ended)
}

struct PairsInOrder {
    printer: Printer,
    is_stored: bool,
    uncounted: BTreeMap<u64, Played>,
}

impl Listener for PairsInOrder {
    fn started(&mut self, run: &Run) {
        if self.is_stored {
            let (command, dir) = (report::repeat(run), run.dir.display());
            output::tell(format_args!("{command}\nThe run is kept in {dir}"));
        }
    }

    fn received(&mut self, done: Done) {
        self.uncounted.insert(done.index, done.played);
    }

    fn counted(&mut self, run: &Run, _: &Job, _: &Outcome) -> Result<()> {
        let (_, played) = self.uncounted.pop_first().context("a counted pair never arrived")?;
        output::print(self.printer.add(run, &played)?)?;
        self.printer.check_recovery(&played)
    }

    fn ended(&mut self, ended: &Ended) {
        Terminal::new(true).ended(ended);
    }
}
