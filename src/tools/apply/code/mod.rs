//! Finds where C, C++ or Rust gives a name a value.

mod arrays;
mod calls;
mod literals;
mod printed;
mod statement;

use std::ops::RangeInclusive;

use super::lexer::{Lexeme, LexemeKind, Syntax, lexemes};
use super::literal::{Literal, LiteralValue, NumberForm};
use super::{Declaration, Role, ValueForm, plain_name, type_names};
use calls::{DECLARING_WORDS, call_form, holds};

/// The most lexemes in a type or a path, such as `std::num::Wrapping<i32>`.
const LONGEST_TYPE: usize = 16;

pub fn declarations(source: &[u8], syntax: Syntax) -> Vec<Declaration> {
    let lexemes = lexemes(source, syntax);
    let (in_function, closers) = (statement::in_functions(&lexemes), statement::closers(&lexemes));
    let code = Code { lexemes, in_function, closers, syntax };
    let at_lexeme = |at| code.declaration(at).into_iter().chain(code.elements(at));
    (0..code.lexemes.len()).flat_map(at_lexeme).chain(code.printed_defaults()).collect()
}

struct Code<'a> {
    lexemes: Vec<Lexeme<'a>>,
    in_function: Vec<bool>,
    closers: Vec<usize>,
    syntax: Syntax,
}

impl Code<'_> {
    /// The one whose name is lexeme `at`.
    fn declaration(&self, at: usize) -> Option<Declaration> {
        let form = match self.lexemes[at].kind {
            LexemeKind::Word if self.is_loop_counter(at) => None,
            LexemeKind::Word => (self.definition(at).map(ValueForm::plain))
                .or_else(|| self.initializer(at))
                .or_else(|| self.is_macro_argument(at).then(|| self.arguments_after(at))?)
                .or_else(|| self.computed(at)),
            LexemeKind::String => self.arguments_after(at).or_else(|| self.default_field(at)),
            _ => None,
        }?;
        Some(self.named(at, "", self.is_integer(at, form.offset()), form))
    }

    /// `form`, under the name at `at` with these subscripts.
    fn named(
        &self,
        at: usize,
        subscripts: &str,
        is_integer: bool,
        mut form: ValueForm,
    ) -> Declaration {
        for literal in form.literals_mut().iter_mut().filter(|_| is_integer) {
            if let LiteralValue::Number { notation: notation @ NumberForm::Plain, .. } =
                &mut literal.value
            {
                *notation = NumberForm::Integer;
            }
        }
        let owners =
            (1..LONGEST_TYPE / 2).take_while(|n| self.before(at, 2 * n - 1) == ".").count();
        let owners = (1..=owners).rev().map(|n| self.before(at, 2 * n).into());
        let name = self.text(at).trim_matches('"').to_owned() + subscripts;
        Declaration { path: owners.chain([name]).collect(), form, role: self.role(at) }
    }

    fn role(&self, at: usize) -> Role {
        if self.lexemes[at].kind == LexemeKind::String {
            Role::Registered
        } else if !self.in_function[at]
            || self.text(at + 1) == ","
            || self.before(at, 1) == "define"
        {
            Role::Global
        } else if self.follows_type(at) {
            Role::Local
        } else {
            Role::Assigned
        }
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
    fn computed(&self, at: usize) -> Option<ValueForm> {
        let Lexeme { text, span, .. } = &self.lexemes[at];
        let next = self.lexemes.get(at + 1)?;
        let is_number = |at| self.literal(at).is_some();
        let is_defined = [self.before(at, 2), self.before(at, 1)] == ["#", "define"];
        let is_in_list = self.syntax == Syntax::C
            && (self.before(at, 1) == "," || (2..=4).any(|n| self.before(at, n) == "enum"));
        let rest = || self.rest_of_statement(at).map(|at| self.text(at));
        let is_declared = match next.text {
            _ if is_defined => !next.starts_line && next.span.start > span.end,
            "=" => self.text(at + 2) != "=" && (self.follows_type(at) || is_in_list),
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
        if !is_declared || rest().any(|other| plain_name(other) == plain_name(text)) {
            return None;
        }
        let is_listed = next.text == "," && !self.has_number_after(at);
        Some(ValueForm::Expression { offset: span.start, is_listed })
    }

    /// Whether a later argument than the one at `at` is a number.
    fn has_number_after(&self, at: usize) -> bool {
        let next =
            |&at: &usize| Some(self.end_of_item(at) + 1).filter(|&at| self.before(at, 1) == ",");
        std::iter::successors(Some(at), next).any(|at| self.literal(at).is_some())
    }

    /// `#define NAME 50`.
    fn definition(&self, at: usize) -> Option<Literal> {
        let (literal, end) = self.bracketed_literal(at + 1)?;
        let ends_line = self.lexemes.get(end).is_none_or(|next| next.starts_line);
        ([self.before(at, 2), self.before(at, 1)] == ["#", "define"] && ends_line)
            .then_some(literal)
    }

    /// `Name = 50`, `NAME: i32 = 50`, Rust's `name: 50`, and C++'s `int name{50}` or `int name(50)`.
    fn initializer(&self, at: usize) -> Option<ValueForm> {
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
    fn expression(&self, at: usize) -> Option<ValueForm> {
        let is_cast = self.text(at) == "(" && self.is_word(at + 1) && self.text(at + 2) == ")";
        let plain = self.bracketed_literal(at).or_else(|| is_cast.then(|| self.literal(at + 3))?);
        if let Some((literal, end)) = plain {
            let holds_it = |range: &RangeInclusive<f64>| {
                literal.value.as_number().is_some_and(|value| range.contains(&value))
            };
            let range = self.range_after(end).filter(holds_it);
            return self.ends_expression(end).then_some(ValueForm::Literal { literal, range });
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
        call_form(callee.filter(is_in_callee).map(|at| self.text(at)).collect(), list)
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
