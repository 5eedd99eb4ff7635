//! The defaults that the code prints, in lines such as `option name Margin type spin default 80`.

use std::ops::Range;

use super::Code;
use crate::tools::apply::lexer::{Lexeme, LexemeKind};
use crate::tools::apply::literal::{Literal, LiteralValue};
use crate::tools::apply::{Declaration, Role, ValueForm};

/// Strings that follow one another, and the literals that `<<` puts between them, as one text.
#[derive(Default)]
struct Printed {
    text: String,
    /// The place in the file of each of its bytes.
    offsets: Vec<usize>,
    /// The lexeme after it.
    end: usize,
}

impl Code<'_> {
    pub(super) fn printed_defaults(&self) -> Vec<Declaration> {
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(start) = (at..self.lexemes.len()).find(|&at| self.is_text(at)) {
            let printed = self.text_from(start);
            let starts = printed.text.match_indices("option name ");
            found.extend(starts.filter_map(|(start, _)| self.printed_option(&printed, start)));
            at = printed.end;
        }
        found
    }

    /// A string, raw or not.
    fn is_text(&self, at: usize) -> bool {
        !self.text(at).starts_with('\'') && self.text(at).matches('"').count() >= 2
    }

    fn text_from(&self, mut at: usize) -> Printed {
        let mut printed = Printed::default();
        loop {
            let is_shifted = [self.text(at), self.text(at + 1)] == ["<", "<"];
            let first = if is_shifted { at + 2 } else { at };
            at = match self.literal(first) {
                _ if self.is_text(first) => first + 1,
                Some((_, end)) if is_shifted => end,
                _ => return Printed { end: at, ..printed },
            };
            self.lexemes[first..at].iter().for_each(|lexeme| printed.add(lexeme));
        }
    }

    fn printed_option(&self, printed: &Printed, start: usize) -> Option<Declaration> {
        let line = printed.text[start + "option name ".len()..].lines().next()?;
        let line = line.split("option name ").next()?;
        let (name, fields) = line.split_once(" type ")?;
        let field = |key| fields.split_once(key).map(|(_, rest)| rest.trim_start());
        let word = |key| field(key)?.split_whitespace().next();
        let default = match fields.split_whitespace().next()? {
            "string" | "combo" => field(" default ")?.split(" var ").next()?.trim_end(),
            _ => word(" default ")?,
        };
        let from = default.as_ptr().addr() - printed.text.as_ptr().addr();
        let literal = match default.chars().next()? {
            mark @ ('%' | '{') => self.formatted_argument(printed, from, mark)?,
            _ => Literal { span: printed.span(from..from + default.len())?, value: value(default) },
        };
        let bound = |key| word(key)?.parse::<f64>().ok();
        let range = bound(" min ").zip(bound(" max ")).map(|(min, max)| min..=max);
        let form = ValueForm::Literal { literal, range };
        Some(Declaration { path: vec![name.into()], form, role: Role::Printed })
    }

    /// The argument that fills the `%d` or `{}` at byte `from`, if that is a literal.
    fn formatted_argument(&self, printed: &Printed, from: usize, mark: char) -> Option<Literal> {
        let (before, rest) = printed.text.split_at(from);
        let count = |marks| before.matches(marks).count();
        let earlier = match mark {
            '%' => before.replace("%%", "").matches('%').count(),
            _ if rest.starts_with("{}") || rest.starts_with("{:") => count("{}") + count("{:"),
            _ => return None,
        };
        let mut comma = printed.end;
        for _ in 0..earlier {
            comma = (self.text(comma) == ",").then(|| self.end_of_item(comma + 1))?;
        }
        (self.text(comma) == ",").then(|| self.list(comma + 1).0.into_iter().next())?
    }
}

impl Printed {
    fn add(&mut self, Lexeme { kind, text, span, .. }: &Lexeme) {
        let is_raw_in_c =
            *kind == LexemeKind::Mark && text.split('"').next().is_some_and(|it| it.ends_with('R'));
        let [open, close] = if is_raw_in_c { ['(', ')'] } else { ['"', '"'] };
        let inside = match text.find(open).zip(text.rfind(close)) {
            Some((open, close)) if open < close => open + 1..close,
            _ => 0..text.len(),
        };
        // Each escape keeps its length, and so does the text.
        let plain =
            text[inside.clone()].replace("\\n", " \n").replace("\\r", "  ").replace("\\t", "  ");
        self.text += &plain;
        self.offsets.extend(inside.map(|at| span.start + at));
    }

    /// `None` if these bytes are not side by side in the file.
    fn span(&self, bytes: Range<usize>) -> Option<Range<usize>> {
        let span = self.offsets[bytes.start]..self.offsets[bytes.end - 1] + 1;
        (span.len() == bytes.len()).then_some(span)
    }
}

fn value(text: &str) -> LiteralValue {
    let size = text.strip_prefix('-').unwrap_or(text);
    (LiteralValue::number(size, size != text, false))
        .or_else(|| text.parse().ok().map(LiteralValue::Truth))
        .unwrap_or_else(|| LiteralValue::Words(text.into()))
}
