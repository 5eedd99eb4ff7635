//! Finds the one among several samples that differs from the rest by more than chance explains.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal};

use super::Pentanomial;

/// The chance that either test names one of many samples that are all alike.
const FALSE_ALARM: f64 = 0.005;
/// A mean of fewer pairs is far from normal.
const LEAST_PAIRS: u64 = 10;

/// The place of the sample whose mean score stands apart from that of the others together.
pub fn outlying_score(samples: &[Pentanomial]) -> Option<usize> {
    let all = Pentanomial(std::array::from_fn(|at| samples.iter().map(|it| it.0[at]).sum()));
    let whole = all.sample()?;
    let chances = samples.iter().map(|own| {
        let (pairs, others) = (own.pairs(), all.pairs() - own.pairs());
        let mean = own.sample().filter(|_| pairs.min(others) >= LEAST_PAIRS)?.mean;
        let variance = whole.variance * (1.0 / pairs as f64 - 1.0 / all.pairs() as f64);
        Some(2.0 * Normal::standard().sf((mean - whole.mean).abs() / variance.sqrt()))
    });
    least_likely(chances)
}

/// The place of the sample that has too many of the events. Each is its events and its size.
pub fn outlying_rate(samples: &[(u64, u64)]) -> Option<usize> {
    let events: u64 = samples.iter().map(|it| it.0).sum();
    let size: u64 = samples.iter().map(|it| it.1).sum();
    least_likely(samples.iter().map(|&(own_events, own_size)| {
        let by_chance = Binomial::new(own_size as f64 / size as f64, events).ok()?;
        Some(by_chance.sf(own_events.checked_sub(1)?))
    }))
}

/// With Bonferroni's allowance for their number.
fn least_likely(chances: impl ExactSizeIterator<Item = Option<f64>>) -> Option<usize> {
    let level = FALSE_ALARM / chances.len() as f64;
    let known = chances.enumerate().filter_map(|(place, chance)| Some((place, chance?)));
    let (place, chance) = known.min_by(|a, b| a.1.total_cmp(&b.1))?;
    (chance < level).then_some(place)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::Model;
    use crate::stats::simulation::{PairSource, TYPICAL, is_within, rng, trials};

    #[test]
    fn of_twenty_runners_one_that_is_60_elo_off_is_named_and_others_seldom_are() {
        let (mut rng, trials) = (rng(1), trials(100));
        let mut named = |elo| {
            let [usual, odd] = [0.0, elo].map(|it| PairSource::new(TYPICAL, Model::Logistic, it));
            let trial = |_| {
                let shard = |place| if place == 7 { odd } else { usual }.pairs(500, &mut rng);
                outlying_score(&Vec::from_iter((0..20).map(shard)))
            };
            Vec::from_iter((0..trials).filter_map(trial))
        };
        let (alike, apart) = (named(0.0).len() as u32, named(-60.0));
        let found = apart.iter().filter(|&&place| place == 7).count() as u32;
        println!("of {trials}: {alike} false alarms, {found} found");
        assert!(is_within(alike, trials, 0.005) && is_within(trials - found, trials, 0.01));
    }

    #[test]
    fn faults_stand_apart_when_chance_would_not_put_them_all_on_one_runner() {
        // All of n faults fall on one of four with chance 4 / 4^n.
        let with = |faults| outlying_rate(&[(0, 50), (faults, 50), (0, 50), (0, 50)]);
        assert_eq!([with(0), with(4), with(5)], [None, None, Some(1)]);
        assert_eq!(outlying_rate(&[(9, 50)]), None);
    }
}
