//! A value as a source file spells it, and a new value in the same spelling.

use std::ops::Range;

use anyhow::{Result, ensure};

/// C++ prints a fraction to six digits, and C to six places. These are their greatest errors.
const RELATIVE_ERROR: f64 = 5e-6;
const ABSOLUTE_ERROR: f64 = 5e-7;

#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    /// Its bytes in the file, with any sign.
    pub span: Range<usize>,
    pub value: LiteralValue,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LiteralValue {
    Number {
        value: f64,
        notation: NumberForm,
        suffix: String,
    },
    Truth(bool),
    String(String),
    /// Text within a string, which has no quotes of its own.
    Words(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumberForm {
    /// `50`, where `50.5` may stand as well.
    Plain,
    /// `50`, of a type that holds no fraction.
    Integer,
    Hex,
    /// `50.0` or `5e1`.
    Float,
}

impl LiteralValue {
    /// Such as `1_000`, `0x40`, `0.75f` or `50i32`, with no sign. In C, `050` is octal.
    pub fn number(text: &str, is_negative: bool, has_octal: bool) -> Option<Self> {
        let hex = text.strip_prefix("0x").or(text.strip_prefix("0X"));
        let is_digit = |c: char| match hex {
            Some(_) => c.is_ascii_hexdigit() || "_'".contains(c),
            None => "0123456789.eE+-_'".contains(c),
        };
        let rest = hex.unwrap_or(text);
        let digits =
            rest[..rest.find(|c| !is_digit(c)).unwrap_or(rest.len())].trim_end_matches('_');
        let (suffix, digits) = (&rest[digits.len()..], digits.replace(['_', '\''], ""));
        let in_radix = |radix| i64::from_str_radix(&digits, radix).ok().map(|whole| whole as f64);
        let first_letter = suffix.trim_start_matches('_').chars().next();
        let (size, notation) = match first_letter.map(|letter| letter.to_ascii_lowercase()) {
            Some(letter) if !"fiul".contains(letter) => return None,
            _ if hex.is_some() => (in_radix(16)?, NumberForm::Hex),
            letter if letter == Some('f') || digits.contains(['.', 'e', 'E']) => {
                (digits.parse().ok()?, NumberForm::Float)
            }
            letter => (
                in_radix(if has_octal && digits.starts_with('0') { 8 } else { 10 })?,
                if letter.is_some() { NumberForm::Integer } else { NumberForm::Plain },
            ),
        };
        let value = if is_negative { -size } else { size };
        Some(Self::Number { value, notation, suffix: suffix.into() })
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number { value, .. } = self { Some(*value) } else { None }
    }

    /// Whether `setting`, as an engine takes it, is a number, a truth value or text like this one.
    pub fn is_of_the_kind_of(&self, setting: &str) -> bool {
        let (is_number, is_truth) = (number(setting).is_some(), setting.parse::<bool>().is_ok());
        match self {
            Self::Number { .. } => is_number,
            Self::Truth(_) => is_truth,
            Self::String(_) | Self::Words(_) => !is_number && !is_truth,
        }
    }

    pub fn equals(&self, setting: &str) -> bool {
        match self {
            Self::Number { value, .. } => number(setting).is_some_and(|other| {
                let error = ABSOLUTE_ERROR.max(RELATIVE_ERROR * other.abs());
                (value - other).abs() <= if other.fract() == 0.0 { 0.0 } else { error }
            }),
            Self::Truth(truth) => setting.parse() == Ok(*truth),
            Self::String(text) | Self::Words(text) => text == setting,
        }
    }

    /// `setting`, spelled so that it keeps this literal's type.
    pub fn respell(&self, setting: &str) -> Result<String> {
        ensure!(self.is_of_the_kind_of(setting), "its type cannot hold {setting:?}");
        if let Self::Words(_) = self {
            ensure!(!setting.contains(['"', '\\', '%', '{', '}']), "edit it to {setting} by hand");
            return Ok(setting.into());
        }
        let (Self::Number { notation, suffix, .. }, Some(value)) = (self, number(setting)) else {
            // C, Rust and TOML share the escapes that JSON has for quotes, tabs and line ends.
            let is_truth = matches!(self, Self::Truth(_));
            return Ok(if is_truth { setting.into() } else { serde_json::to_string(setting)? });
        };
        let is_whole = value.fract() == 0.0;
        ensure!(
            is_whole || matches!(notation, NumberForm::Plain | NumberForm::Float),
            "it is a whole number there, which cannot hold {setting}"
        );
        let sign = if value < 0.0 { "-" } else { "" };
        Ok(match notation {
            NumberForm::Hex => format!("{sign}0x{:X}{suffix}", value.abs() as u64),
            NumberForm::Float if is_whole => format!("{value}.0{suffix}"),
            _ => format!("{value}{suffix}"),
        })
    }
}

pub fn number(setting: &str) -> Option<f64> {
    setting.parse().ok().filter(|number: &f64| number.is_finite())
}
