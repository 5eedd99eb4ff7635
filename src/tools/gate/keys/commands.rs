//! The keys of each command that a gate's check can run, and what they must hold to be able to fail.

use anyhow::{Context, Result, ensure};

use crate::game::Limit;
use crate::kinds::suite::keys::SuiteSpec;
use crate::request::values::{signature, whole};
use crate::request::{Each, Roster, Setting, TestSpec, Tokens, keys};
use crate::tools::check::keys::EngineCheckSpec;
use crate::tools::check_files;
use crate::tools::speed::keys::SpeedSpec;

/// The keys of a command, and those that only a gate has.
pub enum GateCommand {
    Test(Box<GateTest>),
    Suite(Box<GateSuite>),
    Bench(GateBench),
    Speed(Box<SpeedSpec>),
    Compliance(EngineCheckSpec),
}

keys! {
    pub struct GateTest {
        /// What a cap means
        pub undecided_passes: Setting<bool> =
            choice("fail|pass", &[("fail", false), ("pass", true)]).named("undecided"),
        pub test: TestSpec = part(),
    }

    pub struct GateSuite {
        /// Each engine's least
        pub min_points: Setting<u64> = one("N", whole(1..=u64::MAX)),
        /// The first engine is no worse than the second
        pub not_worse: bool = switch(),
        /// The first engine's most
        pub max_wrong_mates: Setting<u64> = one("N", whole(0..=u64::MAX)),
        pub suite: SuiteSpec = part(),
    }

    pub struct GateBench {
        /// The engine
        pub engines: Vec<Tokens> = engines().named("engine"),
        /// Tokens that come first
        pub each: Each = each(),
        /// Its bench's nodes
        pub signature: Setting<Signature> = one("N|commit", Signature::read),
    }
}

#[derive(Clone, Copy, Debug, strum::Display)]
pub enum Signature {
    #[strum(to_string = "{0}")]
    Nodes(u64),
    /// The last `Bench: N` in the revision's log.
    #[strum(to_string = "commit")]
    Commit,
}

impl Signature {
    fn read(text: &str) -> Result<Self> {
        if text.eq_ignore_ascii_case("commit") {
            return Ok(Self::Commit);
        }
        signature(text).map(Self::Nodes).context("expected a node count or \"commit\"")
    }
}

impl GateCommand {
    pub(super) fn validate(&self) -> Result<()> {
        match self {
            Self::Test(command) => {
                let TestSpec { candidate, baseline, run, sprt, games, .. } = &command.test;
                ensure!(
                    !candidate.is_empty() || !baseline.is_empty(),
                    "name what to test, as in candidate = [\"default\"]"
                );
                check_files(games.book_file().as_slice())?;
                let sides = [candidate.clone(), baseline.clone()];
                let roster = Roster::read(&run.each, &sides, Limit::default())?;
                let is_mixed = roster.engines[0].is_external != roster.engines[1].is_external;
                ensure!(
                    !is_mixed || sides.iter().all(|side| !side.is_empty()),
                    "a side that is left out would be plylab's own engine; name both, as in \
                     candidate = [\"git=HEAD\"] and baseline = [\"git=origin/main\"]"
                );
                sprt.resolve()?;
            }
            Self::Suite(command) => {
                let GateSuite { suite, min_points, not_worse, max_wrong_mates } = &**command;
                check_files(&suite.files)?;
                Roster::read(&suite.run.each, &suite.engines, Limit::default())?;
                ensure!(
                    suite.min_solved.get() > Some(0)
                        || min_points.is_set()
                        || *not_worse
                        || max_wrong_mates.is_set(),
                    "it cannot fail; add min_solved, min_points, not_worse or max_wrong_mates"
                );
                ensure!(
                    !not_worse || suite.engines.len() == 2,
                    "not_worse compares two engines, as in engine = [[\"git=HEAD\"], [\"git=main\"]]"
                );
            }
            Self::Speed(spec) => {
                check_files(spec.games.book_file().as_slice())?;
                spec.roster()?;
                ensure!(
                    spec.min_ratio.is_set(),
                    "it cannot fail; add min_ratio, as in min_ratio = 0.98"
                );
            }
            Self::Compliance(EngineCheckSpec { engine, each, .. }) => {
                each.engine(engine, Limit::default())?;
            }
            Self::Bench(GateBench { engines, each, signature }) => {
                ensure!(
                    engines.len() <= 1,
                    "a signature is that of one engine; write a check for each"
                );
                Roster::read(each, engines, Limit::default())?;
                ensure!(
                    signature.is_set(),
                    "add signature = N, the node count of its bench, or \"commit\""
                );
            }
        }
        Ok(())
    }
}
