//! Results go to standard output, warnings to standard error; a closed pipe is no panic.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use anyhow::{Context, Result, ensure};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::control::{Cancel, Control, Notice};
use crate::render::{self, Document, printable};
use crate::request::Format;
use crate::store::DATABASE;

/// Every bar belongs to this one display, so that a line can be printed above them.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Prints a result and a line end.
pub fn print(result: impl Display) -> Result<()> {
    BARS.suspend(|| stream(None, |out| Ok(writeln!(out, "{result}")?)))
}

/// Lets `write` fill `file`, or standard output. A reader that has gone, such as `head`, is no error.
pub fn stream(
    file: Option<&Path>,
    write: impl FnOnce(&mut BufWriter<Box<dyn Write>>) -> Result<()>,
) -> Result<()> {
    file.map(check_output).transpose()?;
    let name = file.map_or("standard output".into(), |file| file.display().to_string());
    let cannot = || format!("cannot write to {name}");
    let target: Box<dyn Write> = match file {
        Some(file) => Box::new(File::create(file).with_context(cannot)?),
        None => Box::new(io::stdout().lock()),
    };
    let mut out = BufWriter::with_capacity(1 << 16, target);
    let Err(error) = write(&mut out).and_then(|()| Ok(out.flush()?)) else { return Ok(()) };
    let cause = match error.downcast_ref::<csv::Error>().map(csv::Error::kind) {
        Some(csv::ErrorKind::Io(cause)) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    match cause.map(io::Error::kind) {
        Some(io::ErrorKind::BrokenPipe) => Ok(()),
        Some(_) => Err(error.context(cannot())),
        None => Err(error),
    }
}

/// Writes a command's one result to `file`, or to standard output.
pub fn write_document(
    file: Option<&Path>,
    format: Format,
    document: &Document,
    findings: &impl Serialize,
) -> Result<()> {
    let text = match format {
        Format::Text => render::text_in_full(document),
        Format::Json => serde_json::to_string_pretty(findings)?,
        format => render::document(document, format),
    };
    stream(file, |out| Ok(writeln!(out, "{}", text.trim_end())?))
}

/// Refuses to write over a run's games, or into a folder that is not there.
pub fn check_output(file: &Path) -> Result<()> {
    let is_a_run = file.canonicalize().is_ok_and(|file| file.ends_with(DATABASE));
    ensure!(!is_a_run, "--output would overwrite a run's {DATABASE}");
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
    folder
        .map(Path::metadata)
        .transpose()
        .with_context(|| format!("cannot write to {}", file.display()))?;
    Ok(())
}

/// Whether `file` exists and is one of `inputs`, under any name.
pub fn is_among(file: &Path, inputs: &[PathBuf]) -> bool {
    let is_same = |file| inputs.iter().flat_map(|input| input.canonicalize()).any(|it| it == file);
    file.canonicalize().is_ok_and(is_same)
}

/// Prints `findings` under `--json`, and else their text.
pub fn show(as_json: bool, findings: &impl Serialize, text: impl Display) -> Result<()> {
    if as_json { print_json(findings) } else { print(text) }
}

pub fn print_json(result: &impl Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(result)?)
}

/// A line on standard error. The terminal may have closed, which must not stop a run.
pub fn tell(line: impl Display) {
    let _ = BARS.suspend(|| writeln!(io::stderr().lock(), "{line}"));
}

pub fn warn(line: impl Display) {
    tell(format_args!("warning: {line}"));
}

/// Shows the notices of long work on standard error.
pub fn control(quiet: bool) -> Control {
    let bar = Mutex::new(None);
    Control::new(Cancel::default(), move |notice| match notice {
        Notice::Progress(_) | Notice::Steps(_) if quiet => {}
        Notice::Steps(steps) => {
            bar.lock().into_iter().for_each(|mut bar| draw_steps(&mut bar, steps))
        }
        Notice::Progress(line) => tell(printable(&line)),
        Notice::Warning(line) => warn(render::printable_lines(&line)),
    })
}

/// A bar of `steps` steps on standard error, if that is a terminal.
pub fn new_bar(steps: u64) -> Option<ProgressBar> {
    (!BARS.is_hidden()).then(|| BARS.add(ProgressBar::new(steps)))
}

fn draw_steps(bar: &mut Option<ProgressBar>, steps: Option<(u64, u64, &str)>) {
    let Some((done, total, unit)) = steps else {
        return bar.take().into_iter().for_each(|bar| bar.finish_and_clear());
    };
    if bar.is_none() {
        let template = match total {
            0 => format!("{{spinner}} {{human_pos}} {unit}"),
            _ => format!("{{bar:30}} {{human_pos}} of {{human_len}} {unit}, {{eta}} left"),
        };
        *bar = new_bar(total)
            .zip(ProgressStyle::with_template(&template).ok())
            .map(|(bar, style)| bar.with_style(style));
    }
    bar.iter().for_each(|bar| bar.set_position(done));
}
