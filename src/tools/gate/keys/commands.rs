//! The keys of each command that a gate's check can run, and what they must hold to be able to fail.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::game::Limit;
use crate::kinds::suite::keys::SuiteSpec;
use crate::kinds::test::keys::TestSpec;
use crate::request::values::{choice, signature, whole};
use crate::request::{Key, Keyed, Roster, Setting, Token, engines_key, joined};
use crate::tools::check::keys::timeout_key;
use crate::tools::speed::keys::SpeedSpec;

/// The keys of a command, and those that only a gate has.
pub enum GateCommand {
    Test(Box<GateTest>),
    Suite(Box<GateSuite>),
    Bench(GateBench),
    Speed(Box<SpeedSpec>),
    Compliance(GateCompliance),
}

#[derive(Default)]
pub struct GateTest {
    pub test: TestSpec,
    pub undecided_passes: Setting<bool>,
}

#[derive(Default)]
pub struct GateSuite {
    pub suite: SuiteSpec,
    pub min_points: Setting<u64>,
    pub not_worse: bool,
}

#[derive(Default)]
pub struct GateBench {
    pub engines: Vec<Vec<Token>>,
    pub signature: Setting<Signature>,
}

#[derive(Default)]
pub struct GateCompliance {
    pub engines: Vec<Vec<Token>>,
    pub timeout: Setting<Duration>,
}

#[derive(Clone, Copy)]
pub enum Signature {
    Nodes(u64),
    /// The last `Bench: N` in the revision's log.
    Commit,
}

impl Keyed for GateTest {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let passes = choice(&[("fail", false), ("pass", true)]);
        let own = Key::one(
            "undecided",
            "fail|pass",
            &mut self.undecided_passes,
            passes,
            "What a cap means",
        );
        joined([vec![own], self.test.keys()])
    }
}

impl Keyed for GateSuite {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let own = vec![
            Key::one(
                "min_points",
                "N",
                &mut self.min_points,
                whole(1..=u64::MAX),
                "Each engine's least",
            ),
            Key::switch(
                "not_worse",
                &mut self.not_worse,
                "The first engine is no worse than the second",
            ),
        ];
        joined([own, self.suite.keys()])
    }
}

impl Keyed for GateBench {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let read = |text: &str| match text.eq_ignore_ascii_case("commit") {
            true => Ok(Signature::Commit),
            false => {
                signature(text).map(Signature::Nodes).context("expected a node count or \"commit\"")
            }
        };
        vec![
            engines_key(&mut self.engines),
            Key::one("signature", "N|commit", &mut self.signature, read, "Its bench's nodes"),
        ]
    }
}

impl Keyed for GateCompliance {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![engines_key(&mut self.engines), timeout_key(&mut self.timeout)]
    }
}

impl GateCommand {
    pub(super) fn validate(&self) -> Result<()> {
        match self {
            Self::Test(command) => {
                let TestSpec { candidate, baseline, run, sprt, games } = &command.test;
                ensure!(
                    !candidate.is_empty() || !baseline.is_empty(),
                    "name what to test, as in candidate = [\"default\"]"
                );
                check_files(games.book.get().as_slice())?;
                Roster::read(&run.each, &[candidate.clone(), baseline.clone()], Limit::default())?;
                sprt.resolve()?;
            }
            Self::Suite(command) => {
                let GateSuite { suite, min_points, not_worse } = &**command;
                check_files(&suite.files)?;
                Roster::read(&suite.run.each, &suite.engines, Limit::default())?;
                ensure!(
                    suite.min_solved.get() > Some(0) || min_points.is_set() || *not_worse,
                    "it cannot fail; add min_solved, min_points or not_worse"
                );
                ensure!(
                    !not_worse || suite.engines.len() == 2,
                    "not_worse compares two engines, as in engine = [[\"git=HEAD\"], [\"git=main\"]]"
                );
            }
            Self::Speed(spec) => {
                check_files(spec.games.book.get().as_slice())?;
                spec.roster()?;
                ensure!(
                    spec.min_ratio.is_set(),
                    "it cannot fail; add min_ratio, as in min_ratio = 0.98"
                );
            }
            Self::Compliance(GateCompliance { engines, .. }) => {
                ensure!(engines.len() == 1, "name one engine, as in engine = [\"git=HEAD\"]");
                Roster::read(&[], engines, Limit::default())?;
            }
            Self::Bench(GateBench { engines, signature }) => {
                ensure!(
                    engines.len() <= 1,
                    "a signature is that of one engine; write a check for each"
                );
                Roster::read(&[], engines, Limit::default())?;
                ensure!(
                    signature.is_set(),
                    "add signature = N, the node count of its bench, or \"commit\""
                );
            }
        }
        Ok(())
    }
}

fn check_files(files: &[PathBuf]) -> Result<()> {
    for path in files {
        path.metadata().with_context(|| format!("cannot open {}", path.display()))?;
    }
    Ok(())
}
