//! The trial: the first moves of the run's first game, under the run's own limit.
//!
//! Only evidence against the kind of limit is a refusal. An engine that is late, silent or wrong
//! once may be so by chance, and its games will count that as faults.

mod search;

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use shakmaty::Position;

use super::External;
use super::check::Traits;
use super::player::STOP_GRACE;
use crate::chess::{Opening, SearchScore};
use crate::control::Cancel;
use crate::engine::Limits;
use crate::game::clock::Clock;
use crate::game::{Limit, Rules};
use crate::uci::client::{SearchEnd, UciConnection};
use search::{TrialSearch, new_game};

/// While the searches so far have taken less than this, the trial makes more of them.
const SPARE_TIME: Duration = Duration::from_millis(300);
/// State that is kept may take more than one game to change a search.
const MAX_REPEATS: usize = 3;
/// Many engines look at their node count only every few thousand nodes.
const FINEST_NODE_LIMIT: u64 = 5_000;

pub struct Trial<'a> {
    pub engine: &'a External,
    pub opening: Opening,
    pub limit: &'a Limit,
    pub rules: &'a Rules,
    pub cancel: &'a Cancel,
}

impl Trial<'_> {
    /// `connection` has been greeted.
    pub fn run(&self, mut connection: UciConnection, warn: &dyn Fn(String)) -> Result<Traits> {
        self.begin_game(&mut connection)?;
        if connection.is_unregistered {
            warn("says that it is not registered, so it may not play at full strength".into());
        }
        let began = Instant::now();
        let mut searches = Vec::new();
        if !self.opening.position().legal_moves().is_empty() {
            searches.push(self.first_search(&mut connection, warn)?);
        }
        // Under a clock no two games are alike, so one search tells all that a trial can.
        let should_repeat = !self.limit.is_timed();
        if should_repeat {
            searches.extend(self.reply_to(&mut connection, &searches, began));
        }
        self.judge(&connection, &searches, warn)?;
        let keeps_state =
            should_repeat && self.differs_next_time(&mut connection, &searches, began);
        self.cancel.check()?;
        if keeps_state && self.engine.threads() == 1 {
            warn("searches differently after `ucinewgame`, so its games will not repeat".into());
        }
        if connection.is_idle() {
            connection.process.quit();
        }
        Ok(Traits { keeps_state })
    }

    fn limits(&self) -> (Limits, Option<Duration>) {
        let clock = Clock::new(*self.limit, self.rules);
        (clock.limits(self.opening.position().turn(), &clock), clock.allowed())
    }

    fn restarted(&self) -> Result<UciConnection> {
        let (program, timeout) = (&self.engine.resolved.program, self.rules.timeout());
        let (mut connection, _) = self.engine.greeted(program, timeout, self.cancel)?;
        self.begin_game(&mut connection).map(|()| connection)
    }

    fn begin_game(&self, connection: &mut UciConnection) -> Result<()> {
        let options = self.engine.setup_commands(&self.opening.start)?;
        new_game(connection, &options, self.rules.timeout())
    }

    fn search(&self, connection: &mut UciConnection, opening: &Opening) -> Result<TrialSearch> {
        let (limits, allowed) = self.limits();
        TrialSearch::run(connection, opening, &limits, allowed)
    }

    fn first_search(
        &self,
        connection: &mut UciConnection,
        warn: &dyn Fn(String),
    ) -> Result<TrialSearch> {
        self.search(connection, &self.opening).or_else(|error| {
            self.cancel.check()?;
            *connection = self.restarted()?;
            let search = self.search(connection, &self.opening)?;
            warn(format!("failed in a trial search, but not in a second: {error:#}"));
            Ok(search)
        })
    }

    /// The other colour's first move, which the engine has to find in the pair's second game.
    fn reply_to(
        &self,
        connection: &mut UciConnection,
        searches: &[TrialSearch],
        began: Instant,
    ) -> Option<TrialSearch> {
        let SearchEnd::Move(best, _) = searches.first()?.end else { return None };
        let mut opening = self.opening.clone();
        opening.moves.push(best.to_move(&opening.position()).ok()?);
        let is_worth_it = began.elapsed() < SPARE_TIME && !opening.position().is_game_over();
        is_worth_it.then(|| self.search(connection, &opening).ok())?
    }

    /// Whether the same searches go another way in a later game. If that fails, nothing is known.
    fn differs_next_time(
        &self,
        connection: &mut UciConnection,
        searches: &[TrialSearch],
        began: Instant,
    ) -> bool {
        let mut repeat = || {
            if !connection.is_idle() && !connection.stops_within(STOP_GRACE) {
                return None;
            }
            match self.engine.restart {
                true => std::mem::replace(connection, self.restarted().ok()?).process.quit(),
                false if self.rules.resend_options => self.begin_game(connection).ok()?,
                false => new_game(connection, &[], self.rules.timeout()).ok()?,
            }
            for before in searches {
                let now = self.search(connection, &before.opening).ok()?;
                if now.differs_from(before) || !connection.is_idle() {
                    return Some(now.differs_from(before));
                }
            }
            Some(false)
        };
        let has_told_something = searches.first().is_some_and(TrialSearch::can_be_compared);
        let due = (0..MAX_REPEATS).take_while(|&done| done == 0 || began.elapsed() < SPARE_TIME);
        has_told_something && due.map_while(|_| repeat()).any(|differs| differs)
    }

    /// Did the searches end where they were told to?
    fn judge(
        &self,
        connection: &UciConnection,
        searches: &[TrialSearch],
        warn: &dyn Fn(String),
    ) -> Result<()> {
        let (Some(first), (limits, _)) = (searches.first(), self.limits()) else { return Ok(()) };
        let (depth, nodes) = (first.report.depth, first.report.nodes);
        if let Some(command) = first.ran_past {
            bail!(
                "it ignores `{command}`: it searched on, to depth {depth} and {nodes} nodes; use another kind of limit:{}",
                connection.process.transcript.last_words()
            );
        }
        let far_past = |limits| first.report.ignored_limit(&limits).is_some();
        if let Some(asked) = limits.depth.filter(|&asked| far_past(Limits::depth(asked))) {
            warn(format!("may ignore `go depth`: asked for depth {asked}, it reported {depth}"));
        }
        let Some(asked) = limits.nodes else { return Ok(()) };
        let is_short =
            limits == Limits::nodes(asked) && searches.iter().all(|s| is_short(s, asked));
        if far_past(Limits::nodes(asked)) || is_short && self.gives_up_at_once(searches) {
            bail!(
                "it ignores `go nodes`: asked for {asked} nodes, it stopped at depth {depth} after {nodes}; use --depth, --movetime or --tc"
            );
        }
        if is_short || nodes > asked.max(FINEST_NODE_LIMIT).saturating_mul(3) {
            warn(format!("may ignore `go nodes`: asked for {asked} nodes, it reported {nodes}"));
        }
        Ok(())
    }

    /// An engine that has a transposition table and counts its nodes is able to search past
    /// depth 1, unlike a random mover.
    fn gives_up_at_once(&self, searches: &[TrialSearch]) -> bool {
        let [first, second] = searches else { return false };
        self.engine.declared("Hash").is_ok()
            && first.report.nodes != second.report.nodes
            && first.report.depth.max(second.report.depth) == 1
    }
}

/// Whether it ended far below its node limit, with no mate or forced move to explain that.
fn is_short(search: &TrialSearch, asked: u64) -> bool {
    matches!(search.end, SearchEnd::Move(..))
        && (1..asked / 10).contains(&search.report.nodes)
        && !matches!(search.report.score, Some(SearchScore::Mate(_)))
        && search.opening.position().legal_moves().len() > 1
}
