//! One engine as its tokens describe it.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::build::inside;
use crate::engine::{PARAMETERS, PRESETS, Params};
use crate::game::Limit;
use crate::game::external::External;
use crate::input::did_you_mean;
use crate::request::values::{on_or_off, signature};
use crate::request::{Token, token};

const KEYS: [&str; 15] = [
    "cmd", "arg", "dir", "git", "build", "repo", "bench", "name", "nodes", "depth", "movetime",
    "tc", "preset", "restart", "file",
];
const MAX_NAME_CHARACTERS: usize = 100;

#[derive(Default)]
pub struct EngineRequest {
    pub is_external: bool,
    pub preset: Option<String>,
    pub params: Params,
    /// The parameters set since the preset.
    pub changed: Vec<SetParameter>,
    pub external: External,
    pub name: Option<String>,
    pub bench: Option<u64>,
    pub limit: Limit,
    /// The tokens but for the limit, as they would be typed in the working folder.
    pub tokens: Vec<String>,
    pub(super) replaced: Vec<ReplacedToken>,
    /// The last `cmd=` and `dir=`, whose meaning depends on the other tokens.
    cmd: Option<Token>,
    dir: Option<Token>,
    /// The first token that only an external engine takes.
    first_external: Option<Token>,
}

/// A token that a later one replaced.
pub(super) struct ReplacedToken {
    pub token: String,
    pub by: String,
    /// Whether it is one of `each`, which other engines may keep.
    pub is_shared: bool,
}

pub struct SetParameter {
    pub key: String,
    token: Token,
    /// The name of the TOML file that set it.
    pub file: Option<String>,
}

impl EngineRequest {
    /// `project` gives the tokens of its engine, for a revision that names no program.
    pub fn read(
        each: &[Token],
        own: &[Token],
        project: impl Fn() -> Result<Vec<Token>>,
    ) -> Result<Self> {
        let mut request = Self::default();
        let tokens: Vec<&Token> = each.iter().chain(own).collect();
        for (index, token) in tokens.iter().enumerate() {
            if token.is_file() {
                let file = token.origin.path(&token.text);
                let name = file.file_stem().map(|stem| stem.to_string_lossy().into_owned());
                for inner in token.origin.locate(token::read_file(&file))? {
                    inner.origin.locate(request.apply(&inner, name.as_deref()))?;
                }
            } else {
                token.origin.locate(request.apply(token, None))?;
                request.replaced.extend(
                    tokens[index + 1..].iter().find(|later| undoes(later, token)).map(|later| {
                        ReplacedToken {
                            token: token.text.clone(),
                            by: later.text.clone(),
                            is_shared: index < each.len(),
                        }
                    }),
                );
            }
        }
        if request.is_external && request.cmd.is_none() {
            request.complete(&project()?)?;
        }
        request.check_kind()?;
        request.settle_cmd()?;
        Ok(request)
    }

    /// Takes those of `tokens` that set something which is still open.
    fn complete(&mut self, tokens: &[Token]) -> Result<()> {
        let keys = self.tokens.iter().map(|token| Token::new(token).setting().0);
        let given: Vec<String> = keys.chain(self.dir.as_ref().map(|_| "dir".into())).collect();
        let open = tokens.iter().filter(|token| !given.contains(&token.setting().0));
        open.into_iter().try_for_each(|token| token.origin.locate(self.apply(token, None)))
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
        let (lower, path) = (key.to_ascii_lowercase(), token.origin.path(value));
        let mut typed = value.to_string();
        let external = &mut self.external;
        match lower.as_str() {
            "name" => self.name = Some(checked_name(value)?),
            "bench" => self.bench = Some(signature(value).with_context(|| token.text.clone())?),
            "arg" => external.args.push(value.into()),
            "restart" => external.restart = on_or_off(value).with_context(|| token.text.clone())?,
            "build" => external.build = Some(value.into()),
            "file" => external.files.push(inside(value)?),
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
        self.changed.push(SetParameter { key, token: token.clone(), file: file.map(String::from) });
        Ok(value)
    }

    fn set_preset(&mut self, name: &str) -> Result<()> {
        self.params = Params::preset(name).with_context(|| {
            let nearest = did_you_mean(name, PRESETS);
            format!(
                "\"{name}\" is no preset, KEY=VALUE or FILE.toml (a program is cmd=PATH){nearest}"
            )
        })?;
        let replaced = |SetParameter { token, .. }| ReplacedToken {
            token: token.text,
            by: name.into(),
            is_shared: false,
        };
        self.replaced.extend(self.changed.drain(..).map(replaced));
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
        stray.map_or(Ok(()), |token| token.origin.locate(Err(anyhow!("\"{}\" {why}", token.text))))
    }

    /// A program and a folder beside a config are found from there, but a revision's lie in its
    /// checkout: taken from the user's tree, they would make every revision the same engine.
    fn settle_cmd(&mut self) -> Result<()> {
        if !self.is_external {
            return Ok(());
        }
        let cmd = self.cmd.as_ref().context("git= needs cmd=PATH, the program that it builds; `plylab init` saves that for every command")?;
        let beside = cmd.origin.path(&cmd.text);
        let is_beside =
            self.external.git.is_none() && beside != Path::new(&cmd.text) && beside.is_file();
        self.external.cmd = if is_beside { beside.display().to_string() } else { cmd.text.clone() };
        if let Some(dir) = &self.dir {
            let in_checkout = self.external.git.is_some();
            let dir =
                if in_checkout { dir.text.clone().into() } else { dir.origin.path(&dir.text) };
            self.tokens.push(format!("dir={}", dir.display()));
            self.external.dir = Some(dir);
        }
        self.tokens.retain(|token| token.contains('='));
        self.tokens.insert(0, format!("cmd={}", self.external.cmd));
        Ok(())
    }
}

/// A preset and a program both say which engine it is, so each undoes the other.
fn undoes(later: &Token, earlier: &Token) -> bool {
    let slot = |token: &Token| {
        Some(token.setting().0).filter(|key| key != "cmd").unwrap_or("preset".into())
    };
    !later.is_file()
        && slot(later) == slot(earlier)
        && !["arg", "file"].contains(&&*slot(later))
        && later.setting() != earlier.setting()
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

    fn read(line: &str) -> Result<EngineRequest> {
        EngineRequest::read(&[], &Token::list(line.split(' ')), || Ok(Vec::new()))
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
        let request = read("textbook option.Hash=1 cmd=x option.hash=2").unwrap();
        assert_eq!(request.external.options, [("hash".to_string(), "2".to_string())]);
    }

    #[test]
    fn a_configs_dir_is_relative_to_it_unless_the_engine_is_a_revision() {
        let origin = crate::request::Origin::File(crate::input::FileLine {
            file: "/ci/a.toml".into(),
            line: 1,
        });
        let dir = |tokens: &[&str]| {
            let located: Vec<_> = tokens
                .iter()
                .map(|text| Token { origin: origin.clone(), ..Token::new(*text) })
                .collect();
            EngineRequest::read(&[], &located, || Ok(Vec::new())).unwrap().external.dir.unwrap()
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
            if let Ok(request) = read(&line) {
                assert_eq!(EngineRequest::read(&[], &Token::list(&request.tokens), || Ok(Vec::new())).unwrap().params, request.params);
            }
        }
    }
}
