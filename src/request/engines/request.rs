//! One engine as its tokens describe it.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::build::inside;
use crate::engine::{PARAMETERS, PRESETS, Params};
use crate::game::Limit;
use crate::game::external::External;
use crate::input::did_you_mean;
use crate::request::{EngineSetting, Origin, Token, Tokens, earlier_keys};

const KEYS: [&str; 15] = [
    "cmd", "arg", "dir", "git", "build", "repo", "bench", "name", "nodes", "depth", "movetime",
    "tc", "preset", "restart", "file",
];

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
    pub tokens: Tokens,
    pub(super) replaced: Vec<ReplacedToken>,
    /// The last `cmd=` and `dir=`, whose meaning depends on the other tokens.
    cmd: Option<(String, Origin)>,
    dir: Option<(String, Origin)>,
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
    pub(super) fn read(inherited: &Tokens, each: &Tokens, own: &Tokens) -> Result<Self> {
        let given = each.then(own);
        let all = inherited.then(&given);
        let mut request = Self { limit: all.limit(), ..Self::default() };
        for (index, token) in given.iter().enumerate() {
            let later = given[index + 1..].iter().find(|it| undoes(&it.setting, &token.setting));
            request.replaced.extend(later.map(|later| ReplacedToken {
                token: token.text.clone(),
                by: later.text.clone(),
                is_shared: index < each.len(),
            }));
        }
        all.iter().try_for_each(|token| request.apply(token, None))?;
        request.check_kind(&all)?;
        if request.is_external {
            request.settle_cmd()?;
        }
        Ok(request)
    }

    fn apply(&mut self, token: &Token, file: Option<&str>) -> Result<()> {
        if let EngineSetting::TokenFile { path, tokens } = &token.setting {
            let name = Path::new(path).file_stem().map(|stem| stem.to_string_lossy());
            return tokens.iter().try_for_each(|token| self.apply(token, name.as_deref()));
        }
        let here = token.typed_from(&token.origin.path(""));
        token.origin.locate(self.set(&here.setting, token, file))?;
        let stored = match here.setting {
            EngineSetting::Preset(_) => here.setting.into(),
            EngineSetting::Cmd(_) | EngineSetting::Dir(_) => return Ok(()),
            _ if here.setting.is_limit() => return Ok(()),
            _ => here,
        };
        self.tokens.push(stored);
        Ok(())
    }

    fn set(&mut self, setting: &EngineSetting, token: &Token, file: Option<&str>) -> Result<()> {
        let external = &mut self.external;
        match setting.clone() {
            EngineSetting::Preset(name) => self.set_preset(name)?,
            EngineSetting::Parameter { key, value } => {
                self.set_parameter(&key, &value)?;
                let file = file.map(String::from);
                self.changed.push(SetParameter { key, token: token.clone(), file });
            }
            EngineSetting::Cmd(cmd) => {
                ensure!(!cmd.is_empty(), "cmd= names no program");
                self.cmd = Some((cmd, token.origin.clone()));
                self.is_external = true;
            }
            EngineSetting::Git(git) => {
                external.git = Some(git);
                self.is_external = true;
            }
            EngineSetting::UciOption { name, value } => {
                external.options.retain(|(earlier, _)| !earlier.eq_ignore_ascii_case(&name));
                external.options.push((name, value));
            }
            EngineSetting::Dir(dir) => self.dir = Some((dir, token.origin.clone())),
            EngineSetting::Arg(arg) => external.args.push(arg),
            EngineSetting::Restart(restart) => external.restart = restart,
            EngineSetting::Build(build) => external.build = Some(build),
            EngineSetting::Repo(repo) => external.repo = Some(repo.into()),
            EngineSetting::OutsideFile(path) => external.files.push(inside(&path)?),
            EngineSetting::Name(name) => self.name = Some(name),
            EngineSetting::Bench(nodes) => self.bench = Some(nodes),
            EngineSetting::Nodes(_)
            | EngineSetting::Depth(_)
            | EngineSetting::Movetime(_)
            | EngineSetting::Tc(_)
            | EngineSetting::TokenFile { .. } => {}
        }
        Ok(())
    }

    fn set_parameter(&mut self, key: &str, value: &str) -> Result<()> {
        if !key.contains('.') {
            let known = KEYS.into_iter().chain(PARAMETERS.iter().map(|parameter| parameter.key));
            let nearest = did_you_mean(key, known);
            bail!("unknown token \"{key}=\" (UCI options are written option.NAME=VALUE){nearest}");
        }
        earlier_keys::refuse(key)?;
        self.params.set(key, value)?;
        self.changed.retain(|change| change.key != key);
        Ok(())
    }

    fn set_preset(&mut self, name: String) -> Result<()> {
        self.params = Params::preset(&name).with_context(|| {
            let nearest = did_you_mean(&name, PRESETS);
            format!(
                "\"{name}\" is no preset, KEY=VALUE or FILE.toml (a program is cmd=PATH){nearest}"
            )
        })?;
        let replaced = |SetParameter { token, .. }| ReplacedToken {
            token: token.text,
            by: name.clone(),
            is_shared: false,
        };
        self.replaced.extend(self.changed.drain(..).map(replaced));
        self.preset = Some(name);
        self.is_external = false;
        Ok(())
    }

    /// A setting that the engine would ignore makes a test of nothing, so it is refused.
    fn check_kind(&self, tokens: &Tokens) -> Result<()> {
        let (stray, why) = if self.is_external {
            (
                self.changed.first().map(|change| &change.token),
                "is a parameter of the built-in engine, which a preset such as `default` names; an \
                 external one takes option.NAME=VALUE",
            )
        } else {
            let is_stray = |it: &EngineSetting| it.is_git() || it.is_of_a_program() && !it.is_cmd();
            (
                tokens.spelled_out().find(|token| is_stray(&token.setting)),
                "is for an external engine; add cmd=PATH, or drop it",
            )
        };
        stray.map_or(Ok(()), |token| token.origin.locate(Err(anyhow!("\"{}\" {why}", token.text))))
    }

    /// A program and a folder beside a config are found from there, but a revision's lie in its
    /// checkout: taken from the user's tree, they would make every revision the same engine.
    fn settle_cmd(&mut self) -> Result<()> {
        let (cmd, origin) = self.cmd.take().context(
            "git= needs cmd=PATH, the program that it builds; `plylab init` saves that for every command",
        )?;
        let in_checkout = self.external.git.is_some();
        let beside = origin.path(&cmd);
        let is_beside = !in_checkout && beside != Path::new(&cmd) && beside.is_file();
        self.external.cmd = if is_beside { beside.display().to_string() } else { cmd };
        if let Some((dir, origin)) = self.dir.take() {
            let dir = if in_checkout { dir.into() } else { origin.path(dir) };
            self.tokens.set(EngineSetting::Dir(dir.display().to_string()));
            self.external.dir = Some(dir);
        }
        let cmd = Tokens::from(EngineSetting::Cmd(self.external.cmd.clone()));
        self.tokens = cmd.then(&self.tokens.without(EngineSetting::is_preset));
        Ok(())
    }
}

/// A preset and a program both say which engine it is, so each undoes the other.
fn undoes(later: &EngineSetting, earlier: &EngineSetting) -> bool {
    let both_name_one = later.names_an_engine() && earlier.names_an_engine();
    later != earlier && (both_name_one || later.has_key_of(earlier))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{FileLine, damaged, seeded};
    use crate::request::Each;

    fn engine(tokens: Tokens) -> Result<EngineRequest> {
        Each::from(tokens).baseline(Limit::default())
    }

    fn read(line: &str) -> Result<EngineRequest> {
        engine(Tokens::of_line(line)?)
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
        let origin = Origin::File(FileLine { file: "/ci/a.toml".into(), line: 1 });
        let dir = |line: &str| {
            let located = |text: &str| Token { origin: origin.clone(), ..Token::stored(text) };
            engine(line.split(' ').map(located).collect()).unwrap().external.dir.unwrap()
        };
        assert_eq!(dir("cmd=x dir=src"), Path::new("/ci/src"));
        assert_eq!(dir("cmd=x dir=src git=main"), Path::new("src"));
    }

    proptest::proptest! {
        #![proptest_config(seeded(256))]
        #[test]
        fn damaged_tokens_are_refused_or_spell_the_same_engine_again(
            line in damaged("textbook null_move.r=3 name=a nodes=100 tc=1+0.1 lmr.base=0.5"),
        ) {
            if let Ok(request) = read(&line) {
                let again = engine(Tokens::stored(request.tokens.texts())).unwrap();
                assert_eq!(again.params, request.params);
            }
        }
    }
}
