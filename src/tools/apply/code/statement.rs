//! The statement or the call around a name.

use super::{Code, Lexeme};

/// A name that follows one of these is no variable being declared.
const NOT_TYPES: [&str; 8] =
    ["return", "else", "do", "struct", "class", "union", "enum", "namespace"];
/// The most lexemes that are read before or after a name.
const LONGEST_STATEMENT: usize = 64;

/// For each lexeme, whether it is in the body of a function.
pub fn in_functions(lexemes: &[Lexeme]) -> Vec<bool> {
    let (mut blocks, mut has_parameters) = (Vec::new(), false);
    let is_in_function = |lexeme: &Lexeme| {
        let is_inside = blocks.last() == Some(&true);
        match lexeme.text {
            ")" => has_parameters = true,
            "{" => blocks.push(std::mem::take(&mut has_parameters) || is_inside),
            "}" => (_, has_parameters) = (blocks.pop(), false),
            ";" | "namespace" | "extern" | "struct" | "class" | "enum" | "mod" | "impl" | "!" => {
                has_parameters = false
            }
            _ => {}
        }
        is_inside
    };
    lexemes.iter().map(is_in_function).collect()
}

/// For each opening bracket, the place of the one that closes it; for any other lexeme, its own.
pub fn closers(lexemes: &[Lexeme]) -> Vec<usize> {
    let (mut closers, mut open) = (Vec::from_iter(0..lexemes.len()), Vec::new());
    for (at, lexeme) in lexemes.iter().enumerate() {
        match lexeme.text {
            "(" | "{" | "[" => open.push(at),
            ")" | "}" | "]" => open.pop().into_iter().for_each(|open| closers[open] = at),
            _ => {}
        }
    }
    closers
}

impl Code<'_> {
    pub(super) fn follows_type(&self, at: usize) -> bool {
        (self.before(at, 1) == ">" && !["-", "="].contains(&self.before(at, 2)))
            || (at > 0 && self.is_word(at - 1) && !self.lexemes[at].starts_line)
                && !NOT_TYPES.contains(&self.before(at, 1))
                && self.before(at, 2) != "#"
    }

    pub(super) fn is_loop_counter(&self, at: usize) -> bool {
        (1..=3).any(|n| self.before(at, n) == "(" && self.before(at, n + 1) == "for")
    }

    pub(super) fn start_of_statement(&self, at: usize) -> usize {
        let is_start = |&at: &usize| match self.before(at, 1) {
            "," => false,
            before => self.lexemes[at].starts_line || [";", "{", "}", "(", ")"].contains(&before),
        };
        (at.saturating_sub(LONGEST_STATEMENT)..=at).rev().find(is_start).unwrap_or(at)
    }

    /// The lexemes after `at`, up to the end of its statement, directive or call.
    pub(super) fn rest_of_statement(&self, at: usize) -> impl Iterator<Item = usize> {
        let is_defined = self.before(at, 1) == "define";
        let mut depth = 0;
        (at + 1..self.lexemes.len()).take(LONGEST_STATEMENT).take_while(move |&at| {
            let Lexeme { text, starts_line, .. } = self.lexemes[at];
            depth += i32::from(["(", "{"].contains(&text)) - i32::from([")", "}"].contains(&text));
            depth >= 0 && text != ";" && !(is_defined && starts_line)
        })
    }

    /// The place of the `,`, the `;` or the closing bracket that ends the item which starts at `at`.
    pub(super) fn end_of_item(&self, mut at: usize) -> usize {
        while !["", ",", ";", ")", "}", "]"].contains(&self.text(at)) {
            at = self.closers[at] + 1;
        }
        at
    }

    /// The place of the name of the call that has an argument at `at`.
    pub(super) fn callee(&self, at: usize) -> usize {
        let mut depth = 0;
        let open = (at.saturating_sub(LONGEST_STATEMENT)..at).rev().find(|&at| {
            let text = self.text(at);
            depth += i32::from([")", "}"].contains(&text)) - i32::from(["(", "{"].contains(&text));
            depth < 0
        });
        open.map_or(at, |open| match (self.before(open, 1), self.text(open)) {
            ("!", _) => open.saturating_sub(2),
            (">", _) => open.saturating_sub(4),
            // The rows of a table have no name.
            ("," | "{", "{") => open,
            _ => open.saturating_sub(1),
        })
    }
}
