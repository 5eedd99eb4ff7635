//! A name and its value, as a source file declares them.

use std::ops::RangeInclusive;

use super::arguments::Arguments;
use super::literal::Literal;

/// A name with a value.
pub struct Declaration {
    /// Such as `params`, `lmr` and `base` in `params.lmr.base = 1`.
    pub path: Vec<String>,
    pub form: ValueForm,
    /// Whether it is a variable in a function.
    pub is_local: bool,
}

/// How a declaration gives its value.
#[derive(PartialEq)]
pub enum ValueForm {
    Literal {
        literal: Literal,
        range: Option<RangeInclusive<f64>>,
    },
    Arguments(Arguments),
    /// It is never changed, but it puts any other declaration of the name in doubt.
    Expression {
        offset: usize,
    },
}

impl ValueForm {
    pub fn plain(literal: Literal) -> Self {
        Self::Literal { literal, range: None }
    }

    pub fn first_literal(&self) -> Option<&Literal> {
        match self {
            Self::Literal { literal, .. } => Some(literal),
            Self::Arguments(call) => call.literals.first(),
            Self::Expression { .. } => None,
        }
    }

    pub fn literals_mut(&mut self) -> &mut [Literal] {
        match self {
            Self::Literal { literal, .. } => std::slice::from_mut(literal),
            Self::Arguments(call) => &mut call.literals,
            Self::Expression { .. } => &mut [],
        }
    }

    pub fn offset(&self) -> usize {
        match self {
            Self::Literal { literal, .. } => literal.span.start,
            Self::Arguments(call) => call.literals[0].span.start,
            Self::Expression { offset } => *offset,
        }
    }
}
