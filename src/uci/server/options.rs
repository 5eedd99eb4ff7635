//! UCI options: every parameter under its own key, and the usual ones.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};

use crate::engine::{PARAMETERS, ParamKind, Params, parameter};

const HASH_KEY: &str = "hash.size_mb";

pub struct ServerOptions {
    pub params: Params,
    pub chess960: bool,
    /// `bestmove` names the reply to ponder on.
    pub ponder: bool,
}

impl ServerOptions {
    pub fn declarations(&self) -> Result<String> {
        let mut lines = String::new();
        writeln!(lines, "option name Hash {}", self.declaration(HASH_KEY)?)?;
        writeln!(lines, "option name Threads type spin default 1 min 1 max 1")?;
        writeln!(lines, "option name UCI_Chess960 type check default false")?;
        writeln!(lines, "option name Ponder type check default false")?;
        for key in PARAMETERS.iter().map(|known| known.key) {
            writeln!(lines, "option name {key} {}", self.declaration(key)?)?;
        }
        Ok(lines)
    }

    /// UCI has no type for fractions or lists, so those are strings.
    fn declaration(&self, key: &str) -> Result<String> {
        let value = self.params.get(key)?;
        Ok(match parameter(key)?.kind {
            ParamKind::Bool => format!("type check default {value}"),
            ParamKind::Integer { min, max } => {
                format!("type spin default {value} min {min} max {max}")
            }
            ParamKind::Choice(names) => {
                format!("type combo default {value} var {}", names.join(" var "))
            }
            _ => format!("type string default {value}"),
        })
    }

    /// Takes what follows `setoption`.
    pub fn set(&mut self, arguments: &str) -> Result<()> {
        let (name, value) = arguments
            .strip_prefix("name")
            .and_then(|rest| rest.split_once("value"))
            .context("expected setoption name NAME value VALUE")?;
        let (name, value) = (name.trim(), value.trim().to_owned());
        let switch = || {
            let switch = value.to_ascii_lowercase().parse::<bool>();
            switch.with_context(|| format!("{name} is true or false"))
        };
        match name.to_ascii_lowercase().as_str() {
            "hash" => self.params.set(HASH_KEY, &value)?,
            "threads" => ensure!(value == "1", "the search uses one thread, not {value}"),
            "uci_chess960" => self.chess960 = switch()?,
            "ponder" => self.ponder = switch()?,
            _ => self.params.set(name, &value)?,
        }
        Ok(())
    }
}
