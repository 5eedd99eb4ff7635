//! Counts, figures, times and other text as people read them.

use std::fmt;

use indicatif::HumanCount;

/// Shown as its number is, as by `{:+.1}`, but never as `-0.0`.
pub struct Figure(pub f64);

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rounded =
            f.precision().map_or(Ok(self.0), |places| format!("{:.places$}", self.0).parse());
        if rounded == Ok(0.0) { 0.0 } else { self.0 }.fmt(f)
    }
}

/// `12,345`.
pub fn count(count: u64) -> String {
    HumanCount(count).to_string()
}

/// `1 game`, `12,345 games`.
pub fn many(number: u64, thing: &str) -> String {
    format!("{} {thing}{}", count(number), if number == 1 { "" } else { "s" })
}

/// To the second below an hour and to the minute above: `42s`, `3m 5s`, `7h 12m`.
pub fn duration(seconds: f64) -> String {
    let seconds = seconds.round() as u64;
    let shown = if seconds < 3600 { seconds } else { seconds - seconds % 60 };
    humantime::format_duration(std::time::Duration::from_secs(shown)).to_string()
}

/// A guess at a time, as fine as it is sound: `40s`, `25m`, `3.5h`, `70h`.
pub fn about(seconds: f64) -> String {
    match seconds / 3600.0 {
        hours @ 10.0.. => format!("{}h", roughly(hours)),
        hours @ 1.5.. => format!("{hours:.1}h"),
        _ if seconds >= 100.0 => format!("{:.0}m", seconds / 60.0),
        _ => format!("{:.0}s", seconds.max(1.0)),
    }
}

/// `a, b and 3 more`, with at most `shown` of them named.
pub fn some_of(names: &[&str], shown: usize) -> String {
    match names.split_at_checked(shown) {
        Some((named, rest @ [_, ..])) => format!("{} and {} more", named.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// An expected count to three figures, as in `25,600`.
pub fn roughly(count: f64) -> String {
    let count = count.max(1.0).round() as u64;
    let unit = 10u64.pow(count.ilog10().saturating_sub(2));
    self::count(count.saturating_add(unit / 2) / unit * unit)
}

/// One line with no control characters, which could move a terminal's cursor or reorder the text.
pub fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if matches!(c, '\n' | '\t') { ' ' } else { c })
        .filter(|&c| !c.is_control() && !reorders(c))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::Figure;

    #[test]
    fn a_figure_that_rounds_to_zero_has_no_minus() {
        let shown = [-0.004, -0.0, -0.006, 1.0].map(|it| format!("{:.2}", Figure(it)));
        assert_eq!(shown, ["0.00", "0.00", "-0.01", "1.00"]);
        assert_eq!(format!("{:+.1}", Figure(-0.04)), "+0.0");
    }
}
