//! Readers of the single values that several keys take.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::stats::Pentanomial;

const MAX_TIME: Duration = Duration::from_secs(10 * 365 * 86_400);
pub const MAX_GAMES: u64 = 1_000_000_000;
/// The largest count that every JSON reader holds exactly.
pub const MAX_NODES: u64 = (1 << 53) - 1;
const MAX_DEPTH: u32 = 250;
pub const MAX_THREADS: u16 = 1024;

/// A reader of the whole numbers in `range`.
pub fn whole<T>(range: RangeInclusive<T>) -> impl Fn(&str) -> Result<T> + Clone
where
    T: FromStr + PartialOrd + Display + Clone,
{
    move |text| {
        let number = text.trim().parse().ok().filter(|number| range.contains(number));
        number.with_context(|| {
            format!("expected a whole number from {} to {}", range.start(), range.end())
        })
    }
}

pub fn number(text: &str) -> Result<f32> {
    text.trim().parse().ok().context("expected a number")
}

/// A variant by its name.
pub fn named<T: FromStr + strum::VariantNames>(text: &str) -> Result<T> {
    text.parse().ok().with_context(|| format!("expected one of {}", T::VARIANTS.join(", ")))
}

pub fn nodes(text: &str) -> Result<u64> {
    whole(1..=MAX_NODES)(text)
}

pub fn depth(text: &str) -> Result<u32> {
    whole(1..=MAX_DEPTH)(text)
}

pub fn movetime_ms(text: &str) -> Result<u64> {
    whole(1..=u64::from(u32::MAX))(text)
}

pub fn games(text: &str) -> Result<u64> {
    whole(1..=MAX_GAMES)(text)
}

/// A bench signature, which commit messages often write as `4,712,710`.
pub fn signature(text: &str) -> Result<u64> {
    let groups: Vec<&str> =
        text.trim().split([',', '_', '\'', '.', ' ', '\u{a0}', '\u{202f}']).collect();
    let is_grouped =
        groups.len() == 1 || (groups[0].len() <= 3 && groups[1..].iter().all(|it| it.len() == 3));
    let number = groups.concat().parse().ok().filter(|&number| is_grouped && number > 0);
    number.context("expected a whole number from 1 up")
}

pub fn on_or_off(text: &str) -> Result<bool> {
    match text.to_lowercase().as_str() {
        "on" | "true" | "yes" | "y" | "t" | "1" => Ok(true),
        "off" | "false" | "no" | "n" | "f" | "0" => Ok(false),
        _ => bail!("expected on or off"),
    }
}

/// A reader of one of these words, in any letter case.
pub fn choice<T: Copy>(choices: &[(&str, T)]) -> impl Fn(&str) -> Result<T> {
    move |text| {
        let found = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.trim()));
        let words = || choices.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(" or ");
        found.map(|(_, value)| *value).with_context(|| format!("expected {}", words()))
    }
}

pub fn span(text: &str) -> Result<Duration> {
    let time = humantime::parse_duration(&text.to_lowercase());
    let time = time.ok().context("write a time with its unit, as in 8h, 90m or 30s")?;
    ensure!(!time.is_zero() && time <= MAX_TIME, "the time must be above zero and under ten years");
    Ok(time)
}

pub fn seconds(text: &str) -> Result<Duration> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..1e7).contains(seconds));
    seconds.map(Duration::from_secs_f64).context("expected seconds, from 0.001 to 10,000,000")
}

/// The items of a list as other tools print it: `1,2`, `[1, 2]`, `<1,2>` or `1 2`.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    let list = list.trim().trim_start_matches(['[', '(', '{', '<']);
    let list = list.trim_end_matches([']', ')', '}', '>']);
    list.split([',', ';']).flat_map(|item| match item.trim() {
        "" => vec![""],
        item => item.split_whitespace().collect(),
    })
}

pub fn pentanomial(text: &str) -> Result<Pentanomial> {
    let count =
        |item: &str| item.parse().with_context(|| format!("\"{item}\" is no count of pairs"));
    let counts: Vec<u64> = items(text).map(count).collect::<Result<_>>()?;
    ensure!(counts.iter().all(|&count| count <= MAX_GAMES), "a count may be at most {MAX_GAMES}");
    let found = counts.len();
    counts.try_into().ok().map(Pentanomial).with_context(|| {
        format!("expected five counts, worst pair first, as in 3,40,102,55,6; found {found}")
    })
}

pub fn written_pentanomial(pairs: &Pentanomial) -> String {
    pairs.0.map(|count| count.to_string()).join(",")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::input::{damaged, seeded};

    #[test]
    fn a_signature_may_have_its_thousands_marked() {
        for text in ["4600", "4,600", "4_600", " 4 600", "4.600"] {
            assert_eq!(signature(text).unwrap(), 4600);
        }
        for text in ["46,00", "4.6", "0", "-4", ""] {
            assert!(signature(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn damaged_counts_are_refused_or_are_the_numbers_written(text in damaged("[3, 40, 102, 55, 6]")) {
            if let Ok(pairs) = pentanomial(&text) {
                let digits = text.split(|c: char| !c.is_ascii_digit());
                let written: Vec<u64> = digits.filter_map(|digits| digits.parse().ok()).collect();
                prop_assert_eq!(pairs.0.to_vec(), written);
            }
        }
    }
}
