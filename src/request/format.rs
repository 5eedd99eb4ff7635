//! The forms in which commands write their results. Each command takes some of them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Setting, keys};

#[derive(
    Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Format {
    #[strum(to_string = "text", serialize = "table")]
    Text,
    #[strum(to_string = "markdown", serialize = "md")]
    Markdown,
    Json,
    Csv,
    Pgn,
    Epd,
    Html,
    /// `FEN | score | result` lines.
    Positions,
    /// UCI traffic.
    Log,
    /// The form of the book inside the binary.
    BuiltIn,
}

impl Format {
    /// Those of a command whose result is one document.
    const DOCUMENTS: &[Self] = &[Self::Text, Self::Markdown, Self::Json, Self::Html];

    /// A reader of the names of these formats.
    pub fn among(allowed: &'static [Self]) -> impl Fn(&str) -> Result<Self> + Clone {
        move |text| {
            text.parse().ok().filter(|format| allowed.contains(format)).with_context(|| {
                let names: Vec<&str> = allowed.iter().map(<&str>::from).collect();
                format!("expected one of {}", names.join(", "))
            })
        }
    }

    /// The one asked for, else the one that the file's ending names, else the first allowed.
    pub fn choose(asked: Option<Self>, file: Option<&Path>, allowed: &'static [Self]) -> Self {
        let by_ending = || Self::among(allowed)(file?.extension()?.to_str()?).ok();
        asked.or_else(by_ending).unwrap_or(allowed[0])
    }
}

keys! {
    /// How and where a command writes its one document.
    pub struct DocumentSpec {
        /// How to write the findings [default: by the ending of --output, else text]
        format: Setting<Format> = one("text|markdown|json|html", Format::among(Format::DOCUMENTS)),
        /// The same as --format json
        json: bool = switch().not_from_project(&["json"]),
        /// Write to this file in place of standard output
        pub output: Setting<PathBuf> = path("FILE"),
        /// Show no progress
        pub quiet: bool = switch(),
    }
}

impl DocumentSpec {
    pub fn format(&self) -> Result<Format> {
        ensure!(!(self.json && self.format.is_set()), "give --json or --format, not both");
        let asked = self.format.get().or(self.json.then_some(Format::Json));
        Ok(Format::choose(asked, self.output.get().as_deref(), Format::DOCUMENTS))
    }
}
