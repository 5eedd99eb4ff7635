//! What `-pgnout` asks for.

use anyhow::{Result, ensure};

use super::files::now;
use super::flag::Flag;
use crate::chess::pgn::Notation;

/// The figures of an `info` line that a comment can give, in fastchess's order, with their labels.
const FIGURES: [(&str, &str); 5] = [
    ("nodes", "n"),
    ("seldepth", "sd"),
    ("nps", "nps"),
    ("hashfull", "hashfull"),
    ("tbhits", "tbhits"),
];

#[derive(Default)]
pub struct PgnOut {
    /// Without `-pgnout` none is written.
    pub is_wanted: bool,
    pub file: String,
    pub append: bool,
    /// Each as UCI names it, and as the comment does.
    pub figures: Vec<(&'static str, &'static str)>,
    pub pv: bool,
    pub time_left: bool,
    pub latency: bool,
    /// No comments, and only the tags that every game has.
    pub is_minimal: bool,
    pub notation: Notation,
    pub match_lines: Vec<LinePattern>,
    /// These three come from flags of their own.
    pub event: Option<String>,
    pub site: Option<String>,
    pub crc32: bool,
}

/// The regular expressions that `match_line=` is given in practice: `[^]TEXT[.*]`.
pub struct LinePattern {
    text: String,
    at_start: bool,
}

impl PgnOut {
    pub(super) fn read(&mut self, flag: Flag) -> Result<()> {
        self.file = format!("fastchess_{}.pgn", now());
        (self.is_wanted, self.append) = (true, true);
        let mut wanted = Vec::new();
        let is_figure = |key| FIGURES.iter().any(|(name, _)| *name == key);
        for (index, word) in flag.words.iter().enumerate() {
            match word.split_once('=') {
                Some(("file", file)) => self.file = file.to_owned(),
                Some((key @ "append", value)) => self.append = flag.value_of(key, value)?,
                Some((key @ "pv", value)) => self.pv = flag.value_of(key, value)?,
                Some((key @ "timeleft", value)) => self.time_left = flag.value_of(key, value)?,
                Some((key @ "latency", value)) => self.latency = flag.value_of(key, value)?,
                Some((key @ "min", value)) => self.is_minimal = flag.value_of(key, value)?,
                Some((key, "true")) if is_figure(key) => wanted.push(key),
                Some((key, "false")) if is_figure(key) => wanted.retain(|other| *other != key),
                Some(("match_line", pattern)) => self.match_lines.push(LinePattern::read(pattern)?),
                Some(("notation", "san")) => self.notation = Notation::San,
                Some(("notation", "lan")) => self.notation = Notation::Long,
                Some(("notation", "uci")) => self.notation = Notation::Uci,
                // cutechess-cli's form: the file, `min`, and `fi` for finished games only.
                None if index == 0 => self.file = word.clone(),
                None if word == "min" => self.is_minimal = true,
                None if word == "fi" => {}
                _ => return Err(flag.refuse(word)),
            }
        }
        self.figures = FIGURES.into_iter().filter(|(name, _)| wanted.contains(name)).collect();
        Ok(())
    }

    /// Whether comments hold more than a run stores.
    pub fn needs_search_output(&self) -> bool {
        let has_lists = !self.figures.is_empty() || !self.match_lines.is_empty();
        self.pv || self.time_left || self.latency || has_lists
    }
}

impl LinePattern {
    fn read(pattern: &str) -> Result<Self> {
        let text = pattern.strip_prefix('^').unwrap_or(pattern);
        let text = text.strip_suffix(".*").unwrap_or(text);
        ensure!(
            !text.contains(|letter| r"\^$.|?*+()[]{}".contains(letter)),
            "cannot honour -pgnout match_line={pattern}; it takes plain text, with ^ before it or \
             .* after it"
        );
        Ok(Self { text: text.into(), at_start: pattern.starts_with('^') })
    }

    pub fn matches(&self, line: &str) -> bool {
        if self.at_start { line.starts_with(&self.text) } else { line.contains(&self.text) }
    }
}
