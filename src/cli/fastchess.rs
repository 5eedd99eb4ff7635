//! `plylab fastchess`: runs a pasted command line as an ordinary run, and prints its lines.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result};

use super::play::{self, Terminal};
use super::{Exit, output, signals};
use crate::report::fastchess::Printer;
use crate::report::{self, export};
use crate::run::{self, Ended, Listener, Run};
use crate::runner::{Job, Outcome};
use crate::spec::fastchess::{self, FastchessSpec, PgnOut};

const FLAGS: &str = "\
It takes, with fastchess's meanings and defaults:
  -engine, -each   cmd= name= dir= args= arg= option.NAME= tc= st= nodes= depth= plies= timemargin=
  -rounds N  -games N  -repeat  -concurrency N  -use-affinity  -recover  -srand N
  -tournament roundrobin|gauntlet  -variant standard|fischerandom
  -openings file= format= order= plies= start=
  -sprt elo0= elo1= alpha= beta= model=
  -resign movecount= score= twosided=  -draw movenumber= movecount= score=  -maxmoves N  -tb DIRS
  -pgnout file= append=  -output format=  -ratinginterval N  -scoreinterval N  -autosaveinterval N
  -startup-ms N  -ucinewgame-ms N  -ping-ms N";

#[derive(clap::Args)]
#[command(after_help = FLAGS)]
pub struct Args {
    /// The arguments of fastchess or cutechess-cli
    #[arg(value_name = "ARGS", required = true, allow_hyphen_values = true)]
    line: Vec<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let FastchessSpec { spec, style, pgn, warning } = fastchess::read(&args.line)?;
    warning.into_iter().for_each(output::warn);
    let control = signals::control(true)?;
    let new = run::prepare(&spec, &control)?;
    let pgn = pgn.as_ref().map(|pgn| open(pgn).map(|file| (pgn, file))).transpose()?;
    let mut printer = Printer::new(style, &new.run.settings);
    let ended = new.play(&control, &mut printer)?;
    let closed = [
        pgn.map_or(Ok(()), |(pgn, file)| write_pgn(pgn, file, &ended)),
        output::print(printer.finish(&ended.run)),
    ];
    // Scripts read standard output, and know no other lines than fastchess's.
    if !ended.run.summary().doubts.is_empty() {
        output::warn(report::brief(&ended.run).document.headline);
    }
    let exit = play::exit(&ended);
    // Games were played, so a failure from here on is not bad input.
    Ok(closed.into_iter().find_map(Result::err).map_or(exit, |error| Exit::BrokeOff.because(error)))
}

impl Listener for Printer {
    fn started(&mut self, run: &Run) {
        output::tell(format_args!(
            "{}\nThe run is kept in {}",
            report::repeat(run),
            run.dir.display()
        ));
    }

    fn counted(&mut self, run: &Run, job: &Job, outcome: &Outcome) -> Result<()> {
        output::print(self.count(run, job, outcome))?;
        self.check_recovery(outcome)
    }

    fn ended(&mut self, ended: &Ended) {
        Terminal::new(true).ended(ended);
    }
}

/// Opened before the first game, so that a wrong path costs nothing, but emptied only at the end.
fn open(pgn: &PgnOut) -> Result<File> {
    let file = File::options().create(true).append(true).open(&pgn.file);
    file.with_context(|| format!("-pgnout cannot write to {}", pgn.file))
}

fn write_pgn(pgn: &PgnOut, file: File, ended: &Ended) -> Result<()> {
    let write = || {
        if !pgn.append && file.metadata()?.is_file() {
            file.set_len(0)?;
        }
        let mut out = BufWriter::new(&file);
        export::pgn(&ended.run, ended.store.reader(), &mut out)?;
        anyhow::Ok(out.flush()?)
    };
    write().with_context(|| format!("-pgnout cannot write to {}", pgn.file))
}
