//! The macros and constructors that declare a value, such as `TUNE(Name, 50, 0, 200)`.

use super::{Code, LONGEST_TYPE};
use crate::tools::apply::arguments::Arguments;
use crate::tools::apply::lexer::{Lexeme, LexemeKind, Syntax};
use crate::tools::apply::literal::Literal;
use crate::tools::apply::{ValueForm, type_names};

/// A call whose name holds one of these declares its first argument.
pub(super) const DECLARING_WORDS: [&str; 4] = ["tun", "param", "spsa", "option"];
/// These macros take a name and numbers, and only use the name.
const USING_WORDS: [&str; 5] = ["min", "max", "clamp", "assert", "print"];

impl Code<'_> {
    /// Whether the call that is named from `at` to `open` keeps its value, as `Score(50)` and
    /// `AtomicI32::new(50)` do, and `scale(50)` does not.
    pub(super) fn is_constructor(&self, at: usize, open: usize) -> bool {
        let end = (at..open).find(|&at| self.text(at) == "<" && self.before(open, 1) == ">");
        let name = self.before(end.unwrap_or(open), 1);
        let mut declared = (self.start_of_statement(at)..at)
            .filter(|&at| self.text(at + 1) != ":" || self.syntax == Syntax::C)
            .filter(|&at| self.text(at + 1) != "=" || self.syntax == Syntax::Rust)
            .map(|at| self.text(at));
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

    /// Whether the name at `at` is the first argument, or follows a type, in a declaring macro.
    pub(super) fn is_macro_argument(&self, at: usize) -> bool {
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
        // Outside a function, a call that stands alone or after a type can only declare.
        let may_declare =
            is_macro || (self.is_word(at) && !self.in_function[callee] && self.ends_statement(at));
        holds(text, &DECLARING_WORDS)
            || (self.is_word(callee)
                && may_declare
                && (is_statement || self.follows_type(callee))
                && !holds(text, &USING_WORDS))
    }

    /// Whether `;` follows the call that has an argument at `at`.
    fn ends_statement(&self, at: usize) -> bool {
        self.rest_of_statement(at).last().is_some_and(|last| self.text(last + 2) == ";")
    }

    /// The value in `name: "Name", default: 50`, whose string is at `at`.
    pub(super) fn default_field(&self, at: usize) -> Option<ValueForm> {
        let is_field = |at: usize| [":", "="].contains(&self.text(at + 1));
        if self.before(at, 2) != "name" || !is_field(at - 2) {
            return None;
        }
        let mut fields = self.rest_of_statement(at).filter(|&at| is_field(at));
        let default =
            fields.find(|&at| self.is_word(at) && self.text(at).starts_with("default"))?;
        self.list(default + 2).0.into_iter().next().map(ValueForm::plain)
    }

    /// The value in `Name, 50, 0, 200`, in `Name, int, 50`, in `"Name", &name, 50, 0, 200` or in
    /// `"Name", Option(50, 0, 200)`.
    pub(super) fn arguments_after(&self, at: usize) -> Option<ValueForm> {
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
        let form = (!is_named || list.len() >= 3 || self.is_macro_argument(at))
            .then(|| call_form(self.text(callee).into(), list))??;
        // In `Name, BASE, 0, 99` the value is an expression, and the numbers are its range.
        let is_range = matches!(form, ValueForm::Pair { .. })
            && first > at + 2
            && !is_number_type(self.text(at + 2));
        (!is_range).then_some(form)
    }
}

fn is_number_type(name: &str) -> bool {
    type_names::is_integer(name) || type_names::is_fraction(name)
}

pub(super) fn holds(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| name.to_lowercase().contains(word))
}

pub(super) fn call_form(callee: String, mut list: Vec<Literal>) -> Option<ValueForm> {
    let numbers: Vec<f64> = list.iter().map_while(|literal| literal.value.as_number()).collect();
    list.truncate(3);
    match numbers[..] {
        [min, max] if min < max => Some(ValueForm::Pair { first: list.remove(0), second: max }),
        [_, _, _, ref later @ ..] => {
            let literals = list.try_into().ok()?;
            Some(ValueForm::Arguments(Arguments { callee, literals, later: later.into() }))
        }
        _ => list.into_iter().next().map(ValueForm::plain),
    }
}
