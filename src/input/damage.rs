//! Damaged input for the property tests of every parser.

use std::fmt::Debug;
use std::ops::RangeInclusive;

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

/// A file of records after one slip, and the lines on which each record now stands.
#[derive(Debug)]
pub struct DamagedFile {
    pub text: String,
    lines: Vec<RangeInclusive<u64>>,
}

/// `records`, each with its line end, after one slip in their layout: one of the characters in
/// `marks` is lost, or is put in anywhere. A changed digit or letter is not tried, since it may
/// give another good file.
pub fn locally_damaged(
    records: &[&str],
    marks: &str,
) -> impl Strategy<Value = DamagedFile> + use<> {
    let records: Vec<String> = records.iter().map(|record| record.to_string()).collect();
    let marks: Vec<char> = marks.chars().collect();
    (0..records.len(), any::<bool>(), any::<Index>(), any::<Index>()).prop_map(
        move |(record, is_lost, place, mark)| {
            let mut records = records.clone();
            let damaged = &mut records[record];
            let places = damaged.char_indices().filter(|(_, c)| !is_lost || marks.contains(c));
            let at = place.get(&places.collect::<Vec<_>>()).0;
            match is_lost {
                true => drop(damaged.remove(at)),
                false => damaged.insert(at, *mark.get(&marks)),
            }
            let ends = |text: &str| text.matches('\n').count() as u64;
            let mut next = 1;
            let lines = records.iter().map(|record| {
                let first = next;
                next += ends(record);
                first..=first + ends(record.strip_suffix('\n').unwrap_or(record))
            });
            DamagedFile { lines: lines.collect(), text: records.concat() }
        },
    )
}

/// Asserts that each record is among those `read`, as `expected`, or that one of the `messages`
/// names a line of it in the file "test".
pub fn check_nothing_is_dropped<T: PartialEq + Debug>(
    file: &DamagedFile,
    expected: &[T],
    read: &[T],
    messages: &[String],
) {
    assert_eq!(expected.len(), file.lines.len());
    for (record, lines) in expected.iter().zip(&file.lines) {
        let is_named =
            |line| messages.iter().any(|text| text.starts_with(&format!("test:{line}:")));
        assert!(
            read.contains(record) || lines.clone().any(is_named),
            "{record:?} is lost in\n{}\nread: {read:?}\nmessages: {messages:?}",
            file.text
        );
    }
    assert!(read.len() <= expected.len() || !messages.is_empty(), "{}\nread: {read:?}", file.text);
}
