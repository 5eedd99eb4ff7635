//! The files that a line asks for beside the PGN: `-epdout`, `-log` and `stderr=`.

use std::time::SystemTime;

use anyhow::{Result, ensure};

use super::PgnOut;
use super::flag::Flag;

#[derive(Default)]
pub struct Files {
    pub pgn: PgnOut,
    pub epd: Option<EpdOut>,
    pub log: Option<LogOut>,
    /// An engine's name, and the file that its standard error is added to.
    pub errors: Vec<(String, String)>,
}

pub struct EpdOut {
    pub file: String,
    pub append: bool,
    /// cutechess-cli writes FEN, and fastchess EPD with the two counters as operations.
    pub as_fen: bool,
}

pub struct LogOut {
    pub file: String,
    pub append: bool,
    pub compress: bool,
    pub level: LogLevel,
    /// Whether it holds the engines' traffic.
    pub has_traffic: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum LogLevel {
    Trace,
    Info,
    Warn,
    Err,
    Fatal,
}

impl EpdOut {
    pub(super) fn read(flag: Flag) -> Result<Self> {
        if let [file] = flag.words
            && !file.contains('=')
        {
            return Ok(Self { file: file.clone(), append: true, as_fen: true });
        }
        let [file, append] = flag.settings([("file", ""), ("append", "true")])?;
        let file = if file.is_empty() { format!("fastchess_{}.epd", now()) } else { file.into() };
        Ok(Self { file, append: flag.value_of("append", append)?, as_fen: false })
    }
}

impl LogOut {
    pub(super) fn read(flag: Flag) -> Result<Self> {
        let [file, level, append, compress, realtime, engine] = flag.settings([
            ("file", ""),
            ("level", "warn"),
            ("append", "true"),
            ("compress", "false"),
            ("realtime", "true"),
            ("engine", "false"),
        ])?;
        ensure!(!file.is_empty(), "-log needs file=");
        flag.only("realtime", realtime, &["true", "false"])?;
        let compress = flag.value_of("compress", compress)?;
        Ok(Self {
            file: if compress { format!("{file}{}.gz", now()) } else { file.into() },
            append: flag.value_of("append", append)?,
            compress,
            level: flag.value_of("level", level)?,
            has_traffic: flag.value_of("engine", engine)?,
        })
    }
}

/// `20260131_221500`, for the name of a file.
pub(super) fn now() -> String {
    let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    now.replace(['-', ':', 'Z'], "").replace('T', "_")
}
