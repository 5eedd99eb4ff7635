//! The command line that repeats a run: its settings become a spec again, whose keys write it out.

use std::time::Duration;

use crate::game::{BookOrder, Rules};
use crate::request::{EngineSetting, GamesSpec, RunSpec, SessionSpec, Tokens};
use crate::run::experiment::{Counting, Settings};

/// With today's defaults written out.
pub fn repeat(settings: &Settings) -> Option<String> {
    let start = vec!["plylab".to_string(), settings.plan.command().into()];
    Some(shell_line(&[start, settings.plan.arguments(settings)?].concat()))
}

/// Words as a shell must be given them. `KEY=VALUE` stays bare, where `quote` would quote it.
pub fn shell_line(words: &[String]) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "=+,.:/_-@%".contains(c);
    let quoted = words.iter().map(|word| match word.chars().all(is_plain) {
        true if !word.is_empty() && !word.starts_with('=') => word.into(),
        _ => crate::process::command_line::quote(word),
    });
    quoted.collect::<Vec<_>>().join(" ")
}

impl Settings {
    /// With its limit. A branch moves, so its commit is named. It always has a preset or `cmd=`, so
    /// that no project file changes it.
    pub fn tokens_of(&self, engine: usize) -> Tokens {
        let engine = &self.engines()[engine];
        let mut tokens = Tokens::stored(engine.tokens_today());
        if !tokens.has(EngineSetting::names_an_engine) {
            tokens = Tokens::from(EngineSetting::Preset("default".into())).then(&tokens);
        }
        if let Some(commit) = engine.commit() {
            tokens.set(EngineSetting::Git(commit.into()));
        }
        tokens.then(&Tokens::of_limit(engine.limit))
    }

    pub fn tokens_of_all(&self) -> Vec<Tokens> {
        (0..self.engines().len()).map(|engine| self.tokens_of(engine)).collect()
    }

    /// Without what changes no game.
    pub fn run_spec(&self, each: Tokens) -> RunSpec {
        let (rules, usual) = (&self.setup.rules, Rules::default());
        let margin = Some(rules.time_margin_ms).filter(|&ms| ms != usual.time_margin_ms);
        RunSpec {
            each: each.into(),
            limit: Default::default(),
            time_margin_ms: margin.and_then(|ms| u32::try_from(ms).ok()).into(),
            timeout: Some(rules.timeout()).filter(|&wait| wait != usual.timeout()).into(),
            engine_log: false,
            out: None.into(),
            session: SessionSpec {
                time: self.seconds.map(Duration::from_secs_f64).into(),
                ..SessionSpec::default()
            },
            base_rules: usual,
        }
    }

    pub fn games_spec(&self) -> GamesSpec {
        let Some(book) = &self.book else { return GamesSpec::default() };
        let rules = &self.setup.rules;
        let known = self.charges.iter().take_while(|charge| charge.is_known());
        let factors: Vec<_> = known.map(|charge| charge.factor).collect();
        // A bisection measures the ratios that it is not given, and a sweep can do without its last.
        let needs_no_more = self.plan.adds_engines()
            || self.charges[factors.len()..].iter().all(|charge| charge.is_closing);
        let has_ratios = needs_no_more && !factors.is_empty();
        let is_charged_unasked = self.plan.has_candidate()
            && self.plan.plays_games()
            && self.engines().iter().all(|engine| engine.limit.is_of_nodes());
        GamesSpec {
            games: self.games.into(),
            seed: Some(self.seed).into(),
            book: book.named().into(),
            book_plies: book.plies.into(),
            book_order: Some(book.order).filter(|&order| order != BookOrder::Random).into(),
            book_skip: Some(book.skip).filter(|&skip| skip > 0).into(),
            chess960: book.chess960,
            count_faults: self.counting == Counting::CheckedWithFaults,
            charge_speed: Some(!has_ratios && !self.charges.is_empty()),
            no_charge_speed: self.charges.is_empty() && is_charged_unasked,
            speed_ratio: has_ratios.then_some(factors).into(),
            resign: rules.resign.into(),
            draw: rules.draw.into(),
            max_moves: rules.max_moves.into(),
            syzygy: rules.syzygy.clone().into(),
            adjudicate: rules.draw.is_none().then_some(false).into(),
        }
    }
}
