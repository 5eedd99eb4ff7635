//! `plylab fastchess`: runs a pasted command line as an ordinary run, and prints its lines.

mod engines;
mod flag;
mod lines;
mod translate;

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result, bail};
use clap::Parser;

use super::play::Ended;
use super::{Cli, Command, Exit, config, output};
use crate::report::export;
use lines::Printer;
use translate::{PgnOut, Translation};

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
    let translation = Translation::of(&args.line)?;
    let native = translation.native()?;
    translation.notes().for_each(output::warn);
    output::tell(shell_words::join(&native));
    let parsed = Cli::try_parse_from(native.iter().map(String::as_str).chain(["--quiet"]));
    let command = parsed.map_err(config::one_line)?.command;
    let (launch, plan) = match &command {
        Command::Test(args) => args.launch()?,
        Command::Match(args) => args.launch()?,
        _ => bail!("the line is neither a test nor a match"),
    };
    let pgn = translation.pgn.as_ref().map(|pgn| open(pgn).map(|file| (pgn, file))).transpose()?;
    let sitting = launch.start(plan)?;
    output::tell(format_args!("The run is kept in {}", sitting.run.dir.display()));

    let mut printer = Printer::new(translation.style, &sitting.run.settings);
    let ended = sitting.play(&mut |_, job, outcome| printer.count(job, outcome));
    let closed = [
        pgn.map_or(Ok(()), |(pgn, file)| write_pgn(pgn, file, &ended)),
        printer.finish(&ended.run),
        ended.report().map(drop),
    ];
    let exit = ended.exit();
    // Games were played, so a failure from here on is not bad input.
    Ok(closed.into_iter().find_map(Result::err).map_or(exit, |error| Exit::BrokeOff.because(error)))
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
