//! Test suites: EPD files read as problems, with an account of the lines that are of no use.

mod problem;
mod stored;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};

use super::{Epd, Lines, is_comment};
pub use problem::Problem;

const MAX_BYTES: u64 = 256 << 20;
/// Problems and skipped lines together.
const MAX_LINES: usize = 1_000_000;

const BUILT_IN: [(&str, &str); 3] = [
    ("tactics.epd", include_str!("../../../suites/tactics.epd")),
    ("mates.epd", include_str!("../../../suites/mates.epd")),
    ("zugzwangs.epd", include_str!("../../../suites/zugzwangs.epd")),
];

#[derive(Debug, Default)]
pub struct Suite {
    pub problems: Vec<Problem>,
    pub skipped: Vec<Skipped>,
    /// What was repaired, each with its file and line.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub file: String,
    pub line: u64,
    pub reason: String,
}

/// The positions of an EPD file, whether or not it gives answers. `skip` hears of the other lines.
pub fn positions(file: &Path, chess960: bool, skip: &mut dyn FnMut(String)) -> Result<Vec<Chess>> {
    let (mut lines, mut positions) = (Lines::open(file, MAX_BYTES)?, Vec::new());
    while lines.advance()? {
        let (text, name, line) = (lines.current(), lines.name(), lines.number());
        ensure!(line <= MAX_LINES as u64, "{name}: more than the limit of {MAX_LINES} lines");
        match Epd::parse(text, chess960) {
            _ if is_comment(text) => {}
            Ok(epd) if !epd.position.legal_moves().is_empty() => positions.push(epd.position),
            Ok(_) => skip(format!("skipped {name}:{line}: there is no legal move")),
            Err(error) => skip(format!("skipped {name}:{line}: {error:#}")),
        }
    }
    ensure!(!positions.is_empty(), "{}: there is no usable position in it", file.display());
    Ok(positions)
}

impl Suite {
    /// The problems of `files`, in order; with no files, the built-in suites. A file with nothing
    /// usable is an error.
    pub fn load(files: &[PathBuf], chess960: bool) -> Result<Self> {
        let mut suite = Self::default();
        for path in files {
            suite.read(Lines::open(path, MAX_BYTES)?, chess960)?;
        }
        if files.is_empty() {
            for (name, text) in BUILT_IN {
                suite.read(Lines::new(name, text.as_bytes()), chess960)?;
            }
        }
        Ok(suite)
    }

    fn read(&mut self, mut lines: Lines, chess960: bool) -> Result<()> {
        let (problems_before, skipped_before) = (self.problems.len(), self.skipped.len());
        let file = lines.name().to_owned();
        while lines.advance()? {
            let (text, line) = (lines.current(), lines.number());
            if is_comment(text) {
                continue;
            }
            ensure!(
                self.problems.len() + self.skipped.len() < MAX_LINES,
                "{file}:{line}: the suites hold more than the limit of {MAX_LINES} positions"
            );
            if let Err(error) = self.add(text, &file, line, chess960) {
                let reason = format!("{error:#}");
                self.skipped.push(Skipped { file: file.clone(), line, reason });
            }
        }
        if self.problems.len() == problems_before {
            match self.skipped.get(skipped_before) {
                Some(first) => bail!("{first}; no line of the file is usable"),
                None => bail!("{file}: the file holds no positions"),
            }
        }
        Ok(())
    }

    fn add(&mut self, text: &str, file: &str, line: u64, chess960: bool) -> Result<()> {
        let epd = Epd::parse_typed(text, chess960)?;
        self.problems.push(Problem::new(&epd, file, line)?);
        if epd.dropped_castling {
            let repair = "dropped a castling right whose king or rook is not in place";
            self.warnings.push(format!("{file}:{line}: {repair}"));
        }
        Ok(())
    }
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.reason)
    }
}

#[cfg(test)]
mod tests;
