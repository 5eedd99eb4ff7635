//! The text of a new project file.

use std::fmt;

use crate::game::external::External;
use crate::request::{EngineSetting, Token, Tokens};
use crate::run::experiment::rung_above::DEEP_NODES;

/// For an engine that takes no node limit.
pub const SHORT_CLOCK: &str = "3+0.03";
const LONG_CLOCK: &str = "10+0.1";
/// Of the bounds, in normalized Elo.
pub const USUAL_WIDTH: u32 = 5;

const UNBALANCED_BOOK: &str = "
# Openings that favour one side, as this engine often draws from level ones.
book = \"unbalanced\"
";

/// All of the file that `init` chooses.
#[derive(Clone, Default)]
pub struct Contents {
    pub baseline: String,
    pub each: Vec<String>,
    pub files: Vec<String>,
    pub takes_nodes: bool,
    /// How far apart its bounds are, in normalized Elo, if not as usual.
    pub wider_bounds: Option<u32>,
    pub draws_often: bool,
}

impl Contents {
    pub fn is_finished(&self) -> bool {
        !self.engine().cmd.is_empty()
    }

    /// As far as the tokens describe it.
    pub fn engine(&self) -> External {
        let mut engine = External { files: self.files.clone(), ..External::default() };
        for token in Tokens::stored(&self.each).iter() {
            match token.setting.clone() {
                EngineSetting::Build(line) => engine.build = Some(line).filter(|it| !it.is_empty()),
                EngineSetting::Cmd(cmd) => engine.cmd = cmd,
                EngineSetting::Arg(arg) => engine.args.push(arg),
                EngineSetting::Dir(dir) => engine.dir = Some(dir.into()),
                EngineSetting::UciOption { name, value } => engine.options.push((name, value)),
                _ => {}
            }
        }
        engine
    }

    /// The tokens that build and start `engine`, and then the user's others.
    pub fn each_with(&self, engine: &External) -> Vec<String> {
        let before = self.engine();
        let mut each = self.each.clone();
        if !self.is_finished()
            || (&before.build, &before.cmd, &before.args)
                != (&engine.build, &engine.cmd, &engine.args)
        {
            let is_replaced = |it: EngineSetting| it.is_build() || it.is_cmd() || it.is_arg();
            each.retain(|text| !is_replaced(Token::stored(text).setting));
            let build = engine.build.as_deref().or(engine.cmd.is_empty().then_some(""));
            let own = build.map(|line| format!("build={line}")).into_iter();
            let args = engine.args.iter().map(|arg| format!("arg={arg}"));
            each.splice(..0, own.chain([format!("cmd={}", engine.cmd)]).chain(args));
        }
        let is_new = |name: &str| !before.options.iter().any(|it| it.0.eq_ignore_ascii_case(name));
        let options = engine.options.iter().filter(|(name, _)| is_new(name));
        each.extend(options.map(|(name, value)| format!("option.{name}={value}")));
        each
    }

    /// The value of `each`, with a token on each line.
    pub fn each_list(&self) -> String {
        let line = |token: &String| {
            let remark = match token.as_str() {
                "build=" => "  # fill in the command, as in \"build=make -C src\"",
                "cmd=" => "  # fill in the program, as in \"cmd=src/engine\"",
                _ => "",
            };
            format!("    {},{remark}\n", toml::Value::from(token.as_str()))
        };
        format!("[\n{}]", self.each.iter().map(line).collect::<String>())
    }

    /// The key `files` with its comment, after an empty line.
    pub fn files_paragraph(&self) -> String {
        let comment = "# Files outside git that the engine needs. Each checkout gets a copy.";
        match self.files.is_empty() {
            true => String::new(),
            false => format!("\n{comment}\nfiles = {}\n", toml::Value::from(self.files.clone())),
        }
    }
}

impl fmt::Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let baseline = toml::Value::from(self.baseline.as_str());
        let (each, files) = (self.each_list(), self.files_paragraph());
        let short = if self.takes_nodes {
            format!(
                "# About as deep as a clock of {SHORT_CLOCK}, at 1.5 million nodes a second. A shallow search can reject\n\
                 # a real gain in pruning, so raise it if you have the cores, and lower it only for a first look.\n\
                 nodes = {DEEP_NODES}  # for each move; a change to time management needs a tc instead"
            )
        } else {
            format!("tc = \"{SHORT_CLOCK}\"  # seconds for the game, plus seconds for each move")
        };
        let width = self.wider_bounds.unwrap_or(USUAL_WIDTH);
        let why_wider = self.wider_bounds.map_or(String::new(), |_| {
            format!("# They are wider than the usual {USUAL_WIDTH}, so that a first stage ends within a night here.\n")
        });
        let book = if self.draws_often { UNBALANCED_BOOK } else { "" };
        write!(
            f,
            "\
# How plylab builds and tests this engine. After an edit, run `plylab try`.

# What each change has to beat.
baseline = [{baseline}]

# The build command, the program that it makes, and its UCI options.
# Paths are from the top of the repository.
each = {each}
{files}
# The SPRT's bounds in normalized Elo: for a gain, and under --simplify.
{why_wider}sprt = [0, {width}]
simplify = [-{width}, 0]
{book}
# A change plays the stages in turn, and must pass them all.
[[stage]]
name = \"short\"
{short}

[[stage]]
name = \"long\"
tc = \"{LONG_CLOCK}\"  # seconds for the game, plus seconds for each move
"
        )
    }
}

/// The line, from 1, of the token that begins with `key`.
pub fn line_of(text: &str, key: &str) -> usize {
    let is_token = |line: &str| line.trim_start_matches([' ', '"', '\'']).starts_with(key);
    text.lines().take_while(|line| !is_token(line)).count() + 1
}
