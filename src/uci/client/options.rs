//! The options that an engine declares, and the values that each accepts.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::input::did_you_mean;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UciOption {
    pub name: String,
    /// `check`, `spin`, `combo`, `button` or `string`; any other takes every value.
    pub kind: String,
    pub default: String,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub choices: Vec<String>,
    /// As a spin, it is sent a fraction too, though its default is a whole number.
    pub takes_fractions: bool,
}

/// Option names have no letter case in the protocol.
pub fn find_option<'a>(options: &'a [UciOption], name: &str) -> Result<&'a UciOption> {
    let exact = options.iter().find(|option| option.name == name);
    let loose = || options.iter().find(|option| option.name.eq_ignore_ascii_case(name.trim()));
    exact.or_else(loose).with_context(|| {
        let nearest = did_you_mean(name, options.iter().map(|option| &option.name));
        format!("the engine has no option \"{name}\"{nearest}")
    })
}

impl UciOption {
    /// Reads `option name NAME type KIND [default X] [min X] [max X] [var X]…`.
    pub fn parse(line: &str) -> Option<Self> {
        let words: Vec<_> = line.split_whitespace().collect();
        let rest = words.strip_prefix(&["option", "name"])?;
        let is_kind = |word| matches!(word, "check" | "spin" | "combo" | "button" | "string");
        let name_length = (rest.windows(2).position(|two| two[0] == "type" && is_kind(two[1])))
            .or_else(|| rest.iter().position(|&word| word == "type"))
            .filter(|&length| length > 0)?;
        let (name, kind) = (rest[..name_length].join(" "), *rest.get(name_length + 1)?);
        let mut option = Self { name, kind: kind.to_owned(), ..Self::default() };
        // A string's default is free text, in which `min` or `var` is just a word.
        let is_key = |word| kind != "string" && matches!(word, "default" | "min" | "max" | "var");
        for field in rest[name_length + 2..].chunk_by(|_, &next| !is_key(next)) {
            let value = field[1..].join(" ");
            let bound = value.parse().ok().filter(|bound: &f64| bound.is_finite());
            match field[0] {
                "default" => option.default = value,
                "min" => option.min = bound,
                "max" => option.max = bound,
                "var" => option.choices.push(value),
                _ => {}
            }
        }
        Some(option)
    }

    /// The value as the engine spells it, if the engine accepts it.
    pub fn accept(&self, value: &str) -> Result<String> {
        let name = &self.name;
        ensure!(!value.contains(char::is_control), "option \"{name}\" takes one line of text");
        let choices = match self.kind.as_str() {
            "spin" => return self.accept_number(value.trim()),
            "button" if value.is_empty() => return Ok("true".into()),
            "check" | "button" => &["true".to_owned(), "false".to_owned()],
            "combo" if !self.choices.is_empty() => &self.choices[..],
            _ => return Ok(value.to_owned()),
        };
        let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(value.trim()));
        choice.cloned().with_context(|| {
            format!("option \"{name}\" cannot be \"{value}\"; it takes {}", choices.join(", "))
        })
    }

    fn accept_number(&self, value: &str) -> Result<String> {
        let name = &self.name;
        // Some engines declare a spin with fractions, against the protocol.
        let has_fractions = self.default.contains('.');
        let is_usable = |number: &f64| {
            number.is_finite() && (has_fractions || self.takes_fractions || number.fract() == 0.0)
        };
        let Some(number) = value.parse().ok().filter(is_usable) else {
            bail!("option \"{name}\" takes a whole number, not \"{value}\"");
        };
        let (min, max) = (self.min.unwrap_or(f64::NEG_INFINITY), self.max.unwrap_or(f64::INFINITY));
        // An engine that holds whole numbers reads up to the point.
        let read = if has_fractions { number } else { number.trunc() };
        ensure!(
            (min..=max).contains(&read),
            "option \"{name}\" cannot be {value}; its range is {min} to {max}"
        );
        if self.takes_fractions && number.fract() != 0.0 {
            return Ok(value.to_owned());
        }
        Ok(value.parse::<i128>().map_or_else(|_| number.to_string(), |whole| whole.to_string()))
    }

    /// The command that sets a value from `accept`; none for a button that is left alone.
    pub fn command(&self, value: &str) -> Option<String> {
        if self.kind == "button" {
            return (value == "true").then(|| format!("setoption name {}", self.name));
        }
        // The protocol's word for the empty string, which only an engine that uses it is sure to know.
        let value = if value.is_empty() && self.default == "<empty>" { "<empty>" } else { value };
        Some(format!("setoption name {} value {value}", self.name))
    }

    /// The default, the least and the greatest value of a numeric option.
    pub fn range(&self) -> Option<(f64, f64, f64)> {
        Some((self.default.parse().ok()?, self.min?, self.max?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    fn option(rest: &str) -> UciOption {
        UciOption::parse(&format!("option name {rest}")).unwrap()
    }

    #[test]
    fn names_and_choices_may_hold_spaces_and_keywords() {
        let combo = option("Net type  type combo default Fail High var Never var Fail High");
        assert_eq!((combo.name.as_str(), combo.default.as_str()), ("Net type", "Fail High"));
        assert_eq!(combo.accept("fail high").unwrap(), "Fail High");
        assert!(combo.accept("Fail").is_err());
        assert_eq!(option("Book type string default my min book").default, "my min book");
    }

    #[test]
    fn a_spin_takes_whole_numbers_in_its_range() {
        let spin = option("Hash type spin default 16 min 1 max 1024");
        assert_eq!(spin.range(), Some((16.0, 1.0, 1024.0)));
        for value in ["64", "+64", " 64", "64.0"] {
            assert_eq!(spin.accept(value).unwrap(), "64");
        }
        for value in ["0", "1025", "1.5", "16MB", "nan", ""] {
            assert!(spin.accept(value).is_err(), "{value}");
        }
    }

    #[test]
    fn a_spin_that_takes_fractions_gets_them_as_given_if_their_whole_part_is_in_range() {
        let spin = option("Margin type spin default 8 min 1 max 20");
        let spin = UciOption { takes_fractions: true, ..spin };
        for value in ["8.37", "8.370", "20.4", "7"] {
            assert_eq!(spin.accept(value).unwrap(), value);
        }
        assert!(["0.9", "21.1", "8,37"].iter().all(|value| spin.accept(value).is_err()));
    }

    #[test]
    fn a_value_cannot_carry_a_second_command() {
        assert!(option("Path type string default <empty>").accept("a\nquit").is_err());
    }

    #[test]
    fn a_button_is_pressed_without_a_value() {
        let button = option("Clear Hash type button");
        let command = |value| button.command(&button.accept(value).unwrap());
        assert_eq!(command("").unwrap(), "setoption name Clear Hash");
        assert_eq!(command("false"), None);
    }

    proptest::proptest! {
        #![proptest_config(seeded(512))]
        #[test]
        fn a_damaged_declaration_is_dropped_or_has_a_name(
            line in damaged("option name Skill Level type spin default 20 min 0 max 20 var x"),
        ) {
            if let Some(option) = UciOption::parse(&line) {
                assert!(!option.name.is_empty());
                assert!(option.accept("7").ok().is_none_or(|value| value == "7"));
            }
        }
    }
}
