//! One engine as its tokens describe it.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::token::{self, Token};
use crate::cli::output;
use crate::engine::{PARAMETERS, PRESETS, Params};
use crate::game::Limit;
use crate::game::external::External;
use crate::input::did_you_mean;

const KEYS: [&str; 13] = [
    "cmd", "arg", "dir", "git", "build", "repo", "bench", "name", "nodes", "depth", "movetime",
    "tc", "preset",
];
const MAX_NAME_CHARACTERS: usize = 100;

#[derive(Default)]
pub struct Draft {
    pub is_external: bool,
    pub preset: Option<String>,
    pub params: Params,
    /// The parameters set since the preset.
    pub changed: Vec<Change>,
    pub external: External,
    pub name: Option<String>,
    pub bench: Option<u64>,
    pub limit: Limit,
    /// The tokens but for the limit, as they would be typed in the working folder.
    pub tokens: Vec<String>,
    /// The last `cmd=` and `dir=`, whose meaning depends on the other tokens.
    cmd: Option<Token>,
    dir: Option<Token>,
    /// The first token that only an external engine takes.
    first_external: Option<Token>,
}

pub struct Change {
    pub key: String,
    token: Token,
    /// The name of the TOML file that set it.
    pub file: Option<String>,
}

impl Draft {
    pub fn read<'a>(arguments: impl Iterator<Item = &'a String>) -> Result<Self> {
        let mut draft = Self::default();
        for token in arguments.map(|argument| Token::decode(argument)) {
            if !token.text.contains('=') && token.text.to_lowercase().ends_with(".toml") {
                let file = token.path(&token.text);
                let name = file.file_stem().map(|stem| stem.to_string_lossy().into_owned());
                for inner in token::read_file(&file).map_err(|error| token.locate(error))? {
                    draft.apply(&inner, name.as_deref()).map_err(|error| inner.locate(error))?;
                }
            } else {
                draft.apply(&token, None).map_err(|error| token.locate(error))?;
            }
        }
        draft.check_kind()?;
        draft.settle_cmd()?;
        Ok(draft)
    }

    fn apply(&mut self, token: &Token, file: Option<&str>) -> Result<()> {
        let (typed_key, value) = token.text.split_once('=').unwrap_or(("preset", &token.text));
        let (typed_key, key) = (typed_key.trim(), typed_key.trim().to_lowercase());
        let limit = &mut self.limit;
        match key.as_str() {
            "nodes" => limit.nodes = Some(positive(&key, value)?),
            "depth" => limit.depth = Some(positive(&key, value)?),
            "movetime" => limit.movetime_ms = Some(positive(&key, value)?),
            "tc" => limit.tc = Some(value.parse()?),
            "preset" => self.set_preset(&value.trim().to_lowercase())?,
            "cmd" => {
                ensure!(!value.is_empty(), "cmd= names no program");
                self.cmd = Some(Token { text: value.into(), ..token.clone() });
                self.is_external = true;
            }
            "dir" => {
                self.dir = Some(Token { text: value.into(), ..token.clone() });
                self.first_external.get_or_insert_with(|| token.clone());
            }
            _ => {
                let value = self.set(typed_key, value, token, file)?;
                self.tokens.push(format!("{typed_key}={value}"));
            }
        }
        Ok(())
    }

    /// Gives back the value with any path in it made relative to the working folder.
    fn set(&mut self, key: &str, value: &str, token: &Token, file: Option<&str>) -> Result<String> {
        let (lower, path) = (key.to_ascii_lowercase(), token.path(value));
        let mut typed = value.to_string();
        let external = &mut self.external;
        match lower.as_str() {
            "name" => self.name = Some(checked_name(value)?),
            "bench" => self.bench = Some(positive(key, value)?),
            "arg" => external.args.push(value.into()),
            "build" => external.build = Some(value.into()),
            "git" => (external.git, self.is_external) = (Some(value.into()), true),
            "repo" => (typed, external.repo) = (path.display().to_string(), Some(path)),
            _ if lower.starts_with("option.") => {
                let name = &key["option.".len()..];
                external.options.retain(|(earlier, _)| !earlier.eq_ignore_ascii_case(name));
                external.options.push((name.into(), value.into()));
            }
            _ => return self.set_parameter(lower, value.trim(), token, file),
        }
        if !["name", "bench"].contains(&lower.as_str()) {
            self.first_external.get_or_insert_with(|| token.clone());
        }
        Ok(typed)
    }

    fn set_parameter(
        &mut self,
        key: String,
        value: &str,
        token: &Token,
        file: Option<&str>,
    ) -> Result<String> {
        if !key.contains('.') {
            let known = KEYS.into_iter().chain(PARAMETERS.iter().map(|parameter| parameter.key));
            let nearest = did_you_mean(&key, known);
            bail!("unknown token \"{key}=\" (UCI options are written option.NAME=VALUE){nearest}");
        }
        let value = token.parameter_value(&key, value);
        self.params.set(&key, &value)?;
        self.changed.retain(|change| change.key != key);
        self.changed.push(Change { key, token: token.clone(), file: file.map(String::from) });
        Ok(value)
    }

    fn set_preset(&mut self, name: &str) -> Result<()> {
        self.params = Params::preset(name).with_context(|| {
            let nearest = did_you_mean(name, PRESETS);
            format!(
                "\"{name}\" is no preset, KEY=VALUE or FILE.toml (a program is cmd=PATH){nearest}"
            )
        })?;
        for Change { token, .. } in self.changed.drain(..) {
            output::warn(format_args!(
                "{} has no effect, as \"{name}\" comes after it",
                token.text
            ));
        }
        (self.preset, self.is_external) = (Some(name.into()), false);
        self.tokens.push(name.into());
        Ok(())
    }

    /// A setting that the engine would ignore makes a test of nothing, so it is refused.
    fn check_kind(&self) -> Result<()> {
        let (stray, why) = if self.is_external {
            let stray = self.changed.first().map(|change| &change.token);
            (
                stray,
                "is a parameter of the built-in engine; an external one takes option.NAME=VALUE",
            )
        } else {
            (self.first_external.as_ref(), "is for an external engine; add cmd=PATH, or drop it")
        };
        stray.map_or(Ok(()), |token| Err(token.locate(anyhow!("\"{}\" {why}", token.text))))
    }

    /// A program and a folder beside a config are found from there, but a revision's lie in its
    /// checkout: taken from the user's tree, they would make every revision the same engine.
    fn settle_cmd(&mut self) -> Result<()> {
        if !self.is_external {
            return Ok(());
        }
        let cmd = self.cmd.as_ref().context("git= needs cmd=PATH, the program that it builds")?;
        let beside = cmd.path(&cmd.text);
        let is_beside =
            self.external.git.is_none() && beside != Path::new(&cmd.text) && beside.is_file();
        self.external.cmd = if is_beside { beside.display().to_string() } else { cmd.text.clone() };
        if let Some(dir) = &self.dir {
            let in_checkout = self.external.git.is_some();
            let dir = if in_checkout { dir.text.clone().into() } else { dir.path(&dir.text) };
            self.tokens.push(format!("dir={}", dir.display()));
            self.external.dir = Some(dir);
        }
        self.tokens.retain(|token| token.contains('='));
        self.tokens.insert(0, format!("cmd={}", self.external.cmd));
        Ok(())
    }
}

fn positive<T: std::str::FromStr + Default + PartialOrd>(key: &str, value: &str) -> Result<T> {
    let number = value.trim().parse().ok().filter(|number| *number > T::default());
    number.with_context(|| format!("{key}={value}: expected a whole number from 1 up"))
}

fn checked_name(name: &str) -> Result<String> {
    let name = name.trim();
    ensure!(
        (1..=MAX_NAME_CHARACTERS).contains(&name.chars().count())
            && !name.contains(char::is_control),
        "a name has 1 to {MAX_NAME_CHARACTERS} characters on one line"
    );
    Ok(name.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    fn read(line: &str) -> Result<Draft> {
        Draft::read(line.split(' ').map(String::from).collect::<Vec<_>>().iter())
    }

    #[test]
    fn later_tokens_win_and_a_preset_sets_every_parameter() {
        let r = |line| read(line).unwrap().params.get("null_move.r").unwrap();
        assert_eq!(r("textbook null_move.r=4 Null_Move.R=5"), "5");
        assert_eq!(r("null_move.r=4 textbook"), "2");
    }

    #[test]
    fn a_token_for_the_other_kind_of_engine_is_refused() {
        for line in ["option.Hash=16", "cmd=x lmr.enabled=false", "textbook arg=-v", "git=main"] {
            assert!(read(line).is_err(), "{line}");
        }
        let draft = read("textbook option.Hash=1 cmd=x option.hash=2").unwrap();
        assert_eq!(draft.external.options, [("hash".to_string(), "2".to_string())]);
    }

    #[test]
    fn a_configs_dir_is_relative_to_it_unless_the_engine_is_a_revision() {
        let origin = crate::input::Origin { file: "/ci/a.toml".into(), line: 1 };
        let dir = |tokens: &[&str]| {
            let located: Vec<_> =
                tokens.iter().map(|text| token::with_origin(text, &origin)).collect();
            Draft::read(located.iter()).unwrap().external.dir.unwrap()
        };
        assert_eq!(dir(&["cmd=x", "dir=src"]), Path::new("/ci/src"));
        assert_eq!(dir(&["cmd=x", "dir=src", "git=main"]), Path::new("src"));
    }

    proptest::proptest! {
        #![proptest_config(seeded(256))]
        #[test]
        fn damaged_tokens_are_refused_or_spell_the_same_engine_again(
            line in damaged("textbook null_move.r=3 name=a nodes=100 tc=1+0.1 lmr.base=0.5"),
        ) {
            if let Ok(draft) = read(&line) {
                assert_eq!(Draft::read(draft.tokens.iter()).unwrap().params, draft.params);
            }
        }
    }
}
