//! Damaged input for the property tests of every parser.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

/// The same cases on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// `sample` with a few characters dropped, swapped or added, or with its end cut off.
pub fn damaged(sample: &str) -> impl Strategy<Value = String> + use<> {
    let sample: Vec<char> = sample.chars().collect();
    let edit = (0..7u8, any::<Index>(), any::<Index>(), any::<char>());
    prop::collection::vec(edit, 1..5).prop_map(move |edits| {
        let mut text = sample.clone();
        for (kind, place, source, noise) in edits {
            if text.is_empty() {
                break;
            }
            let (at, other) = (place.index(text.len()), *source.get(&sample));
            match kind {
                0 | 1 => drop(text.remove(at)),
                2 | 3 => text[at] = other,
                4 => text.insert(at, other),
                5 => text.insert(at, noise),
                _ => text.truncate(at),
            }
        }
        text.into_iter().collect()
    })
}
