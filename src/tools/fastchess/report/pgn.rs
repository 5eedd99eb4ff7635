//! The file of `-pgnout`, which grows a game at a time, with fastchess's tags and comments.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::CrcWriter;

use super::output_file::OutputFile;
use super::{NumberedGame, reason, warnings};
use crate::chess::pgn::write_game;
use crate::game::{Ending, FaultKind, Game};
use crate::run::experiment::Settings;
use crate::run::export::{comment, tags};
use crate::tools::fastchess::keys::PgnOut;

const SEVEN_TAG_ROSTER: usize = 7;

pub struct PgnFile {
    spec: PgnOut,
    file: OutputFile,
    /// Of all that the file holds.
    crc: CrcWriter<io::Sink>,
}

impl PgnFile {
    pub fn open(spec: PgnOut) -> Result<Self> {
        let file = OutputFile::open("-pgnout", &spec.file, spec.append)?;
        let mut crc = CrcWriter::new(io::sink());
        if spec.crc32 && Path::new(&spec.file).is_file() {
            (File::open(&spec.file).and_then(|mut so_far| io::copy(&mut so_far, &mut crc)))
                .with_context(|| format!("-crc32 cannot read {}", spec.file))?;
        }
        Ok(Self { spec, file, crc })
    }

    /// Adds the game in one write. Under `-crc32` it gives the line with the file's new checksum.
    pub(super) fn add(
        &mut self,
        listed: &NumberedGame,
        settings: &Settings,
    ) -> Result<Option<String>> {
        let (game, (start, moves)) = (listed.game, listed.game.line()?);
        let mut comments = vec!["book".to_owned(); game.start.book_moves.len()];
        comments.extend((0..game.plies.len()).map(|index| self.comment(game, index)));
        if let Some(last) = comments.last_mut().filter(|_| !game.plies.is_empty()) {
            *last += &format!(", {}", reason(&game.summary));
        }
        let (tags, mut text) = (self.tags(listed, settings), Vec::new());
        let line = moves.into_iter().zip(
            comments.into_iter().map(|comment| Some(comment).filter(|_| !self.spec.is_minimal)),
        );
        write_game(self.spec.notation, &mut text, &tags, &start, line, game.summary.result())?;
        let name = &self.spec.file;
        self.file.write(&text)?;
        self.crc.write_all(&text)?;
        Ok(self.spec.crc32.then(|| format!("File {name} has CRC32: {:#x}", self.crc.crc().sum())))
    }

    fn tags(&self, listed: &NumberedGame, settings: &Settings) -> Vec<(&'static str, String)> {
        let players = listed.engines.map(|it| (it, settings.engines()[it].name.clone()));
        let mut tags = tags(settings, listed.game, listed.round.to_string(), players);
        let is_illegal = listed.game.summary.ending == Ending::Fault(FaultKind::IllegalMove);
        for (name, value) in &mut tags {
            match (*name, &self.spec.event, &self.spec.site) {
                ("Event", Some(given), _) | ("Site", _, Some(given)) => value.clone_from(given),
                // OpenBench looks for these words, which the PGN standard does not have.
                ("Termination", ..) if is_illegal => *value = "illegal move".into(),
                _ => {}
            }
        }
        tags.truncate(if self.spec.is_minimal { SEVEN_TAG_ROSTER } else { usize::MAX });
        tags
    }

    /// `+0.31/9 0.050s, n=5012, sd=14`. As in fastchess, a figure that the engine omits is 0.
    fn comment(&self, game: &Game, index: usize) -> String {
        let (ply, output) = (&game.plies[index], game.search_output.get(index).map_or("", |it| it));
        let scored = warnings::last_score(output);
        let mut parts = vec![comment(ply)];
        if let Some(left) = game.time_left.get(index).filter(|_| self.spec.time_left) {
            parts.push(format!("tl={:.3}s", left.as_secs_f64()));
        }
        if self.spec.latency {
            let ms = f64::from(ply.millis) - warnings::last_figure(output, "time") as f64;
            parts.push(format!("latency={:.3}s", ms / 1000.0));
        }
        for (name, label) in &self.spec.figures {
            parts.push(format!("{label}={}", warnings::last_figure(output, name)));
        }
        if self.spec.pv {
            let pv = scored.iter().flat_map(|(_, info)| info.pv()).map(|step| step.to_string());
            parts.push(format!("pv=\"{}\"", pv.collect::<Vec<_>>().join(" ")));
        }
        for pattern in &self.spec.match_lines {
            let line = output.lines().rfind(|line| pattern.matches(line));
            parts.extend(line.map(|line| format!("line=\"{line}\"")));
        }
        parts.join(", ")
    }
}
