//! The command line that repeats a run, with today's defaults written out.

use std::time::Duration;

use crate::game::{BookOrder, BookSpec, EngineSpec, Rules};
use crate::run::experiment::{Counting, Settings};
use crate::stats::Sprt;

/// `own` are the arguments particular to the run's command.
pub fn repeat(settings: &Settings, own: Vec<String>) -> String {
    let mut words = vec!["plylab".to_string(), settings.plan.command().into()];
    words.extend(own);
    if let Some(book) = &settings.book {
        words.extend(book_flags(book));
        words.extend(adjudication_flags(&settings.setup.rules));
        // In a tune `--games` is part of the plan, and the cap is that of the closing test.
        let cap = if settings.plan.tuning_pairs().is_some() { "--confirm" } else { "--games" };
        words.extend(flag(cap, settings.games));
        words.extend(
            (settings.counting == Counting::CheckedWithFaults).then(|| "--count-faults".into()),
        );
        words.extend(charge_flags(settings));
        words.extend(flag("--seed", Some(settings.seed)));
    }
    let (rules, usual) = (&settings.setup.rules, Rules::default());
    let unusual = |value, usual| Some(value).filter(|&value| value != usual);
    words.extend(flag("--time-margin", unusual(rules.time_margin_ms, usual.time_margin_ms)));
    let timeout = unusual(rules.timeout_ms, usual.timeout_ms);
    words.extend(flag("--timeout", timeout.map(|ms| ms as f64 / 1000.0)));
    let time = settings.seconds.map(Duration::from_secs_f64).map(humantime::format_duration);
    words.extend(flag("--for", time));
    shell_line(&words)
}

/// Words as a shell must be given them. `KEY=VALUE` stays bare, where `shell_words` would quote it.
pub fn shell_line(words: &[String]) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "=+,.:/_-@%".contains(c);
    let quoted = words.iter().map(|word| match word.chars().all(is_plain) {
        true if !word.is_empty() && !word.starts_with('=') => word.into(),
        _ => shell_words::quote(word),
    });
    quoted.collect::<Vec<_>>().join(" ")
}

/// `name` and the engine's tokens, its limit among them. A branch moves, so its commit is named.
pub fn engine(name: &str, engine: &EngineSpec) -> Vec<String> {
    let (limit, mut tokens) = (engine.limit.to_string(), engine.tokens_today());
    if let Some(commit) = engine.commit() {
        tokens.retain(|token| !token.to_lowercase().starts_with("git="));
        tokens.push(format!("git={commit}"));
    }
    let tokens = tokens.iter().map(String::as_str).chain(limit.split_whitespace());
    std::iter::once(name).chain(tokens).map(String::from).collect()
}

pub fn sprt(sprt: &Sprt) -> Vec<String> {
    let Sprt { elo0, elo1, alpha, beta, model } = sprt;
    let flags = format!("--sprt {elo0},{elo1} --alpha {alpha} --beta {beta} --model {model}");
    flags.split(' ').map(String::from).collect()
}

/// The flag and its value, or nothing.
pub fn flag(name: &str, value: Option<impl ToString>) -> Vec<String> {
    value.map_or(Vec::new(), |value| vec![name.into(), value.to_string()])
}

fn charge_flags(settings: &Settings) -> Vec<String> {
    let charges = &settings.charges;
    let known = charges.iter().take_while(|charge| charge.is_known());
    let factors: Vec<_> = known.map(|charge| charge.factor.to_string()).collect();
    // A bisection measures the ratios that it is not given, and a sweep can do without its last.
    let suffice = settings.plan.adds_engines()
        || charges[factors.len()..].iter().all(|charge| charge.is_closing);
    let has_nodes = |engine: &EngineSpec| engine.limit.nodes.is_some() && !engine.limit.is_timed();
    let is_charged_unasked = settings.plan.has_candidate()
        && settings.plan.plays_games()
        && settings.engines().iter().all(has_nodes);
    if suffice && !factors.is_empty() {
        flag("--speed-ratio", Some(factors.join(",")))
    } else if !charges.is_empty() {
        vec!["--charge-speed".into()]
    } else {
        Vec::from_iter(is_charged_unasked.then(|| "--no-charge-speed".into()))
    }
}

fn book_flags(book: &BookSpec) -> Vec<String> {
    [
        flag("--book", book.path.as_ref().map(|path| path.display())),
        flag("--book-plies", book.plies),
        flag("--book-order", (book.order == BookOrder::Sequential).then_some("sequential")),
        flag("--book-skip", Some(book.skip).filter(|&skip| skip > 0)),
        Vec::from_iter(book.chess960.then(|| "--chess960".into())),
    ]
    .concat()
}

fn adjudication_flags(rules: &Rules) -> Vec<String> {
    [
        flag("--adjudicate", rules.draw.is_none().then_some("off")),
        flag("--resign", rules.resign),
        flag("--draw", rules.draw),
        flag("--max-moves", rules.max_moves),
        flag("--syzygy", rules.syzygy.as_ref().map(|path| path.display())),
    ]
    .concat()
}
