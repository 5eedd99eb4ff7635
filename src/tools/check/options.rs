//! Judges the lines in which an engine declares its options.

use std::collections::HashSet;

use super::FindingKind;
use crate::uci::client::UciOption;

const KINDS: [&str; 5] = ["check", "spin", "combo", "button", "string"];

/// What is wrong with a line whose words are one space apart. `names` gathers those declared so far.
pub fn flaws(line: &str, names: &mut HashSet<String>) -> Vec<(FindingKind, &'static str)> {
    let Some(option) = UciOption::parse(line) else {
        let flaw = "This is not of the form `option name NAME type TYPE`.";
        return vec![(FindingKind::MalformedOption, flaw)];
    };
    let words_before = "option name type TYPE".split(' ').chain(option.name.split(' ')).count();
    let fields: Vec<_> = line.split(' ').skip(words_before).collect();
    let has_default = match option.kind.as_str() {
        "string" => fields.first() == Some(&"default"),
        "check" | "spin" | "combo" => !option.default.is_empty(),
        _ => true,
    };
    let is_new = names.insert(option.name.to_lowercase());
    let malformed = if !KINDS.contains(&option.kind.as_str()) {
        Some("The type of this option is none of check, spin, combo, button and string.")
    } else if fields.first().is_some_and(|word| !["default", "min", "max", "var"].contains(word)) {
        Some("The word after this option's type is none of default, min, max and var.")
    } else if option.kind == "spin" && option.min.and(option.max).is_none() {
        Some("This spin option lacks a number after `min` or `max`.")
    } else if option.kind == "combo" && option.choices.is_empty() {
        Some("This combo option has no `var`.")
    } else if has_default && option.kind != "button" && option.accept(&option.default).is_err() {
        Some("The default of this option is not one of its values.")
    } else if !is_new {
        Some("An option of this name is declared twice.")
    } else {
        None
    };
    let no_default = "This option has no `default`, so a value that is set cannot be taken back.";
    let no_default = (!has_default).then_some((FindingKind::NoDefault, no_default));
    no_default.into_iter().chain(malformed.map(|it| (FindingKind::MalformedOption, it))).collect()
}

#[cfg(test)]
mod tests {
    use super::FindingKind::*;
    use super::*;

    #[test]
    fn a_declaration_is_held_to_the_form_of_its_type() {
        for (rest, expected) in [
            ("Syzygy Path type string default <empty>", &[][..]),
            ("Path type string default", &[]),
            ("Clear Hash type button", &[]),
            ("Skill type spin min 0 max 20 default 20", &[]),
            ("Style type combo default Solid var Solid var Risky", &[]),
            ("Path type string empty", &[NoDefault, MalformedOption]),
            ("Path type string", &[NoDefault]),
            ("Ponder type check", &[NoDefault]),
            ("Skill type spin default min 0 max 20", &[NoDefault]),
            ("Skill type spin default 3 min 0", &[MalformedOption]),
            ("Skill type spin default 3 min 9 max 0", &[MalformedOption]),
            ("Skill type int default 3", &[MalformedOption]),
            ("Style type combo default Solid", &[MalformedOption]),
            ("HASH type spin default 1 min 1 max 9", &[MalformedOption]),
            ("Skill", &[MalformedOption]),
        ] {
            let found = flaws(&format!("option name {rest}"), &mut HashSet::from(["hash".into()]));
            assert_eq!(Vec::from_iter(found.iter().map(|it| it.0)), expected, "{rest}");
        }
    }
}
