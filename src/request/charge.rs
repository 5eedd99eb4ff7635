//! The keys that charge a run for speed.

use anyhow::{Result, bail};

use super::{GamesSpec, Roster};
use crate::game::Limit;
use crate::stats::Factor;

impl GamesSpec {
    /// Whether a node limit is to be charged for speed.
    pub fn is_charged(&self) -> bool {
        !self.no_charge_speed && self.charge_speed != Some(false)
    }

    /// For a command that gives no verdict, and so is charged only when it is asked to be.
    pub fn for_no_verdict(&self) -> Self {
        Self { no_charge_speed: self.no_charge_speed || !self.asks_for_charge(), ..self.clone() }
    }

    fn asks_for_charge(&self) -> bool {
        self.charge_speed == Some(true) || self.speed_ratio.is_set()
    }

    /// `None` if the run is not charged, and no factors if they are to be measured.
    pub fn speed_factors(&self, roster: &Roster) -> Result<Option<Vec<Factor>>> {
        // An engine with no limit gets the default one, which is of nodes.
        let has_nodes = |limit: &Limit| limit.is_of_nodes() || !limit.is_set();
        let other = roster.names().into_iter().zip(roster.limits()).find(|it| !has_nodes(&it.1));
        match other {
            _ if !self.is_charged() => Ok(None),
            None => Ok(Some(self.speed_ratio.get().unwrap_or_default())),
            Some(_) if !self.asks_for_charge() => Ok(None),
            Some((name, limit)) if limit.is_timed() => bail!(
                "--charge-speed is for --nodes, and engine \"{name}\" has {limit}; a clock charges \
                 for speed by itself"
            ),
            Some((name, limit)) => bail!(
                "--charge-speed scales a node limit, and engine \"{name}\" has only {limit}; use --nodes"
            ),
        }
    }
}

/// The value of `--speed-ratio`.
pub(super) fn factors(text: &str) -> Result<Vec<Factor>> {
    text.split(',').map(str::parse).collect()
}

pub(super) fn written(factors: &[Factor]) -> String {
    factors.iter().map(Factor::to_string).collect::<Vec<_>>().join(",")
}
