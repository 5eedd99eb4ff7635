//! A game's tags, also from programs that do not escape the quotes in them.

use std::ops::Range;

/// Names and values in one buffer, which the next game can use again.
#[derive(Clone, Debug, Default)]
pub struct Tags {
    text: String,
    places: Vec<[Range<usize>; 2]>,
}

impl Tags {
    pub fn get(&self, name: &str) -> Option<&str> {
        let text = self.text.as_bytes();
        let mut places = self.places.iter();
        let found = places.find(|[tag, _]| text[tag.clone()].eq_ignore_ascii_case(name.as_bytes()));
        found.map(|[_, value]| &self.text[value.clone()])
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn first_name(&self) -> Option<&str> {
        self.places.first().map(|[name, _]| &self.text[name.clone()])
    }

    /// `value` is as the file has it, with `\"` for a quote and `\\` for a backslash.
    pub fn push(&mut self, name: &str, mut value: &str) {
        let start = self.text.len();
        self.text.push_str(name);
        let middle = self.text.len();
        while let Some(at) = value.bytes().position(|byte| byte == b'\\') {
            let is_escape = value[at + 1..].starts_with(['"', '\\']);
            self.text.push_str(&value[..at]);
            self.text.push_str(if is_escape { &value[at + 1..at + 2] } else { "\\" });
            value = &value[at + 1 + usize::from(is_escape)..];
        }
        self.text.push_str(value);
        self.places.push([start..middle, middle..self.text.len()]);
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.places.clear();
    }
}

/// Whether `text` begins as `[Name "` does.
pub fn starts_with_tag(text: &str) -> bool {
    split_name(text).is_some_and(|(_, rest)| rest.trim_start().starts_with(is_quote))
}

/// The rest of a line of moves from its first tag on; empty if it has none.
pub fn from_first_tag(line: &str) -> &str {
    if !line.starts_with('[') && !line.ends_with(']') {
        return "";
    }
    let mut starts = line.match_indices('[').map(|(at, _)| &line[at..]);
    starts.find(|rest| starts_with_tag(rest)).unwrap_or("")
}

/// The name and the value of the tag that `text` begins with, and the text after it.
pub fn split_tag(text: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = split_name(text)?;
    let rest = rest.trim_start();
    let usual = rest.strip_prefix('"').and_then(|rest| rest.strip_suffix("\"]"));
    if let Some(value) = usual.filter(|value| !value.bytes().any(|byte| byte == b'"')) {
        return Some((name, value, ""));
    }
    // A quote before a bracket ends the value, and the last one does so where the line ends there.
    let begins_tag =
        |&at: &usize| split_name(&rest[at..]).is_some_and(|(_, after)| after.starts_with(" \""));
    let next_tag = rest.match_indices('[').map(|(at, _)| at).find(begins_tag);
    let own = rest[..next_tag.unwrap_or(rest.len())].trim_end();
    let end = match own.strip_suffix(']') {
        Some(inside) => inside.len(),
        None => own.find("\"]").map_or(own.len(), |at| at + 1),
    };
    let (inside, after) = (own[..end].trim_end(), rest[end..].strip_prefix(']'));
    let opened = inside.strip_prefix(is_quote);
    let closed = opened.unwrap_or(inside).strip_suffix(is_quote);
    let value = closed.or(opened).unwrap_or(inside);
    let is_whole = match (opened, closed) {
        (Some(_), Some(_)) => true,
        _ => after.is_some() && !value.contains('"') && !value.is_empty(),
    };
    is_whole.then_some((name, value, after.unwrap_or(&rest[end..])))
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('[')?.trim_start();
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    let length = text.bytes().position(|byte| !in_name(byte))?;
    (length > 0).then(|| text.split_at(length))
}

/// Word processors curl the quotes.
fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '“' | '”')
}
