//! The literals, and the lists and ranges of them, that stand at a place in the code.

use std::ops::RangeInclusive;

use super::{Code, LONGEST_TYPE};
use crate::tools::apply::lexer::{Lexeme, LexemeKind, Syntax};
use crate::tools::apply::literal::{Literal, LiteralValue};

impl Code<'_> {
    /// The range in `name = 50, 0, 200` or `name = 50, 0..=200`, from the first comma.
    pub(super) fn range_after(&self, comma: usize) -> Option<RangeInclusive<f64>> {
        let (min, end) = self.literal(comma + 1).filter(|_| self.text(comma) == ",")?;
        let (gap, has_max) = match [0, 1, 2].map(|n| self.text(end + n)) {
            [",", ..] => (1, true),
            [".", ".", "="] => (3, true),
            [".", ".", _] => (2, false),
            _ => return None,
        };
        let max = self.literal(end + gap)?.0.value.as_number()?;
        Some(min.value.as_number()?..=if has_max { max } else { max.next_down() })
    }

    /// Literals with commas between them, and the place after the last.
    pub(super) fn list(&self, mut at: usize) -> (Vec<Literal>, usize) {
        let (mut list, mut end) = (Vec::new(), at);
        while let Some((literal, next)) = self.literal(at)
            && self.ends_expression(next)
            && list.len() < LONGEST_TYPE
        {
            list.push(literal);
            (at, end) = (next + 1, next);
            if self.text(next) != "," {
                break;
            }
        }
        (list, end)
    }

    pub(super) fn bracketed_literal(&self, at: usize) -> Option<(Literal, usize)> {
        if !["(", "{"].contains(&self.text(at)) {
            return self.literal(at);
        }
        let (literal, end) = self.literal(at + 1)?;
        [")", "}"].contains(&self.text(end)).then_some((literal, end + 1))
    }

    /// The literal at `at`, and the place after it.
    pub(super) fn literal(&self, at: usize) -> Option<(Literal, usize)> {
        let last = at + usize::from(["-", "+"].contains(&self.text(at)));
        let Lexeme { kind, text, span, .. } = self.lexemes.get(last)?;
        let value = match kind {
            LexemeKind::Number => {
                LiteralValue::number(text, self.text(at) == "-", self.syntax == Syntax::C)?
            }
            LexemeKind::Word => LiteralValue::Truth(text.parse().ok()?),
            LexemeKind::String => LiteralValue::String(serde_json::from_str(text).ok()?),
            LexemeKind::Mark => return None,
        };
        Some((Literal { span: self.lexemes[at].span.start..span.end, value }, last + 1))
    }

    pub(super) fn ends_expression(&self, at: usize) -> bool {
        self.lexemes.get(at).is_none_or(|next| {
            let starts_more = next.kind == LexemeKind::Word || next.text == "#";
            [";", ",", ")", "}", "]", "as"].contains(&next.text)
                || (next.starts_line && starts_more)
        })
    }
}
