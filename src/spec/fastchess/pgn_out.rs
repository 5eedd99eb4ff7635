//! What `-pgnout` asks for.

use std::time::SystemTime;

use anyhow::{Result, ensure};

use super::flag::Flag;

/// The figures of an `info` line that a comment can give, in fastchess's order, with their labels.
const FIGURES: [(&str, &str); 5] = [
    ("nodes", "n"),
    ("seldepth", "sd"),
    ("nps", "nps"),
    ("hashfull", "hashfull"),
    ("tbhits", "tbhits"),
];

#[derive(Clone, Default)]
pub struct PgnOut {
    pub file: String,
    pub append: bool,
    /// Each as UCI names it, and as the comment does.
    pub figures: Vec<(&'static str, &'static str)>,
    pub pv: bool,
    pub match_lines: Vec<LinePattern>,
    /// These three come from flags of their own.
    pub event: Option<String>,
    pub site: Option<String>,
    pub crc32: bool,
}

/// The regular expressions that `match_line=` is given in practice: `[^]TEXT[.*]`.
#[derive(Clone)]
pub struct LinePattern {
    text: String,
    at_start: bool,
}

impl PgnOut {
    pub(super) fn read(flag: Flag) -> Result<Self> {
        let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let now = now.replace(['-', ':', 'Z'], "").replace('T', "_");
        let mut pgn =
            Self { file: format!("fastchess_{now}.pgn"), append: true, ..Self::default() };
        let mut wanted = Vec::new();
        let is_figure = |key| FIGURES.iter().any(|(name, _)| *name == key);
        for (index, word) in flag.words.iter().enumerate() {
            match word.split_once('=') {
                Some(("file", file)) => pgn.file = file.to_owned(),
                Some(("append", value @ ("true" | "false"))) => pgn.append = value == "true",
                Some(("pv", value @ ("true" | "false"))) => pgn.pv = value == "true",
                Some((key, "true")) if is_figure(key) => wanted.push(key),
                Some((key, "false")) if is_figure(key) => wanted.retain(|other| *other != key),
                Some(("match_line", pattern)) => pgn.match_lines.push(LinePattern::read(pattern)?),
                Some(("notation", "san") | ("min" | "timeleft" | "latency", "false")) => {}
                // cutechess-cli's form: the file, and `fi` for finished games only.
                None if index == 0 => pgn.file = word.clone(),
                None if word == "fi" => {}
                _ => return Err(flag.refuse(word)),
            }
        }
        pgn.figures = FIGURES.into_iter().filter(|(name, _)| wanted.contains(name)).collect();
        Ok(pgn)
    }

    /// Whether comments hold more than a run stores.
    pub fn needs_search_output(&self) -> bool {
        self.pv || !self.figures.is_empty() || !self.match_lines.is_empty()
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
