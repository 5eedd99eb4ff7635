//! The text of a new project file.

/// One of Stash's real gains is a heavy loss at 10,000 nodes, and about level at 50,000
/// (docs/speed.md).
const SHORT_NODES: u64 = 100_000;
/// For an engine that takes no node limit.
const SHORT_CLOCK: &str = "3+0.03";
const LONG_CLOCK: &str = "10+0.1";

pub fn project_file(baseline: &str, each: &[String], takes_nodes: bool) -> String {
    let quote = |text: &str| toml::Value::from(text).to_string();
    let line = |token: &String| match token.as_str() {
        "build=" => {
            format!("    {},  # fill in the command, as in \"build=make -C src\"\n", quote(token))
        }
        "cmd=" => {
            format!("    {},  # fill in the program, as in \"cmd=src/engine\"\n", quote(token))
        }
        _ => format!("    {},\n", quote(token)),
    };
    let (baseline, each) = (quote(baseline), each.iter().map(line).collect::<String>());
    let short = if takes_nodes {
        format!(
            "# About as deep as a clock of {SHORT_CLOCK}, at 1.5 million nodes a second. A shallow search can reject\n\
             # a real gain in pruning, so raise it if you have the cores, and lower it only for a first look.\n\
             nodes = {SHORT_NODES}  # for each move; a change to time management needs a tc instead\n\
             charge_speed = true  # a slower engine gets fewer nodes, and a faster one more"
        )
    } else {
        format!("tc = \"{SHORT_CLOCK}\"  # seconds for the game, plus seconds for each move")
    };
    format!(
        "\
# How plylab builds and tests this engine. After an edit, run `plylab try`.

# What each change has to beat.
baseline = [{baseline}]

# The build command, the program that it makes, and its UCI options.
# Paths are from the top of the repository.
each = [
{each}]

# The SPRT's bounds in normalized Elo: for a gain, and under --simplify.
sprt = [0, 5]
simplify = [-5, 0]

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

/// The line, from 1, of the token that begins with `key`.
pub fn line_of(text: &str, key: &str) -> usize {
    let is_token = |line: &str| line.trim_start_matches([' ', '"', '\'']).starts_with(key);
    text.lines().take_while(|line| !is_token(line)).count() + 1
}
