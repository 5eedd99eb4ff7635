//! The terms whose sum is a variant's Elo: some for each key, and some for each two keys.
//!
//! A key's effects are written as a sum of cosine waves over its values. For words, every wave is
//! as likely to be large. For numbers the slow waves are, so that neighbours inform each other.

use std::f64::consts::PI;
use std::ops::Range;

/// Fitting takes the cube of the terms' number. Interactions get fewer waves, to stay within this.
pub const MAX_TERMS: usize = 400;
/// Between so many turns, a long list of numbers is taken to be smooth.
const MAX_WAVES_OF_NUMBERS: usize = 24;
/// The share of a number's effect that its neighbours do not tell, as where 0 means "off".
const ROUGHNESS: f64 = 0.3;

/// For each key, the place of a value in its list.
pub type Variant = Vec<usize>;

/// One key, as the model sees it.
#[derive(Clone, Debug)]
pub struct Key {
    /// For each value, its place in rising order; for words, in any order.
    pub ranks: Vec<usize>,
    pub is_ordered: bool,
}

/// A wave of one key times a wave of another. Wave 0 is constant, which makes a key's own terms.
struct Term {
    keys: [usize; 2],
    waves: [usize; 2],
}

/// The terms of one key, or of two, which share one size.
pub struct Group {
    /// A key's own group names it twice.
    pub keys: [usize; 2],
    pub terms: Range<usize>,
}

pub struct Terms {
    /// By key, value and wave.
    heights: Vec<Vec<Vec<f64>>>,
    terms: Vec<Term>,
    /// For each key, the terms that it has a part in.
    of_key: Vec<Vec<usize>>,
    /// Those of single keys come first, in the keys' order.
    pub groups: Vec<Group>,
    /// Each term's share of its group's variance.
    pub shares: Vec<f64>,
}

impl Key {
    pub fn waves(&self) -> usize {
        let most = if self.is_ordered { MAX_WAVES_OF_NUMBERS } else { usize::MAX };
        (self.ranks.len() - 1).min(most)
    }

    /// By value and wave. Each wave has a mean square of 1.
    fn heights(&self) -> Vec<Vec<f64>> {
        let height = |rank: usize, wave: usize| {
            let phase = PI * wave as f64 * (rank as f64 + 0.5) / self.ranks.len() as f64;
            if wave == 0 { 1.0 } else { 2f64.sqrt() * libm::cos(phase) }
        };
        let of_value = |&rank| (0..=self.waves()).map(|wave| height(rank, wave)).collect();
        self.ranks.iter().map(of_value).collect()
    }

    /// By wave. The smooth part is that of a random walk from value to value.
    fn shares(&self) -> Vec<f64> {
        let roughness = if self.is_ordered { ROUGHNESS } else { 1.0 };
        let smooth = |wave: usize| 1.0 / (wave * wave) as f64;
        let all_smooth: f64 = (1..=self.waves()).map(smooth).sum();
        let share =
            |wave| roughness / self.waves() as f64 + (1.0 - roughness) * smooth(wave) / all_smooth;
        [1.0].into_iter().chain((1..=self.waves()).map(share)).collect()
    }
}

impl Terms {
    pub fn new(keys: &[Key]) -> Self {
        let own_terms: usize = keys.iter().map(Key::waves).sum();
        let twos = || (0..keys.len()).flat_map(|a| (a + 1..keys.len()).map(move |b| [a, b]));
        let waves = |key: usize, most: usize| keys[key].waves().min(most);
        let joint_terms =
            |most| twos().map(|[a, b]| waves(a, most) * waves(b, most)).sum::<usize>();
        let fitting = (1..MAX_TERMS).take_while(|&most| own_terms + joint_terms(most) <= MAX_TERMS);
        let most = fitting.last().unwrap_or(0);

        let mut all = Self {
            heights: keys.iter().map(Key::heights).collect(),
            terms: Vec::new(),
            of_key: vec![Vec::new(); keys.len()],
            groups: Vec::new(),
            shares: Vec::new(),
        };
        let shares: Vec<Vec<f64>> = keys.iter().map(Key::shares).collect();
        for (key, own) in keys.iter().enumerate() {
            all.add_group([key, key], (1..=own.waves()).map(|wave| [wave, 0]), &shares);
        }
        for [a, b] in twos().filter(|_| most > 0) {
            let with_b = |of_a| (1..=waves(b, most)).map(move |of_b| [of_a, of_b]);
            all.add_group([a, b], (1..=waves(a, most)).flat_map(with_b), &shares);
        }
        all
    }

    fn add_group(
        &mut self,
        keys @ [a, b]: [usize; 2],
        waves: impl Iterator<Item = [usize; 2]>,
        shares: &[Vec<f64>],
    ) {
        let first = self.terms.len();
        for waves in waves {
            self.shares.push(shares[a][waves[0]] * shares[b][waves[1]]);
            self.terms.push(Term { keys, waves });
        }
        let terms = first..self.terms.len();
        self.of_key[a].extend(terms.clone());
        self.of_key[b].extend(terms.clone().filter(|_| a != b));
        self.groups.push(Group { keys, terms });
    }

    pub fn count(&self) -> usize {
        self.terms.len()
    }

    pub fn keys(&self) -> usize {
        self.heights.len()
    }

    pub fn values(&self, key: usize) -> usize {
        self.heights[key].len()
    }

    fn height(&self, term: &Term, side: usize, variant: &[usize]) -> f64 {
        let key = term.keys[side];
        self.heights[key][variant[key]][term.waves[side]]
    }

    fn value(&self, term: &Term, variant: &[usize]) -> f64 {
        self.height(term, 0, variant) * self.height(term, 1, variant)
    }

    /// What the terms' Elo is multiplied by, to give the lead of `first` over `second`.
    pub fn row(&self, first: &[usize], second: &[usize]) -> Vec<f64> {
        self.terms.iter().map(|term| self.value(term, first) - self.value(term, second)).collect()
    }

    /// Against the mean of the grid, if the terms are worth `elos`.
    pub fn elo(&self, elos: &[f64], variant: &[usize]) -> f64 {
        self.terms.iter().zip(elos).map(|(term, elo)| elo * self.value(term, variant)).sum()
    }

    /// The Elo of each value of `key`, up to a constant, with the other keys as in `variant`.
    pub fn along(&self, elos: &[f64], variant: &[usize], key: usize) -> Vec<f64> {
        let mut by_wave = vec![0.0; self.heights[key][0].len()];
        for &index in &self.of_key[key] {
            let term = &self.terms[index];
            let own = usize::from(term.keys[0] != key);
            by_wave[term.waves[own]] += elos[index] * self.height(term, 1 - own, variant);
        }
        let elo = |heights: &Vec<f64>| heights.iter().zip(&by_wave).map(|(a, b)| a * b).sum();
        self.heights[key].iter().map(elo).collect()
    }

    /// The best of the variants that climbs from these reach.
    pub fn best_from(&self, elos: &[f64], starts: impl IntoIterator<Item = Variant>) -> Variant {
        let tops = starts.into_iter().map(|start| self.climb(elos, start));
        let rated = tops.map(|top| (self.elo(elos, &top), top));
        rated.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, top)| top).unwrap_or_default()
    }

    /// Changes one key after another to its best value, until none gains.
    pub fn climb(&self, elos: &[f64], mut variant: Variant) -> Variant {
        const ROUNDING_ELO: f64 = 1e-9;
        let (mut key, mut unchanged) = (0, 0);
        while unchanged < variant.len() {
            let along = self.along(elos, &variant, key);
            for (value, &elo) in along.iter().enumerate() {
                if elo > along[variant[key]] + ROUNDING_ELO {
                    (variant[key], unchanged) = (value, 0);
                }
            }
            unchanged += 1;
            key = (key + 1) % variant.len();
        }
        variant
    }
}
