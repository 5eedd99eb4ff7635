//! The check before the first game: the engine starts, and takes its options.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use shakmaty::{Chess, Position};

use super::trial::Trial;
use super::{CHESS960, External};
use crate::control::{Cancel, Control};
use crate::game::{Limit, Override, Rules, Start};
use crate::uci::client::{EngineProcess, Identity, UciConnection, UciOption};

/// The protocol leaves these switches to the GUI. An engine with `Ponder` on spends its time as
/// if it could think on the opponent's.
const OFF_UNLESS_SET: [&str; 3] = ["Ponder", "UCI_AnalyseMode", CHESS960];

/// What the check found out about the engine's play.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Traits {
    /// The same search after `ucinewgame` gave another result, so its games do not repeat.
    pub keeps_state: bool,
}

impl External {
    pub(super) fn check(
        &mut self,
        limit: &Limit,
        start: &Start,
        bench: Option<u64>,
        rules: &Rules,
        control: &Control,
    ) -> Result<()> {
        let (engine, cancel) = (self.in_messages(), &control.cancel);
        let warn = &|warning: String| control.warn(format_args!("{engine} {warning}"));
        let (connection, identity) =
            self.greeted(&self.resolved.program, rules.timeout(), cancel)?;
        self.resolved.identity = identity;
        for option in &mut self.resolved.identity.options {
            option.takes_fractions = rules.fractional_spins;
        }
        let is_wanted = |(name, value): &(String, String)| {
            !rules.optional_options.contains(name) || self.check_option(name, value).is_ok()
        };
        self.options = self.options.iter().filter(|option| is_wanted(option)).cloned().collect();
        self.options = self.accepted_options(start.chess960)?;
        ensure!(
            !start.chess960 || self.declared(CHESS960).is_ok(),
            "it cannot play Chess960: it has no option {CHESS960}"
        );
        self.settle_defaults(warn);
        let trial = Trial { engine: self, opening: start.opening()?, limit, rules, cancel };
        self.resolved.traits = trial.run(connection, warn)?;
        if let Some(expected) = bench {
            let nodes = self.bench_nodes(rules.timeout(), cancel)?;
            ensure!(nodes == expected, "its bench signature is {nodes}, not bench={expected}");
        }
        Ok(())
    }

    /// The first part of `prepare`, for a caller that tries the engine in its own way.
    pub fn find_or_build(&mut self, control: &Control) -> Result<()> {
        self.resolve(control).with_context(|| self.in_messages())
    }

    /// A process that keeps a full transcript.
    pub fn start(&self, cancel: &Cancel) -> Result<EngineProcess> {
        self.spawn(&self.resolved.program, &self.args, true, cancel.clone())
    }

    /// Learns the engine's options, and refuses any of the user's that it would not accept.
    pub fn take_identity(&mut self, identity: Identity) -> Result<()> {
        self.resolved.identity = identity;
        self.options = self.accepted_options(false)?;
        Ok(())
    }

    /// The most threads that any of these overrides gives it.
    pub fn most_threads_among(&self, overrides: &[Override]) -> Option<usize> {
        let key = format!("option.{}", self.threads_option()?.name);
        let values = overrides.iter().filter(|(other, _)| other.eq_ignore_ascii_case(&key));
        values.filter_map(|(_, value)| value.parse().ok()).max()
    }

    /// What a new process is sent before a game from `start`.
    pub fn setup_commands(&self, start: &Chess) -> Result<Vec<String>> {
        self.option_commands(&self.options_for_game(start, &[])?)
    }

    pub(super) fn greeted(
        &self,
        program: &Path,
        timeout: Duration,
        cancel: &Cancel,
    ) -> Result<(UciConnection, Identity)> {
        let process = self.spawn(program, &self.args, false, cancel.clone())?;
        let mut connection = UciConnection::new(process);
        match connection.greet(timeout) {
            Ok(identity) => Ok((connection, identity)),
            Err(why) => Err(connection.error(why, "uciok")),
        }
    }

    /// The options as the engine spells them, each once, with the later value over the earlier.
    fn accepted_options(&self, chess960: bool) -> Result<Vec<(String, String)>> {
        let mut accepted: Vec<(String, String)> = Vec::new();
        for (name, value) in self.options.iter().rev() {
            let option = self.declared(name)?;
            let is_implied =
                option.name == CHESS960 && option.accept(value)? == chess960.to_string();
            if !is_implied && accepted.iter().all(|(name, _)| *name != option.name) {
                self.check_option(name, value)?;
                accepted.insert(0, (option.name.clone(), option.accept(value)?));
            }
        }
        Ok(accepted)
    }

    fn settle_defaults(&mut self, warn: &dyn Fn(String)) {
        // Moves from the engine's own book would be credited to its search.
        if let Ok(option) = self.declared("OwnBook")
            && self.given(option).is_none()
            && is_on_by_default(option)
        {
            self.options.push((option.name.clone(), "false".into()));
            warn("plays with OwnBook off; set option.OwnBook=true for its own book".into());
        }
        if let Some(option) = self.threads_option()
            && self.given(option).is_none()
            && self.threads() > 1
        {
            let (name, threads) = (&option.name, self.threads());
            let token = format!("option.{name}=1");
            let token = if name.contains(' ') { format!("'{token}'") } else { token };
            warn(format!(
                "has {name} at {threads} by default, so its games will not repeat; set {token}"
            ));
        }
    }

    /// The options for one game: the user's, the overrides, and those that are up to the GUI.
    pub(super) fn options_for_game(
        &self,
        start: &Chess,
        overrides: &[Override],
    ) -> Result<Vec<(String, String)>> {
        let mut wanted = self.options.clone();
        for (key, value) in overrides {
            let name = key.strip_prefix("option.");
            let name = name.with_context(|| format!("an external engine has no \"{key}\""))?;
            let option = self.declared(name)?;
            wanted.retain(|(name, _)| *name != option.name);
            wanted.push((option.name.clone(), option.accept(value)?));
        }
        if start.castles().mode().is_chess960() {
            wanted.push((self.declared(CHESS960)?.name.clone(), "true".to_owned()));
        }
        for option in
            self.resolved.identity.options.iter().filter(|&option| is_on_by_default(option))
        {
            if OFF_UNLESS_SET.iter().any(|name| name.eq_ignore_ascii_case(&option.name))
                && wanted.iter().all(|(name, _)| *name != option.name)
            {
                wanted.push((option.name.clone(), "false".to_owned()));
            }
        }
        Ok(wanted)
    }

    /// `Threads` goes first, since engines share the clearing of a new hash table among threads.
    pub(super) fn option_commands(&self, values: &[(String, String)]) -> Result<Vec<String>> {
        let (threads, others): (Vec<_>, _) = values.iter().partition(|(name, _)| name == "Threads");
        let mut commands = Vec::new();
        for (name, value) in threads.into_iter().chain(others) {
            commands.extend(self.declared(name)?.command(value));
        }
        Ok(commands)
    }
}

fn is_on_by_default(option: &UciOption) -> bool {
    option.default.eq_ignore_ascii_case("true")
}
