//! The narrowest bounds under which a project's first stage ends within a night.

use super::template::USUAL_WIDTH;
use crate::kinds::test::pace::Pace;
use crate::stats::{Model, Sprt};

const NIGHT_SECONDS: f64 = 8.0 * 3600.0;
/// In normalized Elo. A machine too slow for the last is given that all the same.
const WIDTHS: [u32; 12] = [USUAL_WIDTH, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50];

/// For a change that is worth nothing. `None` if the usual bounds do.
pub fn wider_bounds(pace: Pace) -> Option<u32> {
    let fits = |width: &u32| {
        let sprt = Sprt::new(0.0, f64::from(*width), 0.05, 0.05, Model::Normalized).ok();
        sprt.is_some_and(|it| it.usual_games(0.0) <= NIGHT_SECONDS * pace.games_per_second)
    };
    WIDTHS.into_iter().find(fits).or(WIDTHS.last().copied()).filter(|&width| width != USUAL_WIDTH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quarter_of_the_games_needs_bounds_twice_as_wide() {
        // Bounds of 0 and 5 take about 25,600 games, and the games fall with the width's square.
        let for_a_night_of =
            |games: f64| wider_bounds(Pace { games_per_second: games / NIGHT_SECONDS, slots: 1 });
        assert_eq!([27_000.0, 6_800.0, 1.0].map(for_a_night_of), [None, Some(10), Some(50)]);
    }
}
