//! A name and its value, as a source file declares them.

use std::ops::RangeInclusive;

use super::arguments::Arguments;
use super::literal::Literal;

/// A name with a value.
pub struct Declaration {
    /// Such as `params`, `lmr` and `base` in `params.lmr.base = 1`. An array's element ends in
    /// its subscripts, as `m[1]` does.
    pub path: Vec<String>,
    pub form: ValueForm,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A variable, a constant or a key, outside any function.
    Global,
    /// A variable that a function declares.
    Local,
    /// One that a function sets.
    Assigned,
    /// An option's default beside its name in quotes, as in `add("Name", 50, 0, 200)`.
    Registered,
    /// An option's default in the engine's answer to `uci`.
    Printed,
}

/// How a declaration gives its value.
#[derive(PartialEq)]
pub enum ValueForm {
    Literal {
        literal: Literal,
        range: Option<RangeInclusive<f64>>,
    },
    Arguments(Arguments),
    /// Two rising numbers: a value and its step, or the range of a variable declared elsewhere.
    Pair {
        first: Literal,
        second: f64,
    },
    /// It is never changed, but it puts any other declaration of the name in doubt.
    Expression {
        offset: usize,
        /// It is the first of a macro's arguments, all names, as in Stockfish's `TUNE(a, b, c, d)`.
        is_listed: bool,
    },
}

impl ValueForm {
    pub fn plain(literal: Literal) -> Self {
        Self::Literal { literal, range: None }
    }

    pub fn first_literal(&self) -> Option<&Literal> {
        match self {
            Self::Literal { literal, .. } | Self::Pair { first: literal, .. } => Some(literal),
            Self::Arguments(call) => call.literals.first(),
            Self::Expression { .. } => None,
        }
    }

    pub fn literals_mut(&mut self) -> &mut [Literal] {
        match self {
            Self::Literal { literal, .. } | Self::Pair { first: literal, .. } => {
                std::slice::from_mut(literal)
            }
            Self::Arguments(call) => &mut call.literals,
            Self::Expression { .. } => &mut [],
        }
    }

    pub fn offset(&self) -> usize {
        match self {
            Self::Literal { literal, .. } | Self::Pair { first: literal, .. } => literal.span.start,
            Self::Arguments(call) => call.literals[0].span.start,
            Self::Expression { offset, .. } => *offset,
        }
    }
}
