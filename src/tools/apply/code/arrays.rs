//! The elements of an array, each under a name such as `m[1]`, as Stockfish's tuner calls them.

use super::{Code, LONGEST_TYPE};
use crate::tools::apply::lexer::{LexemeKind, Syntax};
use crate::tools::apply::{Declaration, ValueForm};

/// A longer array is a network or a table of magic numbers, and is not read.
const MOST_LEXEMES: usize = 20_000;
const MOST_DIMENSIONS: usize = 6;

/// An element's subscripts, such as `[1][0]`, and its value.
type Element = (String, ValueForm);

impl Code<'_> {
    /// Those that are given a value where the name at `at` stands.
    pub(super) fn elements(&self, at: usize) -> Vec<Declaration> {
        if !self.is_word(at) {
            return Vec::new();
        }
        let mut elements = Vec::from_iter(self.assigned_element(at));
        if let Some(open) = self.start_of_array(at)
            && self.closers[open] - open < MOST_LEXEMES
            // Under `#if`, an element's place is not known.
            && (open..self.closers[open]).all(|at| self.text(at) != "#")
        {
            elements = self.elements_from(open, "", self.text(at + 1) != "[");
        }
        let Some(first) = elements.iter().find_map(|(_, form)| form.first_literal()) else {
            return Vec::new();
        };
        let is_integer = self.is_integer(at, first.span.start);
        let named = |(subscripts, form): Element| self.named(at, &subscripts, is_integer, form);
        elements.into_iter().map(named).collect()
    }

    /// `m[1] = 90;`
    fn assigned_element(&self, at: usize) -> Option<Element> {
        let end = self.end_of_subscripts(at + 1);
        let is_assigned = end > at + 1 && self.text(end) == "=" && !self.follows_type(at);
        let form = is_assigned.then(|| self.element(end + 1))??;
        Some(((at + 1..end).map(|at| self.text(at)).collect(), form))
    }

    /// The opening bracket of the list in `m[3] = {`, `m{`, `m = std::array{`, `M: [i32; 3] = [`
    /// or `m: [`.
    fn start_of_array(&self, at: usize) -> Option<usize> {
        let mut end = self.end_of_subscripts(at + 1);
        if self.syntax == Syntax::C {
            if self.text(end) != "=" {
                return (self.text(end) == "{" && self.follows_type(at)).then_some(end);
            }
            let mut before_list =
                (end + 1..).take(LONGEST_TYPE).take_while(|&at| self.text(at) != ";");
            let open = before_list.find(|&at| self.text(at) == "{")?;
            let is_array = (end..open).any(|at| ["array", "to_array"].contains(&self.text(at)));
            return (open == end + 1 || is_array).then_some(open);
        }
        if self.text(end) == ":" {
            let after_type = self.end_of_subscripts(self.end_of_type(end + 1));
            end = if self.text(after_type) == "=" { after_type } else { end };
        }
        let open = end + 1 + usize::from(self.text(end + 1) == "&");
        (["=", ":"].contains(&self.text(end)) && self.text(open) == "[").then_some(open)
    }

    fn end_of_subscripts(&self, mut at: usize) -> usize {
        while self.text(at) == "[" {
            at = self.closers[at] + 1;
        }
        at
    }

    /// A `std::array` may have two pairs of braces where a plain array has one.
    fn elements_from(&self, mut open: usize, outer: &str, may_be_doubled: bool) -> Vec<Element> {
        let is_doubled =
            self.text(open + 1) == "{" && self.closers[open + 1] + 1 == self.closers[open];
        open += usize::from(may_be_doubled && is_doubled);
        let (mut elements, mut at, mut index) = (Vec::new(), open + 1, Some("0".to_owned()));
        while at < self.closers[open] {
            // `[KNIGHT] = 90` says which element it is, and `.x = 90` is none.
            if self.text(at) == "[" && [self.text(at + 2), self.text(at + 3)] == ["]", "="] {
                index = Some(self.text(at + 1).into());
                at += 4;
            }
            let end = self.end_of_item(at);
            if [self.text(at), self.text(end)].iter().any(|text| [".", ";"].contains(text)) {
                return Vec::new();
            }
            let Some(subscripts) = index.as_ref().map(|index| format!("{outer}[{index}]")) else {
                at = end + 1;
                continue;
            };
            if self.text(at) != self.text(open) {
                let offset = self.lexemes[at].span.start;
                let expression = ValueForm::Expression { offset, is_listed: false };
                elements.push((subscripts, self.element(at).unwrap_or(expression)));
            } else if outer.matches('[').count() < MOST_DIMENSIONS {
                elements.extend(self.elements_from(at, &subscripts, may_be_doubled));
            }
            index = index
                .and_then(|it| it.parse::<u32>().ok())
                .map(|it| (u64::from(it) + 1).to_string());
            at = end + 1;
        }
        elements
    }

    /// The numbers after an element are its neighbours, and no range.
    fn element(&self, at: usize) -> Option<ValueForm> {
        let is_text = self.lexemes.get(at)?.kind == LexemeKind::String;
        match self.expression(at).filter(|_| !is_text)? {
            ValueForm::Literal { literal, .. } => Some(ValueForm::plain(literal)),
            form => Some(form),
        }
    }
}
