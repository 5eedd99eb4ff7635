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
use crate::run::export::{clock, comment};
use crate::tools::fastchess::keys::PgnOut;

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
        let (tags, mut text) = (self.tags(listed, settings, moves.len()), Vec::new());
        let line = moves.into_iter().zip(
            comments.into_iter().map(|comment| Some(comment).filter(|_| !self.spec.is_minimal)),
        );
        write_game(self.spec.notation, &mut text, &tags, &start, line, game.summary.result())?;
        let name = &self.spec.file;
        self.file.write(&text)?;
        self.crc.write_all(&text)?;
        Ok(self.spec.crc32.then(|| format!("File {name} has CRC32: {:#x}", self.crc.crc().sum())))
    }

    fn tags(
        &self,
        listed: &NumberedGame,
        settings: &Settings,
        plies: usize,
    ) -> Vec<(&'static str, String)> {
        let [white, black] = listed.engines.map(|engine| &settings.engines()[engine]);
        let (summary, event) =
            (&listed.game.summary, format!("plylab {}", settings.plan.command()));
        let termination = match summary.ending {
            // OpenBench looks for this word, which the PGN standard does not have.
            Ending::Fault(FaultKind::IllegalMove) => "illegal move",
            ending => ending.termination(),
        };
        let fault = listed.game.fault.as_ref().and_then(|fault| fault.detail.lines().next());
        let details = fault.map(|detail| format!(": {detail:.180}")).unwrap_or_default();
        let mut tags = vec![
            ("Event", self.spec.event.clone().unwrap_or(event)),
            ("Site", self.spec.site.clone().unwrap_or("?".into())),
            ("Date", format!("{:.10}", settings.started).replace('-', ".")),
            ("Round", listed.round.to_string()),
            ("White", white.name.clone()),
            ("Black", black.name.clone()),
            ("Result", summary.result().into()),
        ];
        if self.spec.is_minimal {
            return tags;
        }
        tags.extend([
            ("PlyCount", plies.to_string()),
            ("Termination", termination.into()),
            ("TerminationDetails", format!("{}{details}", summary.ending.name())),
        ]);
        match [clock(&white.limit), clock(&black.limit)] {
            [white, black] if white == black => tags.push(("TimeControl", white)),
            [white, black] => {
                tags.extend([("WhiteTimeControl", white), ("BlackTimeControl", black)])
            }
        }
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
