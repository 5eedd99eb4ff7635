//! The check before the first game: the engine starts, and takes its options.

use std::path::Path;
use std::time::Duration;

use anyhow::{Error, Result, anyhow, ensure};

use super::{CHESS960, External, limits};
use crate::control::{Cancel, Control};
use crate::game::{Limit, Rules, Start};
use crate::uci::client::{Identity, NoReply, Session};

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
        rules: &Rules,
        control: &Control,
    ) -> Result<()> {
        let (chess960, timeout, label) = (start.chess960, rules.timeout(), self.label());
        let warn = &mut |warning: String| control.warn(format_args!("engine {label} {warning}"));
        let (mut session, identity) =
            self.greeted(&self.resolved.program, timeout, &control.cancel)?;
        self.resolved.identity = identity;
        self.options = self.accepted_options(chess960)?;
        ensure!(
            !chess960 || self.declared(CHESS960).is_ok(),
            "it cannot play Chess960: it has no option {CHESS960}"
        );
        self.warn_of_defaults(warn);
        self.set_options(&mut session, timeout)?;
        let restart = || {
            let (mut session, _) =
                self.greeted(&self.resolved.program, timeout, &control.cancel)?;
            self.set_options(&mut session, timeout).map(|()| session)
        };
        limits::check(session, &restart, limit, timeout, warn)
    }

    pub(super) fn greeted(
        &self,
        program: &Path,
        timeout: Duration,
        cancel: &Cancel,
    ) -> Result<(Session, Identity)> {
        let mut session = Session::new(self.spawn(program, &self.args, false, cancel.clone())?);
        match session.greet(timeout) {
            Ok(identity) => Ok((session, identity)),
            Err(why) => Err(refusal(&session, why, "uciok", timeout)),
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

    fn warn_of_defaults(&self, warn: &mut dyn FnMut(String)) {
        if let Ok(option) = self.declared("OwnBook")
            && self.given(option).is_none()
            && option.default.eq_ignore_ascii_case("true")
        {
            warn(
                "has OwnBook on by default, and may play book moves; set option.OwnBook=false"
                    .into(),
            );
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

    fn set_options(&self, session: &mut Session, timeout: Duration) -> Result<()> {
        let commands = self.option_commands(&self.options)?;
        let commands: Vec<_> = commands.iter().map(String::as_str).collect();
        session.settle(&commands, timeout).map_err(|why| refusal(session, why, "readyok", timeout))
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

/// Why the reply `awaited` did not come, with the engine's last words.
pub(super) fn refusal(session: &Session, why: NoReply, awaited: &str, waited: Duration) -> Error {
    let last_words = session.process.transcript.last_words();
    match why {
        NoReply::Ended(how) => anyhow!("it {how} before it sent {awaited}:{last_words}"),
        NoReply::Io(error) => error.into(),
        NoReply::Late | NoReply::Stopped => anyhow!(
            "it sent no {awaited} within {waited:?}; if it is a UCI engine and only slow, raise --timeout:{last_words}"
        ),
    }
}
