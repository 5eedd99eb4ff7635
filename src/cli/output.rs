//! Results go to standard output, warnings to standard error; a closed pipe is no panic.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Context, Result};

/// Prints a result and a line end. A reader that has gone, such as `head`, is no error.
pub fn print(result: impl Display) -> Result<()> {
    match writeln!(io::stdout().lock(), "{result}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn print_json(result: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(result)?)
}

/// A line on standard error. The terminal may have closed, which must not stop a run.
pub fn tell(line: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{line}");
}

pub fn warn(line: impl Display) {
    tell(format_args!("warning: {line}"));
}
