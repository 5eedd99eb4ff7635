//! Finds where C, C++ or Rust gives a name a value.

mod statement;

use std::ops::RangeInclusive;

use super::arguments::Arguments;
use super::lexer::{Lexeme, LexemeKind, Syntax, lexemes};
use super::literal::{Literal, LiteralValue, Notation};
use super::{Declaration, Finding, plain_name, type_names};

/// A call whose name holds one of these declares its first argument.
const DECLARING_WORDS: [&str; 4] = ["tun", "param", "spsa", "option"];
/// These macros take a name and numbers, and only use the name.
const USING_WORDS: [&str; 5] = ["min", "max", "clamp", "assert", "print"];
/// The most lexemes in a type or a path, such as `std::num::Wrapping<i32>`.
const LONGEST_TYPE: usize = 16;

pub fn declarations(source: &[u8], syntax: Syntax) -> Vec<Declaration> {
    let lexemes = lexemes(source, syntax);
    let code = Code { in_function: statement::in_functions(&lexemes), lexemes, syntax };
    (0..code.lexemes.len()).filter_map(|at| code.declaration(at)).collect()
}

struct Code<'a> {
    lexemes: Vec<Lexeme<'a>>,
    in_function: Vec<bool>,
    syntax: Syntax,
}

impl Code<'_> {
    /// The one whose name is lexeme `at`.
    fn declaration(&self, at: usize) -> Option<Declaration> {
        let mut finding = match self.lexemes[at].kind {
            LexemeKind::Word => (self.definition(at).map(Finding::plain))
                .or_else(|| self.initializer(at))
                .or_else(|| self.is_macro_argument(at).then(|| self.arguments_after(at))?)
                .or_else(|| self.computed(at)),
            LexemeKind::String => self.arguments_after(at),
            _ => None,
        }?;
        if self.is_integer(at, finding.offset()) {
            for literal in finding.literals_mut() {
                if let LiteralValue::Number { notation: notation @ Notation::Plain, .. } =
                    &mut literal.value
                {
                    *notation = Notation::Integer;
                }
            }
        }
        let owners =
            (1..LONGEST_TYPE / 2).take_while(|n| self.before(at, 2 * n - 1) == ".").count();
        let path = (0..=owners).rev().map(|n| self.before(at, 2 * n).trim_matches('"').into());
        let is_local =
            self.in_function[at] && self.text(at + 1) != "," && self.before(at, 1) != "define";
        Some(Declaration { path: path.collect(), finding, is_local })
    }

    /// Whether the name at `at`, whose value starts at byte `offset`, holds only whole numbers.
    /// A type of the engine's own, such as `Score`, is taken to.
    fn is_integer(&self, at: usize, offset: usize) -> bool {
        let is_argument = self.text(at + 1) == ",";
        let start = if is_argument { self.callee(at) } else { self.start_of_statement(at) };
        let words = (start..self.lexemes.len())
            .take_while(|&word| self.lexemes[word].span.start < offset)
            .filter(|&word| word != at && self.is_word(word) && self.text(word + 1) != "=")
            .filter(|&word| ![self.before(word, 1), self.text(word + 1)].contains(&"."))
            .map(|word| self.text(word));
        let is_typed = self.follows_type(at) || (!is_argument && self.before(at, 1) == ",");
        (self.syntax == Syntax::Rust && self.before(at, 1) != "(")
            || !words.clone().any(type_names::is_fraction)
                && (is_typed || words.clone().any(type_names::is_integer))
    }

    /// A declaration with an expression. One that repeats the name, as `margin = MARGIN * depth`
    /// does, only uses a value that is declared elsewhere.
    fn computed(&self, at: usize) -> Option<Finding> {
        let Lexeme { text, span, .. } = &self.lexemes[at];
        let next = self.lexemes.get(at + 1)?;
        let is_number = |at| self.literal(at).is_some();
        let is_defined = [self.before(at, 2), self.before(at, 1)] == ["#", "define"];
        let is_listed = self.syntax == Syntax::C
            && (self.before(at, 1) == "," || (2..=4).any(|n| self.before(at, n) == "enum"));
        let rest = || self.rest_of_statement(at).map(|at| self.text(at));
        let is_declared = match next.text {
            _ if is_defined => !next.starts_line && next.span.start > span.end,
            "=" => self.text(at + 2) != "=" && (self.follows_type(at) || is_listed),
            ":" if self.syntax == Syntax::Rust => {
                self.text(at + 2) != ":"
                    && (is_number(at + 2) || self.text(self.end_of_type(at + 2)) == "=")
            }
            "{" => self.syntax == Syntax::C && self.follows_type(at) && self.text(at + 2) != "}",
            "(" => self.follows_type(at) && is_number(at + 2),
            "," => {
                self.is_macro_argument(at)
                    && holds(self.text(self.callee(at)), &DECLARING_WORDS)
                    && self.list(at + 2).0.is_empty()
                    && rest().filter(|&text| text == ",").count() >= 3
            }
            _ => false,
        };
        (is_declared && !rest().any(|other| plain_name(other) == plain_name(text)))
            .then_some(Finding::Expression { offset: span.start })
    }

    /// `#define NAME 50`.
    fn definition(&self, at: usize) -> Option<Literal> {
        let (literal, end) = self.bracketed_literal(at + 1)?;
        let ends_line = self.lexemes.get(end).is_none_or(|next| next.starts_line);
        ([self.before(at, 2), self.before(at, 1)] == ["#", "define"] && ends_line)
            .then_some(literal)
    }

    /// `Name = 50`, `NAME: i32 = 50`, Rust's `name: 50`, and C++'s `int name{50}` or `int name(50)`.
    fn initializer(&self, at: usize) -> Option<Finding> {
        match (self.text(at + 1), self.syntax) {
            ("=", _) => self.expression(at + 2),
            (":", Syntax::Rust) if self.text(at + 2) != ":" => {
                let end = self.end_of_type(at + 2);
                self.expression(if self.text(end) == "=" { end + 1 } else { at + 2 })
            }
            ("{" | "(", Syntax::C) if self.follows_type(at) => self.expression(at + 1),
            _ => None,
        }
    }

    /// A whole expression that is a literal, also in a cast or a constructor.
    fn expression(&self, at: usize) -> Option<Finding> {
        let is_cast = self.text(at) == "(" && self.is_word(at + 1) && self.text(at + 2) == ")";
        let plain = self.bracketed_literal(at).or_else(|| is_cast.then(|| self.literal(at + 3))?);
        if let Some((literal, end)) = plain {
            let holds_it = |range: &RangeInclusive<f64>| {
                literal.value.as_number().is_some_and(|value| range.contains(&value))
            };
            let range = self.range_after(end).filter(holds_it);
            return self.ends_expression(end).then_some(Finding::Literal { literal, range });
        }
        let open = self.end_of_type(at);
        let (list, end) = self.list(open + 1);
        // Two numbers are more likely a middlegame and an endgame score.
        let is_call = ["(", "{"].contains(&self.text(open)) && list.len() != 2;
        let is_whole = [")", "}"].contains(&self.text(end)) && self.ends_expression(end + 1);
        if !(is_call && is_whole && self.is_constructor(at, open)) {
            return None;
        }
        let callee =
            if at == open { self.start_of_statement(at)..at.saturating_sub(1) } else { at..open };
        let is_in_callee = |&word: &usize| self.text(word + 1) != "=" && self.is_word(word);
        finding(callee.filter(is_in_callee).map(|at| self.text(at)).collect(), list)
    }

    /// Whether the call that is named from `at` to `open` keeps its value, as `Score(50)` and
    /// `AtomicI32::new(50)` do, and `scale(50)` does not.
    fn is_constructor(&self, at: usize, open: usize) -> bool {
        let end = (at..open).find(|&at| self.text(at) == "<" && self.before(open, 1) == ">");
        let name = self.before(end.unwrap_or(open), 1);
        let mut declared = (self.start_of_statement(at)..at)
            .filter(|&at| self.text(at + 1) != ":" || self.syntax == Syntax::C)
            .filter(|&at| self.text(at + 1) != "=" || self.syntax == Syntax::Rust)
            .map(|at| self.text(at));
        let is_number_type = |name| type_names::is_integer(name) || type_names::is_fraction(name);
        let is_capitalized =
            name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        at == open
            || self.text(open) == "{"
            || ["new", "from", "static_cast"].contains(&name)
            || holds(name, &DECLARING_WORDS)
            || is_number_type(name)
            || declared.clone().any(|word| word == name)
            || (is_capitalized && !declared.any(is_number_type))
    }

    /// The range in `name = 50, 0, 200` or `name = 50, 0..=200`, from the first comma.
    fn range_after(&self, comma: usize) -> Option<RangeInclusive<f64>> {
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
        let is_macro = is_rust_macro || !text.contains(char::is_lowercase);
        let is_statement = starts_line || [";", "{", "}", ")"].contains(&self.before(callee, 1));
        holds(text, &DECLARING_WORDS)
            || (self.is_word(callee) && is_macro && is_statement && !holds(text, &USING_WORDS))
    }

    /// The value in `Name, 50, 0, 200`, in `Name, int, 50`, in `"Name", &name, 50, 0, 200` or in
    /// `"Name", Option(50, 0, 200)`.
    fn arguments_after(&self, at: usize) -> Option<Finding> {
        if self.text(at + 1) != "," {
            return None;
        }
        let is_passed = |&at: &usize| {
            (self.is_word(at) || ["&", ".", ":", "-", "<", ">"].contains(&self.text(at)))
                && self.literal(at).is_none()
        };
        let end = at + 2 + (at + 2..).take(LONGEST_TYPE).take_while(is_passed).count();
        let (callee, first) = match self.text(end) {
            "," => (self.callee(at), end + 1),
            "(" | "{" if end > at + 2 && self.is_constructor(at + 2, end) => (at + 2, end + 1),
            _ => (self.callee(at), at + 2),
        };
        let (list, _) = self.list(first);
        // A string before one number may be any call, such as one that prints it.
        let is_named = self.lexemes[at].kind == LexemeKind::String;
        (!is_named || list.len() >= 3 || self.is_macro_argument(at))
            .then(|| finding(self.text(callee).into(), list))?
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

fn holds(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| name.to_lowercase().contains(word))
}

/// Two rising numbers are only the range of a variable that is declared elsewhere.
fn finding(callee: String, mut list: Vec<Literal>) -> Option<Finding> {
    let numbers: Vec<f64> = list.iter().map_while(|literal| literal.value.as_number()).collect();
    list.truncate(3);
    match numbers[..] {
        [min, max] if min < max => None,
        [_, _, _, ..] => {
            Some(Finding::Arguments(Arguments { callee, literals: list.try_into().ok()? }))
        }
        _ => list.into_iter().next().map(Finding::plain),
    }
}
