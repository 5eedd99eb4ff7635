//! A project file that is already there, and the few changes that `init` makes to it.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::template::{Contents, SHORT_CLOCK};
use crate::build::{files_in, listed_files};
use crate::input::{read_text, read_toml};
use crate::process::command_line;

const MAX_BYTES: u64 = 1 << 20;

pub struct EarlierFile {
    text: String,
    pub contents: Contents,
}

impl EarlierFile {
    pub fn read(file: &Path) -> Result<Self> {
        // For their messages, which have the line.
        listed_files(&read_toml(file)?)?;
        Self::parse(read_text(file, MAX_BYTES)?).with_context(|| file.display().to_string())
    }

    fn parse(text: String) -> Result<Self> {
        let table = DeTable::parse(&text)?.into_inner();
        let list = |key: &str| {
            let mut texts = Vec::new();
            match find(&table, key).map(|(_, value)| value.get_ref()) {
                Some(DeValue::String(line)) => texts = command_line::split(line)?,
                Some(DeValue::Array(items)) => {
                    texts.extend(items.iter().filter_map(|it| Some(it.get_ref().as_str()?.into())));
                    ensure!(texts.len() == items.len(), "`{key}` is not one list of texts");
                }
                other => ensure!(other.is_none(), "`{key}` is not a list"),
            }
            Ok(texts)
        };
        let (baseline, each) = (list("baseline")?.join(" "), list("each")?);
        let files = files_in(&text).unwrap_or_default();
        drop(table);
        Ok(Self { text, contents: Contents { baseline, each, files, ..Contents::default() } })
    }

    /// The text for `new`. All that the user has written beside those keys stays as it is.
    pub fn updated(&self, new: &Contents) -> Result<String> {
        let is_untouched = |takes_nodes| {
            Contents { takes_nodes, ..self.contents.clone() }.to_string() == self.text
        };
        if is_untouched(false) || is_untouched(true) {
            return Ok(new.to_string());
        }
        let table = DeTable::parse(&self.text)?.into_inner();
        let place = |key| find(&table, key).map(|(_, value)| value.span());
        let mut edits = Vec::new();
        if new.each != self.contents.each {
            edits.push(match place("each") {
                Some(span) => (span, new.each_list()),
                None => (0..0, format!("each = {}\n", new.each_list())),
            });
        }
        if new.files != self.contents.files {
            let after_each = place("each")
                .and_then(|span| Some(span.end + self.text[span.end..].find('\n')? + 1));
            let at = after_each.unwrap_or(0);
            edits.push(match place("files") {
                Some(span) => (span, toml::Value::from(new.files.clone()).to_string()),
                None => (at..at, new.files_paragraph()),
            });
        }
        if !new.takes_nodes && new.each != self.contents.each {
            let stages = find(&table, "stage").and_then(|(_, value)| value.get_ref().as_array());
            let stages = stages.into_iter().flatten().filter_map(|it| it.get_ref().as_table());
            edits.extend(stages.chain([&table]).flat_map(clock_for_nodes));
        }
        edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut text = self.text.clone();
        edits.into_iter().for_each(|(span, new)| text.replace_range(span, &new));
        ensure!(
            DeTable::parse(&text).is_ok(),
            "cannot change the project file; delete it to start again"
        );
        Ok(text)
    }
}

fn clock_for_nodes(table: &DeTable) -> Vec<(Range<usize>, String)> {
    let whole = |key| find(table, key).map(|(start, value)| start..value.span().end);
    let Some(nodes) = whole("nodes") else { return Vec::new() };
    let clock = whole("tc").map_or(format!("tc = \"{SHORT_CLOCK}\""), |_| String::new());
    let charge = whole("charge_speed").map(|span| (span, String::new()));
    [(nodes, clock)].into_iter().chain(charge).collect()
}

/// Where the key starts, and its value.
fn find<'a, 'b>(table: &'a DeTable<'b>, key: &str) -> Option<(usize, &'a Spanned<DeValue<'b>>)> {
    let (key, value) = table.iter().find(|(own, _)| own.get_ref().eq_ignore_ascii_case(key))?;
    Some((key.span().start, value))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    const OWN: &str = "# mine\neach = ['cmd=old', 'option.Hash=1'] # é\nsprt = [0, 3]\n\
        [[stage]]\nnodes = 5\ncharge_speed = true\n";

    fn updated(text: &str) -> Result<String> {
        let (each, files) = (vec!["cmd=new".into()], vec!["a \"b\".nn".into()]);
        EarlierFile::parse(text.into())?.updated(&Contents { each, files, ..Contents::default() })
    }

    #[test]
    fn the_users_own_keys_and_comments_stay() {
        let text = updated(OWN).unwrap();
        let expected =
            "each = ['cmd=new']\nfiles = ['a \"b\".nn']\nsprt = [0, 3]\n[[stage]]\ntc = '3+0.03'";
        assert_eq!(text.parse::<toml::Table>(), expected.parse());
        assert!(text.starts_with("# mine\n") && text.contains("] # é\n"), "{text}");
    }

    proptest::proptest! {
        #![proptest_config(seeded(256))]
        #[test]
        fn a_damaged_file_is_refused_or_gets_the_new_tokens(text in damaged(OWN)) {
            if let Ok(text) = updated(&text) {
                assert_eq!(EarlierFile::parse(text).unwrap().contents.each, ["cmd=new"]);
            }
        }
    }
}
