//! Makes text from users, engines and builds safe to show.

/// One line with no control characters, which could move a terminal's cursor or reorder the text.
pub fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if matches!(c, '\n' | '\t') { ' ' } else { c })
        .filter(|&c| !c.is_control() && !reorders(c))
        .collect()
}
