//! Reads a fastchess or cutechess-cli command line as the spec of a test or a match.

mod engines;
mod files;
mod flag;
mod pgn_out;
mod style;
mod values;

use std::time::Duration;

use anyhow::{Result, bail, ensure};

use crate::control::Control;
use crate::game::Rules;
use crate::kinds::r#match::keys::MatchSpec;
use crate::request::values::MAX_GAMES;
use crate::request::{GamesSpec, RunSpec, SprtSpec, TestSpec};
use crate::run::{NewRun, Spec};
use engines::{DEBUG, Engines, STDERR};
pub use files::{EpdOut, Files, LogLevel, LogOut};
use flag::Flag;
pub use pgn_out::PgnOut;
pub use style::OutputStyle;
use values::{concurrency, draw, openings, resign, sprt};

/// Faults alone never end a run of fastchess.
const ANY_FAULTS: u64 = 1_000_000_000;

/// A line with `-sprt` is a test, and any other a match.
pub enum LineSpec {
    Test(TestSpec),
    Match(MatchSpec),
}

impl LineSpec {
    pub fn prepare(&self, control: &Control) -> Result<NewRun> {
        match self {
            Self::Test(spec) => spec.prepare(control),
            Self::Match(spec) => spec.prepare(control),
        }
    }
}

pub struct FastchessSpec {
    pub spec: LineSpec,
    pub style: OutputStyle,
    pub files: Files,
    /// Whether it is kept as a run, with a folder.
    pub is_stored: bool,
    /// Where the run departs from what fastchess would do.
    pub warning: Option<&'static str>,
}

/// The flags so far.
#[derive(Default)]
struct PastedLine {
    style: OutputStyle,
    files: Files,
    engines: Engines,
    run: RunSpec,
    games: GamesSpec,
    sprt: Option<SprtSpec>,
    gauntlet: bool,
    rounds: Option<u64>,
    games_a_round: Option<u64>,
    repeat: bool,
}

pub fn read(words: &[String]) -> Result<FastchessSpec> {
    let style = OutputStyle { rating_interval: 10, score_interval: 1, ..OutputStyle::default() };
    let mut line = PastedLine { style, ..PastedLine::default() };
    line.run.session.machines.threads = Some(1).into();
    line.run.session.max_faults = Some(ANY_FAULTS).into();
    line.games.adjudicate = Some(false).into();
    line.games.no_charge_speed = true;
    flag::split(words)?.into_iter().try_for_each(|flag| line.take(flag))?;
    line.finish()
}

impl PastedLine {
    fn finish(mut self) -> Result<FastchessSpec> {
        let (engines, each) = self.engines.tokens()?;
        self.run.each = each.into();
        self.run.time_margin_ms = Some(self.engines.time_margin_ms()?).into();
        let cap = self.games_per_pairing()?;
        self.games.games = cap.into();
        self.style.single_games = self.has_single_games();
        let is_one_round = cap == Some(if self.style.single_games { 1 } else { 2 });
        // One opening gives repeats, or under a clock a verdict that holds for that opening alone.
        let needs_a_book =
            (self.engines.repeat_their_games() || self.sprt.is_some()) && !is_one_round;
        if !self.games.book.is_set() && !self.games.chess960 && !needs_a_book {
            self.games.book_plies = Some(0).into();
        }
        let warning = (needs_a_book && !self.games.book.is_set()).then_some(
            "with no -openings every round would repeat the first opening, so plylab uses its own book",
        );
        self.files.errors = self.engines.values_by_name(STDERR)?;
        self.settle_rules()?;
        let Self { run, games, gauntlet, style, files, .. } = self;
        let is_stored = self.sprt.is_some() || !(style.test_env || style.single_games);
        let spec = match (self.sprt, &engines[..]) {
            (None, _) => {
                LineSpec::Match(MatchSpec { engines, gauntlet, run, games, ..MatchSpec::default() })
            }
            (Some(sprt), [candidate, baseline]) => {
                let (candidate, baseline) = (candidate.clone(), baseline.clone());
                // Its clients read the verdict from the LLR that it prints.
                let no_depth_check = true;
                LineSpec::Test(TestSpec { candidate, baseline, run, sprt, no_depth_check, games })
            }
            (Some(_), _) => bail!("-sprt takes exactly two engines"),
        };
        Ok(FastchessSpec { spec, style, files, is_stored, warning })
    }

    fn take(&mut self, flag: Flag) -> Result<()> {
        let words: Vec<_> = flag.words.iter().map(String::as_str).collect();
        let (games, machines) = (&mut self.games, &mut self.run.session.machines);
        match (flag.name, &words[..]) {
            ("-engine" | "-each", _) => self.engines.add(flag)?,
            ("-rounds", _) => self.rounds = Some(flag.number()?),
            ("-games", _) => self.games_a_round = Some(flag.number()?),
            ("-repeat", [] | ["2"]) => self.repeat = true,
            ("-concurrency", _) => machines.threads = flag.gives(concurrency(flag.number()?)?),
            ("-use-affinity", []) => machines.affinity = true,
            ("-tournament", ["gauntlet"]) => self.gauntlet = true,
            ("-variant", ["fischerandom"]) => games.chess960 = true,
            ("-srand", _) => games.seed = flag.gives(flag.number()?),
            ("-openings", _) => openings(flag, games)?,
            ("-sprt", _) => self.sprt = Some(sprt(flag)?),
            ("-resign", _) => games.resign = flag.gives(resign(flag)?),
            ("-draw", _) => games.draw = flag.gives(draw(flag)?),
            ("-maxmoves", ["0"]) => games.max_moves = Default::default(),
            ("-maxmoves", _) => {
                games.max_moves = flag.gives(flag.number::<std::num::NonZeroU32>()?.get())
            }
            ("-tb", _) => games.syzygy = flag.gives(flag.value()?.into()),
            ("-tbpieces", _) => {
                self.run.base_rules.syzygy_pieces = Some(flag.number()?).filter(|&most| most > 0);
            }
            ("-pgnout", _) => self.files.pgn.read(flag)?,
            ("-epdout", _) => self.files.epd = Some(EpdOut::read(flag)?),
            ("-log", _) => self.files.log = Some(LogOut::read(flag)?),
            ("-show-latency", []) => self.style.logs_latency = true,
            ("-debug", []) => self.style.shows_traffic = true,
            ("-debug", ["all"]) => {
                self.style.shows_traffic = true;
                self.engines.debug_all();
            }
            ("-event", [_, ..]) => self.files.pgn.event = Some(words.join(" ")),
            ("-site", [_, ..]) => self.files.pgn.site = Some(words.join(" ")),
            ("-crc32", ["pgn=true" | "pgn=false"]) => self.files.pgn.crc32 = words == ["pgn=true"],
            ("-testEnv", []) => self.style.test_env = true,
            ("-check-mate-pvs", []) => self.style.checks_mate_pvs = true,
            ("-recover", []) => self.style.recover = true,
            ("-output", ["format=cutechess"]) => self.style.cutechess = true,
            ("-output", ["format=fastchess"]) => self.style.cutechess = false,
            ("-ratinginterval", _) => self.style.rating_interval = flag.number()?,
            ("-scoreinterval", _) => self.style.score_interval = flag.number()?,
            ("-outcomeinterval", _) => self.style.outcome_interval = Some(flag.number()?),
            ("-report", ["penta=true"]) => self.style.hides_pentanomial = false,
            ("-report", ["penta=false"]) => self.style.hides_pentanomial = true,
            ("-force-concurrency", []) => self.run.base_rules.force_concurrency = true,
            ("-wait", _) => {
                self.run.base_rules.wait = Duration::from_millis(flag.number::<u32>()?.into());
            }
            ("-startup-ms" | "-ucinewgame-ms" | "-ping-ms", _) => {
                // The one timeout also covers moves, which these flags must not cut short.
                let so_far = self.run.timeout.get().unwrap_or(Rules::default().timeout());
                self.run.timeout =
                    flag.gives(Duration::from_millis(flag.number::<u32>()?.into()).max(so_far));
            }
            // plylab saves every second, and these others ask for what it does anyway.
            ("-autosaveinterval", _) => drop(flag.number::<u64>()?),
            ("-tournament", ["roundrobin" | "round-robin"])
            | ("-variant", ["standard"])
            | ("-tbadjudicate", ["BOTH"])
            | ("-bookmode", ["ram" | "disk"])
            | ("-seeds", ["1"]) => {}
            _ => return Err(flag.refuse(&words.join(" "))),
        }
        Ok(())
    }

    /// `None` for an SPRT without a cap.
    fn games_per_pairing(&self) -> Result<Option<u64>> {
        let (rounds, games) = (self.rounds.unwrap_or(2), self.games_a_round.unwrap_or(2));
        // fastchess swaps the two numbers when `-games` is above 2.
        ensure!(
            games <= 2 || rounds == 2 || self.repeat,
            "cannot honour -games {games} without -repeat: each opening is played once or twice"
        );
        ensure!(
            !self.has_single_games() || self.sprt.is_none(),
            "cannot honour -games 1 with -sprt, which counts pairs; add -repeat"
        );
        if rounds == 0 && self.sprt.is_some() {
            return Ok(None);
        }
        ensure!(rounds > 0 && games > 0, "-rounds and -games must be at least 1");
        let all = rounds.saturating_mul(if self.repeat { games.max(2) } else { games });
        ensure!(all <= MAX_GAMES, "-rounds times -games is past the limit of {MAX_GAMES}");
        Ok(Some(all))
    }

    fn has_single_games(&self) -> bool {
        self.games_a_round == Some(1) && !self.repeat
    }

    /// Sets the rules in which fastchess differs.
    fn settle_rules(&mut self) -> Result<()> {
        let rules = &mut self.run.base_rules;
        rules.resend_options = true;
        rules.first_increment = true;
        rules.whole_milliseconds = true;
        rules.overruns_are_debts = false;
        rules.fractional_spins = true;
        // A framework's worker shares out its cores itself.
        rules.force_concurrency |= self.style.test_env;
        rules.debugged_engines =
            self.engines.values_by_name(DEBUG)?.into_iter().map(|(name, _)| name).collect();
        rules.search_output = self.style.checks_lines()
            || self.files.log.is_some()
            || self.files.pgn.needs_search_output();
        // OpenBench gives every engine the tables' options, whether it has them or not.
        let is_optional = |name: &String| self.style.test_env || name.starts_with("Syzygy");
        rules.optional_options = self.engines.option_names().filter(is_optional).collect();
        Ok(())
    }
}

#[cfg(test)]
mod tests;
