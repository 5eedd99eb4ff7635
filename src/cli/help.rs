//! The program's own `--help`, with the commands grouped by their job.

use clap::Command;

const GROUPS: [(&str, &[&str]); 7] = [
    ("Test your changes", &["init", "try", "queue", "test", "plan"]),
    ("Find the best values", &["sweep", "tune", "apply"]),
    ("Measure strength and speed", &["measure", "match", "rate", "stats", "speed", "explain"]),
    ("Catch mistakes", &["suite", "gate", "check", "bench", "bisect"]),
    ("Work with runs and games", &["resume", "report", "history", "book", "mine"]),
    ("Use the built-in engine", &["params", "uci", "perft", "fit", "train"]),
    ("Connect to other programs", &["fastchess", "worker", "completions", "man"]),
];

/// A command that is in no group is listed last.
pub fn grouped(program: Command) -> Command {
    let mut list = String::new();
    for (heading, names) in GROUPS {
        let commands = names.iter().filter_map(|name| program.find_subcommand(name));
        list += &section(&program, heading, commands);
    }
    let is_grouped = |name: &str| GROUPS.iter().any(|(_, names)| names.contains(&name));
    let others = program.get_subcommands().filter(|command| !is_grouped(command.get_name()));
    list += &section(&program, "Other commands", others);
    let style = program.get_styles().get_header();
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{list}\n{style}Options:{style:#}\n{{options}}{{after-help}}"
    );
    program.help_template(template)
}

fn section<'a>(
    program: &Command,
    heading: &str,
    commands: impl Iterator<Item = &'a Command>,
) -> String {
    let header = program.get_styles().get_header();
    let literal = program.get_styles().get_literal();
    let line = |command: &Command| {
        let about = command.get_about().cloned().unwrap_or_default();
        format!("  {literal}{:<13}{literal:#}{about}\n", command.get_name())
    };
    let lines: String = commands.map(line).collect();
    if lines.is_empty() { lines } else { format!("\n{header}{heading}:{header:#}\n{lines}") }
}
