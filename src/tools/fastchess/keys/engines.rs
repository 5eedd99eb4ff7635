//! Turns `-engine` and `-each` into engine tokens.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::flag::Flag;
use crate::process::command_line;
use crate::request::{Origin, Token, Tokens};

/// Settings by their plylab key, in order.
type Pairs = Vec<(String, String)>;

const MARGIN: &str = "timemargin";
pub const STDERR: &str = "stderr";
pub const DEBUG: &str = "debug";

#[derive(Default)]
pub struct Engines {
    own: Vec<Pairs>,
    each: Pairs,
}

impl Engines {
    pub fn add(&mut self, flag: Flag) -> Result<()> {
        let tokens = tokens(flag)?;
        if flag.name == "-each" {
            self.each.extend(tokens)
        } else {
            self.own.push(tokens)
        }
        Ok(())
    }

    /// Names as fastchess makes them: the program's file stem, and a number after a repeated one.
    pub fn names(&self) -> Result<Vec<String>> {
        ensure!(self.own.len() >= 2, "give at least two engines, each after -engine");
        let (mut plain, mut names) = (Vec::new(), Vec::new());
        for own in &self.own {
            let cmd = self.value(own, "cmd").context("an -engine has no cmd=")?;
            let stem = Path::new(cmd).file_stem().and_then(|stem| stem.to_str());
            let name = self.value(own, "name").or(stem).unwrap_or(cmd);
            plain.push(name);
            names.push(match plain.iter().filter(|&&other| other == name).count() {
                1 => name.to_owned(),
                count => format!("{name}_{count}"),
            });
        }
        Ok(names)
    }

    /// Each engine's own tokens, and those that they share.
    pub fn tokens(&self) -> Result<(Vec<Tokens>, Tokens)> {
        let token = |flag: &str, (key, value): &(String, String)| {
            (!["name", MARGIN, STDERR, DEBUG].contains(&key.as_str()))
                .then(|| Token::of_key(key, value, Origin::Flag(flag.into())))
        };
        let mut lists = Vec::new();
        for (name, own) in self.names()?.into_iter().zip(&self.own) {
            let has = |key| self.value(own, key).is_some();
            ensure!(
                ["tc", "movetime", "nodes", "depth"].into_iter().any(has),
                "engine \"{name}\" needs a limit: add tc=, st=, nodes= or depth="
            );
            ensure!(
                !(has("tc") && has("movetime")),
                "engine \"{name}\": give tc= or st=, not both"
            );
            // In fastchess `-each` wins over `-engine`; in plylab it is the other way round.
            let stands = |(key, _): &&(String, String)| self.each.iter().all(|(k, _)| k != key);
            let own = own.iter().filter(stands).filter_map(|setting| token("-engine", setting));
            let name = Token::of_key("name", &name, Origin::Flag("-engine".into()));
            lists.push([name].into_iter().chain(own).collect::<Result<_>>()?);
        }
        let each = self.each.iter().filter_map(|setting| token("-each", setting));
        Ok((lists, each.collect::<Result<_>>()?))
    }

    pub fn time_margin_ms(&self) -> Result<u32> {
        let margins: Vec<_> =
            self.own.iter().map(|own| self.value(own, MARGIN).unwrap_or("0")).collect();
        ensure!(
            margins.iter().all(|&margin| margin == margins[0]),
            "cannot honour a different timemargin= for each engine; give one after -each"
        );
        margins[0]
            .parse()
            .ok()
            .with_context(|| format!("timemargin={} is not in milliseconds", margins[0]))
    }

    pub fn debug_all(&mut self) {
        self.each.push((DEBUG.into(), String::new()));
    }

    /// The name of each engine that has this key, and its value.
    pub fn values_by_name(&self, key: &str) -> Result<Vec<(String, String)>> {
        let named = self.names()?.into_iter().zip(&self.own);
        Ok(named.filter_map(|(name, own)| Some((name, self.value(own, key)?.into()))).collect())
    }

    pub fn option_names(&self) -> impl Iterator<Item = String> {
        let all = self.own.iter().flatten().chain(&self.each);
        all.filter_map(|(key, _)| Some(key.strip_prefix("option.")?.trim().to_owned()))
    }

    /// Whether no clock makes one game from a position differ from the next.
    pub fn repeat_their_games(&self) -> bool {
        let is_fixed =
            |own: &&Pairs| self.value(own, "nodes").or(self.value(own, "depth")).is_some();
        self.own.iter().filter(is_fixed).count() >= 2
    }

    fn value<'a>(&'a self, own: &'a Pairs, key: &str) -> Option<&'a str> {
        own.iter().chain(&self.each).rfind(|(k, _)| k == key).map(|(_, value)| value.as_str())
    }
}

fn tokens(flag: Flag) -> Result<Pairs> {
    let mut tokens = Pairs::new();
    let mut add = |key: &str, value: &str| tokens.push((key.to_owned(), value.to_owned()));
    for word in flag.words {
        let Some((key, value)) = word.split_once('=') else {
            match word.as_str() {
                DEBUG => add(DEBUG, ""),
                // It is about claims of a result, which a UCI engine cannot make.
                "trust" => {}
                _ => return Err(flag.refuse(word)),
            }
            continue;
        };
        match key {
            "tc" if matches!(value, "inf" | "infinite" | "0" | "0+0") => {}
            "tc" => add(key, value.trim_start_matches("infinite/").trim_start_matches("inf/")),
            "nodes" | "depth" | "plies" | "st" if value == "0" => {}
            "cmd" | "name" | "dir" | "arg" | "nodes" | "depth" | MARGIN | STDERR => add(key, value),
            "plies" => add("depth", value),
            "st" => {
                let seconds = value.trim_end_matches('s').parse::<f64>();
                let seconds =
                    seconds.ok().with_context(|| format!("st={value} is not in seconds"))?;
                add("movetime", &(seconds * 1000.0).round().to_string());
            }
            "args" => {
                let args = command_line::split(value).with_context(|| format!("args={value}"))?;
                args.iter().for_each(|arg| add("arg", arg));
            }
            "proto" => flag.only(key, value, &["uci"])?,
            "restart" if value == "auto" => add(key, "off"),
            "restart" => flag.only(key, value, &["on", "off"]).map(|()| add(key, value))?,
            _ if key.starts_with("option.") => add(key, value),
            _ => return Err(flag.refuse(&format!("{key}={value}"))),
        }
    }
    Ok(tokens)
}
