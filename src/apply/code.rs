//! Finds where C, C++ or Rust gives a name a plain value.

use super::Declaration;
use super::lexer::{Lexeme, LexemeKind, Syntax, lexemes};
use super::literal::{Literal, LiteralValue, Notation};

/// A call whose name holds one of these declares its first argument.
const DECLARING_WORDS: [&str; 4] = ["tun", "param", "spsa", "option"];
/// These macros take a name and numbers, and only use the name.
const USING_WORDS: [&str; 5] = ["min", "max", "clamp", "assert", "print"];
const INTEGER_TYPES: [&str; 4] = ["int", "long", "short", "unsigned"];
/// The most lexemes in a type or a path, such as `std::num::Wrapping<i32>`.
const LONGEST_TYPE: usize = 16;

pub fn declarations(source: &[u8], syntax: Syntax) -> Vec<Declaration> {
    let code = Code { lexemes: lexemes(source, syntax), syntax };
    (0..code.lexemes.len()).filter_map(|at| code.declaration(at)).collect()
}

struct Code<'a> {
    lexemes: Vec<Lexeme<'a>>,
    syntax: Syntax,
}

impl Code<'_> {
    /// The one whose name is lexeme `at`.
    fn declaration(&self, at: usize) -> Option<Declaration> {
        let mut literal = match self.lexemes[at].kind {
            LexemeKind::Word => (self.definition(at))
                .or_else(|| self.initializer(at))
                .or_else(|| self.is_macro_argument(at).then(|| self.arguments_after(at))?),
            LexemeKind::String => self.arguments_after(at),
            _ => None,
        }?;
        let is_integer = self.syntax == Syntax::Rust && self.before(at, 1) != "("
            || INTEGER_TYPES.contains(&self.before(at, 1));
        if let LiteralValue::Number { notation: notation @ Notation::Plain, .. } =
            &mut literal.value
            && is_integer
        {
            *notation = Notation::Integer;
        }
        let owners =
            (1..LONGEST_TYPE / 2).take_while(|n| self.before(at, 2 * n - 1) == ".").count();
        let path = (0..=owners).rev().map(|n| self.before(at, 2 * n).trim_matches('"').into());
        Some(Declaration { path: path.collect(), literal })
    }

    /// `#define NAME 50`.
    fn definition(&self, at: usize) -> Option<Literal> {
        let (literal, end) = self.bracketed_literal(at + 1)?;
        let ends_line = self.lexemes.get(end).is_none_or(|next| next.starts_line);
        ([self.before(at, 2), self.before(at, 1)] == ["#", "define"] && ends_line)
            .then_some(literal)
    }

    /// `Name = 50`, `NAME: i32 = 50`, Rust's `name: 50`, and C++'s `int name{50}` or `int name(50)`.
    fn initializer(&self, at: usize) -> Option<Literal> {
        let follows_type = self.before(at, 1) == ">"
            || (at > 0 && self.is_word(at - 1) && !self.lexemes[at].starts_line)
                && !["return", "else"].contains(&self.before(at, 1));
        match (self.text(at + 1), self.syntax) {
            ("=", _) => self.expression(at + 2),
            (":", Syntax::Rust) if self.text(at + 2) != ":" => {
                let end = self.end_of_type(at + 2);
                self.expression(if self.text(end) == "=" { end + 1 } else { at + 2 })
            }
            ("{" | "(", Syntax::C) if follows_type => self.expression(at + 1),
            _ => None,
        }
    }

    /// A whole expression that is a literal, also in a cast or a constructor.
    fn expression(&self, at: usize) -> Option<Literal> {
        let is_cast = self.text(at) == "(" && self.is_word(at + 1) && self.text(at + 2) == ")";
        let plain = self.bracketed_literal(at).or_else(|| is_cast.then(|| self.literal(at + 3))?);
        let (literal, end) = plain.or_else(|| {
            let open = self.end_of_type(at);
            let (list, end) = self.list(open + 1);
            // Two numbers are more likely a middlegame and an endgame score.
            let is_call = ["(", "{"].contains(&self.text(open)) && list.len() != 2;
            (is_call && [")", "}"].contains(&self.text(end)))
                .then_some((value_among(list)?, end + 1))
        })?;
        self.ends_expression(end).then_some(literal)
    }

    /// Whether the name at `at` is the first argument, or follows a type, in a declaring macro.
    fn is_macro_argument(&self, at: usize) -> bool {
        let back = match [3, 2, 1].map(|n| self.before(at, n)) {
            [.., "("] => 2,
            ["(", _, ","] => 4,
            [_, "(", _] if self.is_word(at - 1) => 3,
            _ => return false,
        };
        let is_rust_macro = self.before(at, back) == "!";
        let Some(callee) = at.checked_sub(back + usize::from(is_rust_macro)) else { return false };
        let Lexeme { text, starts_line, .. } = self.lexemes[callee];
        let holds = |words: &[&str]| words.iter().any(|word| text.to_lowercase().contains(word));
        let is_macro = is_rust_macro || !text.contains(char::is_lowercase);
        let is_statement = starts_line || [";", "{", "}", ")"].contains(&self.before(callee, 1));
        holds(&DECLARING_WORDS)
            || (self.is_word(callee) && is_macro && is_statement && !holds(&USING_WORDS))
    }

    /// The value in `Name, 50, 0, 200`, in `Name, int, 50` or in `"Name", Option(50, 0, 200)`.
    fn arguments_after(&self, at: usize) -> Option<Literal> {
        let is_passed = |at| self.is_word(at) && self.literal(at).is_none();
        let first = match [1, 2, 3].map(|n| self.text(at + n)) {
            [",", _, "," | "(" | "{"] if is_passed(at + 2) => at + 4,
            [",", ..] => at + 2,
            _ => return None,
        };
        let (list, _) = self.list(first);
        // A string before one number may be any call, such as one that prints it.
        let is_named = self.lexemes[at].kind == LexemeKind::String;
        (!is_named || list.len() >= 3 || self.is_macro_argument(at)).then(|| value_among(list))?
    }

    /// Literals with commas between them, and the place after the last.
    fn list(&self, mut at: usize) -> (Vec<Literal>, usize) {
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

    fn bracketed_literal(&self, at: usize) -> Option<(Literal, usize)> {
        if !["(", "{"].contains(&self.text(at)) {
            return self.literal(at);
        }
        let (literal, end) = self.literal(at + 1)?;
        [")", "}"].contains(&self.text(end)).then_some((literal, end + 1))
    }

    /// The literal at `at`, and the place after it.
    fn literal(&self, at: usize) -> Option<(Literal, usize)> {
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

    fn ends_expression(&self, at: usize) -> bool {
        self.lexemes.get(at).is_none_or(|next| {
            let starts_more = next.kind == LexemeKind::Word || next.text == "#";
            [";", ",", ")", "}", "]", "as"].contains(&next.text)
                || (next.starts_line && starts_more)
        })
    }

    fn end_of_type(&self, start: usize) -> usize {
        let is_in_type =
            |&at: &usize| self.is_word(at) || [":", "<", ">", "&"].contains(&self.text(at));
        start + (start..start + LONGEST_TYPE).take_while(is_in_type).count()
    }

    fn text(&self, at: usize) -> &str {
        self.lexemes.get(at).map_or("", |lexeme| lexeme.text)
    }

    fn before(&self, at: usize, distance: usize) -> &str {
        at.checked_sub(distance).map_or("", |at| self.text(at))
    }

    fn is_word(&self, at: usize) -> bool {
        self.lexemes.get(at).is_some_and(|lexeme| lexeme.kind == LexemeKind::Word)
    }
}

/// The value comes first, unless only another order puts it between its minimum and maximum.
/// Two rising numbers are only the range of a variable that is declared elsewhere.
fn value_among(list: Vec<Literal>) -> Option<Literal> {
    let numbers: Vec<f64> = list.iter().map_while(|literal| literal.value.as_number()).collect();
    let place = match numbers[..] {
        [min, max] if min < max => return None,
        [value, min, max, ..] if min <= value && value <= max => 0,
        [min, max, value, ..] if min <= value && value <= max => 2,
        [min, value, max, ..] if min <= value && value <= max => 1,
        _ => 0,
    };
    list.into_iter().nth(place)
}
