//! What an SPRT will cost and how it will end, before it is played.

use std::f64::consts::PI;

use super::walk::Walk;
use super::{Model, Pentanomial, Sprt};

/// The spread of pairs between close engines on a varied book, for want of a better one.
pub const USUAL_PAIRS: Pentanomial = Pentanomial([6, 24, 40, 24, 6]);
/// How far a walk of normal steps passes a bound, in deviations of one step (Siegmund's constant).
const OVERSHOOT: f64 = 0.583;

#[derive(Clone, Copy, Debug)]
pub struct Forecast {
    /// The true strength, on both scales.
    pub elo: f64,
    pub nelo: f64,
    /// The expected length of the test.
    pub games: f64,
    pub accept_chance: f64,
}

impl Sprt {
    /// At a true strength of `elo` on the model's scale. The pairs of `like` give the spread of
    /// results, which only logistic bounds depend on; `None` if there are none.
    pub fn forecast(&self, elo: f64, like: &Pentanomial) -> Option<Forecast> {
        let walk = self.whole_walk(elo, like)?;
        let games = 2.0 * walk.expected_steps().max(1.0);
        let other = self.model.on_other_scale(elo, &like.sample()?);
        let (elo, nelo) = if self.model == Model::Logistic { (elo, other) } else { (other, elo) };
        Some(Forecast { elo, nelo, games, accept_chance: walk.chance_of_upper() })
    }

    /// The expected games at a true strength of `elo`, with the usual spread of pairs.
    pub fn usual_games(&self, elo: f64) -> f64 {
        self.forecast(elo, &USUAL_PAIRS).map_or(0.0, |forecast| forecast.games)
    }

    /// The games within which 19 tests in 20 end, at the strength that is slowest to decide.
    pub fn games_for_nearly_all(&self, like: &Pentanomial) -> Option<f64> {
        let walk = self.whole_walk((self.elo0 + self.elo1) / 2.0, like)?;
        let width = walk.upper - walk.lower;
        // So far out, only the slowest mode of the heat equation is left.
        let amplitude = 4.0 / PI * libm::sin(PI * walk.upper / width);
        let decay = PI * PI * walk.variance / (2.0 * width * width);
        Some(2.0 * (libm::log(amplitude / 0.05) / decay).max(walk.expected_steps()).max(1.0))
    }

    pub(super) fn whole_walk(&self, elo: f64, like: &Pentanomial) -> Option<Walk> {
        let sample = like.sample()?;
        let walk = self.walk(self.leads(&sample), self.model.lead(elo, &sample), 0.0);
        let overshoot = OVERSHOOT * walk.variance.sqrt();
        Some(Walk { lower: walk.lower - overshoot, upper: walk.upper + overshoot, ..walk })
    }
}

#[cfg(test)]
mod tests {
    use crate::stats::simulation::{PairSource, TYPICAL, rng, trials};
    use crate::stats::{Model, Pentanomial, Sprt, Verdict};

    const LIKE: Pentanomial = Pentanomial([60, 240, 400, 240, 60]);

    #[test]
    fn forecasts_agree_with_simulated_tests() {
        let trials = trials(400);
        let mut rng = rng(1);
        for (model, width) in [(Model::Normalized, 15.0), (Model::Logistic, 10.0)] {
            let sprt = Sprt::new(0.0, width, 0.05, 0.1, model).unwrap();
            for elo in [-1.0, 0.0, 0.5, 1.0, 2.0].map(|share| share * width) {
                let source = PairSource::new(TYPICAL, model, elo);
                let tests: Vec<_> = (0..trials).map(|_| source.test(&sprt, &mut rng)).collect();
                let mean = |of: &dyn Fn(&(Verdict, u64)) -> f64| {
                    tests.iter().map(of).sum::<f64>() / f64::from(trials)
                };
                let games = mean(&|test| test.1 as f64);
                let accepted = mean(&|test| f64::from(test.0 == Verdict::Accept));
                let forecast = sprt.forecast(elo, &LIKE).unwrap();
                println!("{model} {elo}: {forecast:.3?}, simulated {games:.0} and {accepted:.3}");
                assert!((forecast.games / games - 1.0).abs() < 0.12);
                assert!((forecast.accept_chance - accepted).abs() < 0.07);
                if elo == width / 2.0 {
                    let cap = sprt.games_for_nearly_all(&LIKE).unwrap();
                    let longer = mean(&|test| f64::from(test.1 as f64 > cap));
                    println!("{model}: {longer:.3} took more than {cap:.0} games");
                    assert!((0.02..0.09).contains(&longer));
                }
            }
        }
    }
}
