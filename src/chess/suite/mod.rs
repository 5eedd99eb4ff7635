//! Test suites: EPD files read as problems, with an account of the lines that are of no use.

mod points;
mod problem;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};

use super::{Epd, epd_records, starts_with_board};
use crate::input::{LineReader, LineWarnings};
pub use problem::Problem;

const MAX_BYTES: u64 = 256 << 20;
/// Problems and skipped lines together.
const MAX_POSITIONS: usize = 1_000_000;
/// Lines of one file that hold no board; with more, it is some other kind of file.
const MAX_OTHER_LINES: usize = 10_000;

const BUILT_IN: [(&str, &str); 3] = [
    ("tactics.epd", include_str!("../../../suites/tactics.epd")),
    ("mates.epd", include_str!("../../../suites/mates.epd")),
    ("zugzwangs.epd", include_str!("../../../suites/zugzwangs.epd")),
];

#[derive(Debug, Default)]
pub struct Suite {
    pub problems: Vec<Problem>,
    pub skipped: Vec<Skipped>,
    /// What was repaired or ignored, each with its file and line.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, derive_more::Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[display("{file}:{line}: {reason}")]
pub struct Skipped {
    pub file: String,
    pub line: u64,
    pub reason: String,
}

/// The records of a file, not yet parsed, so that one past the limits is refused at once.
struct EpdFile {
    name: String,
    /// Each with its line.
    records: Vec<(u64, Box<str>)>,
    warnings: LineWarnings,
}

impl EpdFile {
    /// `room` is what other files have left of the limit on positions.
    fn read(mut lines: LineReader, room: usize) -> Result<Self> {
        let name = lines.name.clone();
        let (mut records, mut warnings) = (Vec::new(), LineWarnings::default());
        let (mut other_lines, mut first_other) = (0, None);
        while lines.advance()? {
            let line = lines.number;
            for record in epd_records(&lines.current, line, &mut warnings) {
                if !starts_with_board(&record) {
                    other_lines += 1;
                    let first = *first_other.get_or_insert(line);
                    ensure!(
                        other_lines <= MAX_OTHER_LINES,
                        "{name}:{first}: this line is no FEN, and the file has more than the limit \
                         of {MAX_OTHER_LINES} such lines; a suite is an EPD file"
                    );
                }
                records.push((line, record.into()));
            }
            ensure!(
                records.len() <= room,
                "{name}:{line}: more than the limit of {MAX_POSITIONS} positions; use a part of them"
            );
        }
        Ok(Self { name, records, warnings })
    }
}

/// The positions of an EPD file, whether or not it gives answers. `warn` hears of the other lines.
pub fn positions(file: &Path, chess960: bool, warn: &mut dyn FnMut(String)) -> Result<Vec<Chess>> {
    let EpdFile { name, records, warnings } =
        EpdFile::read(LineReader::open(file, MAX_BYTES)?, MAX_POSITIONS)?;
    warnings.messages(&name).into_iter().for_each(&mut *warn);
    let mut positions = Vec::new();
    for (line, text) in records {
        match Epd::parse(&text, chess960, false) {
            Ok(epd) if !epd.position.legal_moves().is_empty() => positions.push(epd.position),
            Ok(_) => warn(format!("skipped {name}:{line}: there is no legal move")),
            Err(error) => warn(format!("skipped {name}:{line}: {error:#}")),
        }
    }
    ensure!(!positions.is_empty(), "{name}: there is no usable position in it");
    Ok(positions)
}

impl Suite {
    /// The problems of `files`, in order; with no files, the built-in suites. A file with nothing
    /// usable is an error.
    pub fn load(files: &[PathBuf], chess960: bool) -> Result<Self> {
        if files.is_empty() {
            let built_in = BUILT_IN.map(|(name, text)| Ok(LineReader::new(name, text.as_bytes())));
            return Self::read(built_in, chess960);
        }
        Self::read(files.iter().map(|path| LineReader::open(path, MAX_BYTES)), chess960)
    }

    fn read(sources: impl IntoIterator<Item = Result<LineReader>>, chess960: bool) -> Result<Self> {
        let (mut files, mut room) = (Vec::new(), MAX_POSITIONS);
        for lines in sources {
            let file = EpdFile::read(lines?, room)?;
            room -= file.records.len();
            files.push(file);
        }
        let mut suite = Self::default();
        files.into_iter().try_for_each(|file| suite.add(file, chess960))?;
        Ok(suite)
    }

    fn add(&mut self, file: EpdFile, chess960: bool) -> Result<()> {
        let EpdFile { name, records, mut warnings } = file;
        let (problems_before, skipped_before) = (self.problems.len(), self.skipped.len());
        for (line, text) in records {
            let warn = &mut |what| warnings.add(line, what);
            let problem = Epd::parse(&text, chess960, true).and_then(|epd| {
                let problem = Problem::new(&epd, &name, line, warn)?;
                if epd.dropped_castling {
                    warn("dropped a castling right whose king or rook is not in place");
                }
                epd.doubt().into_iter().for_each(warn);
                Ok(problem)
            });
            match problem {
                Ok(problem) => self.problems.push(problem),
                Err(error) => {
                    let reason = format!("{error:#}");
                    self.skipped.push(Skipped { file: name.clone(), line, reason });
                }
            }
        }
        if self.problems.len() == problems_before {
            match self.skipped.get(skipped_before) {
                Some(first) => bail!("{first}; no line of the file is usable"),
                None => bail!("{name}: the file holds no positions"),
            }
        }
        self.warnings.extend(warnings.messages(&name));
        Ok(())
    }
}

#[cfg(test)]
mod tests;
