//! What a gate's test can see, and the defaults that keep it from failing harmless changes.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::keys::GateCommand;
use crate::input::words;
use crate::kinds::test::experiment::SprtTest;
use crate::request::TestSpec;
use crate::run::{Run, State};
use crate::stats::{Power, Sprt, USUAL_PAIRS, Verdict};

const DEFAULT_BOUNDS: (f64, f64) = (-10.0, 0.0);
/// The share of harmless changes that may be rejected.
const HARMLESS_REJECTED: f64 = 0.011;
/// The share that may fail, with those that reach the cap.
const HARMLESS_FAILED: f64 = 0.018;
const BETAS: [f64; 10] = [0.05, 0.02, 0.01, 5e-3, 2e-3, 1e-3, 5e-4, 1e-4, 1e-5, 1e-6];
/// Fewer pairs say too little of their spread.
const PAIRS_FOR_SPREAD: u64 = 200;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PowerFigures {
    /// The loss that fails it 19 times in 20, on the scale of its bounds.
    loss_caught: f64,
    /// The chance that a change worth nothing fails it.
    harmless_fail_rate: f64,
    /// Both in a sentence.
    pub text: String,
}

/// Where the check gives no bounds, it guards against a loss. Where it guards against a loss and
/// gives no `beta`, that is the highest which rejects few harmless changes.
pub fn fill_in_defaults(test: &mut TestSpec) -> Result<()> {
    if !test.sprt.bounds.is_set() {
        test.sprt.bounds = Some(DEFAULT_BOUNDS).into();
    }
    let sprt = test.sprt.resolve()?;
    if !test.sprt.beta.is_set() && !asks_for_a_gain(&sprt) {
        let is_low = |&beta: &f64| {
            Power::uncapped(Sprt { beta, ..sprt }).fail_chance(0.0) <= HARMLESS_REJECTED
        };
        test.sprt.beta = BETAS.into_iter().find(is_low).into();
    }
    Ok(())
}

fn asks_for_a_gain(sprt: &Sprt) -> bool {
    sprt.verdict_at_zero() == Verdict::Reject
}

/// A cap that few tests reach, for a test that must have one.
pub fn ample_games(sprt: Sprt) -> u64 {
    let for_harmless = Power::uncapped(sprt).games_to_fail_harmless(HARMLESS_FAILED);
    round_up(for_harmless.or(sprt.games_for_nearly_all(&USUAL_PAIRS)).unwrap_or(0.0))
}

/// A warning if a test takes more games than its cap on average, when the candidate is just good
/// enough to pass.
pub fn small_cap(command: &GateCommand) -> Option<String> {
    let GateCommand::Test(command) = command else { return None };
    let (sprt, cap) = (command.test.sprt.resolve().ok()?, command.test.games.games.get()?);
    let needed = sprt.usual_games(sprt.elo1);
    (needed > cap as f64).then(|| {
        format!(
            "a cap of {} is too small: at {} {} a verdict takes about {}, so it may well {} undecided; \
             raise `games` or widen `sprt`",
            words::many(cap, "game"),
            sprt.elo1,
            sprt.model.unit(),
            words::roughly(needed),
            if command.undecided_passes.get() == Some(true) { "pass" } else { "fail" },
        )
    })
}

/// To two figures, and to whole pairs.
fn round_up(games: f64) -> u64 {
    let games = games.max(10.0).ceil() as u64;
    games.next_multiple_of(10u64.pow(games.ilog10() - 1).max(2))
}

impl PowerFigures {
    pub fn of(test: &SprtTest, run: &Run, undecided_passes: bool) -> Self {
        let by_time = (run.state() == State::OutOfTime).then(|| test.score.played());
        let pairs = by_time.or(test.most_pairs()).map_or(f64::INFINITY, |pairs| pairs as f64);
        let seen = Some(test.score.tally.pentanomial).filter(|it| it.pairs() >= PAIRS_FOR_SPREAD);
        let like = seen.filter(|it| !it.is_one_sided() && test.score.identical_pairs().is_none());
        let like = like.unwrap_or(USUAL_PAIRS);
        Self::new(Power { sprt: test.sprt, games: 2.0 * pairs, undecided_passes, like })
    }

    fn new(power: Power) -> Self {
        let (loss_caught, harmless_fail_rate) = (power.loss_caught(), power.fail_chance(0.0));
        let harmless = format!("{:.1} harmless changes in 100", 100.0 * harmless_fail_rate);
        let unit = power.sprt.model.unit();
        let mut text = if loss_caught < 0.05 {
            format!("It fails nearly any loss, and also {harmless}.")
        } else {
            format!(
                "It catches a loss of {loss_caught:.1} {unit} 19 times in 20, and fails {harmless}."
            )
        };
        if harmless_fail_rate > 0.02
            && !power.undecided_passes
            && let Some(games) = power.games_to_fail_harmless(HARMLESS_FAILED)
        {
            text += &format!(
                " With {} games it would fail fewer than 2 in 100.",
                words::count(round_up(games))
            );
        }
        Self { loss_caught, harmless_fail_rate, text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::experiment::{CountingRules, Experiment};
    use crate::runner::PairSummary;
    use crate::stats::simulation::{PairSource, TYPICAL, is_within, rng, trials};

    /// How many of `trials` tests fail a change of `elo`, by the gate's own rule.
    fn failures(power: Power, elo: f64, trials: u32) -> u32 {
        let (source, mut rng) = (PairSource::new(TYPICAL, power.sprt.model, elo), rng(27));
        let fails = |_: &u32| {
            let cap = Some(power.games as u64 / 2);
            let mut test = SprtTest::new(power.sprt, cap, CountingRules::AMPLE);
            while !test.is_finished() {
                let half_points = source.draw(&mut rng) as u8;
                let mut pair = PairSummary::drawn_up([half_points / 2, half_points.div_ceil(2)]);
                pair.0[1].hash = 1 + test.score.played();
                test.add(&pair);
            }
            !super::super::judge::passes(&test, power.undecided_passes)
        };
        (0..trials).filter(fails).count() as u32
    }

    fn by_default(bounds: Option<(f64, f64)>) -> Power {
        let mut spec = TestSpec::default();
        spec.sprt.bounds = bounds.into();
        fill_in_defaults(&mut spec).unwrap();
        let sprt = spec.sprt.resolve().unwrap();
        Power { games: ample_games(sprt) as f64, ..Power::uncapped(sprt) }
    }

    /// Wide bounds make the quick run short; `PLYLAB_TRIALS` plays the default ones too.
    #[test]
    fn simulated_gates_fail_as_often_as_they_say() {
        let (wide, trials) = (by_default(Some((-50.0, 0.0))), trials(200));
        let small = Power { games: 400.0, ..wide };
        let mut gates = vec![wide, small, Power { undecided_passes: true, ..small }];
        if trials > 200 {
            gates.extend([by_default(None), Power { games: 20_000.0, ..by_default(None) }]);
        }
        for power in gates {
            let PowerFigures { loss_caught, harmless_fail_rate, text } = PowerFigures::new(power);
            let [harmless, caught] = [0.0, -loss_caught].map(|elo| failures(power, elo, trials));
            println!("{power:?}\n  {text}\n  of {trials}: {harmless} harmless, {caught} caught");
            let says = |count, rate: f64| {
                is_within(count, trials, 1.15 * rate)
                    && is_within(trials - count, trials, 1.0 - 0.7 * rate)
            };
            assert!(says(harmless, harmless_fail_rate) && says(trials - caught, 0.05));
        }
    }

    #[test]
    fn by_default_at_most_two_harmless_changes_in_a_hundred_fail() {
        for bounds in [None, Some((-5.0, 0.0)), Some((-3.0, 1.0)), Some((-1.75, 0.25))] {
            assert!(by_default(bounds).fail_chance(0.0) <= 0.02, "{bounds:?}");
        }
        assert_eq!(by_default(Some((0.0, 5.0))).sprt.beta, 0.05);
    }
}
