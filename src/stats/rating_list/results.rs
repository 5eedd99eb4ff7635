//! The games of a rating list, summed by pairing and by opening.

use crate::stats::elo::score_of_elo;

#[derive(Clone, Copy, Debug)]
pub struct RatedGame {
    pub engines: [u32; 2],
    /// Any number, which the games from one opening share.
    pub opening: u64,
    /// Of the first engine.
    pub half_points: u8,
}

#[derive(Default)]
pub struct Results {
    pub(super) engines: usize,
    pub pairings: Vec<HeadToHead>,
    /// In the order of their openings.
    meetings: Vec<Meeting>,
}

/// All the games between two engines, from the side of the first.
#[derive(Clone, Copy, Debug)]
pub struct HeadToHead {
    pub engines: [usize; 2],
    pub games: u64,
    pub half_points: u64,
    pub(super) openings: u64,
}

/// The games of one pairing from one opening.
#[derive(Clone, Copy)]
pub(super) struct Meeting {
    opening: u64,
    pub pairing: usize,
    pub games: f64,
    pub points: f64,
}

/// How one engine's games are spread over the openings.
#[derive(Clone, Copy, Default)]
pub(super) struct OpeningCount {
    pub distinct: u64,
    pub games: f64,
    /// The sum over its openings of their games squared.
    squares: f64,
}

impl Results {
    pub fn new(engines: usize, mut games: Vec<RatedGame>) -> Self {
        for game in games.iter_mut().filter(|game| game.engines[0] > game.engines[1]) {
            game.engines.reverse();
            game.half_points = 2 - game.half_points;
        }
        games.sort_unstable_by_key(|game| (game.engines[0], game.engines[1], game.opening));
        let half_points = |games: &[RatedGame]| -> u64 {
            games.iter().map(|game| u64::from(game.half_points)).sum()
        };
        let (mut pairings, mut meetings) = (Vec::new(), Vec::new());
        for games in games.chunk_by(|a, b| a.engines == b.engines) {
            let earlier = meetings.len();
            meetings.extend(games.chunk_by(|a, b| a.opening == b.opening).map(|alike| Meeting {
                opening: alike[0].opening,
                pairing: pairings.len(),
                games: alike.len() as f64,
                points: half_points(alike) as f64 / 2.0,
            }));
            pairings.push(HeadToHead {
                engines: games[0].engines.map(|engine| engine as usize),
                games: games.len() as u64,
                half_points: half_points(games),
                openings: (meetings.len() - earlier) as u64,
            });
        }
        meetings.sort_unstable_by_key(|meeting| meeting.opening);
        Self { engines, pairings, meetings }
    }

    /// The games from an opening that the same two engines had already played twice.
    pub fn replayed_games(&self) -> u64 {
        self.meetings.iter().map(|meeting| (meeting.games as u64).saturating_sub(2)).sum()
    }

    pub(super) fn by_opening(&self) -> impl Iterator<Item = &[Meeting]> {
        self.meetings.chunk_by(|a, b| a.opening == b.opening)
    }

    /// By engine.
    pub(super) fn openings(&self) -> Vec<OpeningCount> {
        let mut counts = vec![OpeningCount::default(); self.engines];
        let mut games = vec![0.0; self.engines];
        for opening in self.by_opening() {
            self.seats(opening).for_each(|(engine, played)| games[engine] += played);
            for (engine, _) in self.seats(opening) {
                let (count, games) = (&mut counts[engine], std::mem::take(&mut games[engine]));
                count.distinct += u64::from(games > 0.0);
                count.games += games;
                count.squares += games * games;
            }
        }
        counts
    }

    /// Both engines of each meeting, with its games.
    pub(super) fn seats(&self, meetings: &[Meeting]) -> impl Iterator<Item = (usize, f64)> {
        meetings.iter().flat_map(|it| self.pairings[it.pairing].engines.map(|at| (at, it.games)))
    }

    /// For each group the games among its engines, which are numbered by their places in it.
    pub(super) fn within(&self, groups: &[Vec<usize>]) -> Vec<Self> {
        let mut places = vec![None; self.engines];
        for (group, engines) in groups.iter().enumerate() {
            (0..).zip(engines).for_each(|(place, &engine)| places[engine] = Some((group, place)));
        }
        let mut parts: Vec<_> =
            groups.iter().map(|group| Self { engines: group.len(), ..Self::default() }).collect();
        let move_over = |met: &HeadToHead| {
            let [(group, a), (other, b)] = [places[met.engines[0]]?, places[met.engines[1]]?];
            (group == other).then(|| {
                parts[group].pairings.push(HeadToHead { engines: [a, b], ..*met });
                (group, parts[group].pairings.len() - 1)
            })
        };
        let moved: Vec<_> = self.pairings.iter().map(move_over).collect();
        for meeting in &self.meetings {
            if let Some((group, pairing)) = moved[meeting.pairing] {
                parts[group].meetings.push(Meeting { pairing, ..*meeting });
            }
        }
        parts
    }
}

impl HeadToHead {
    pub(super) fn expected_score(&self, elos: &[f64]) -> f64 {
        score_of_elo(elos[self.engines[0]] - elos[self.engines[1]])
    }
}

impl OpeningCount {
    /// As many openings of equal size would tell as much (Kish's effective size).
    pub fn effective(&self) -> f64 {
        self.games * self.games / self.squares
    }
}
