//! Writes new values over the old ones in C, C++, Rust and TOML files: all of them, or none.

mod arguments;
mod choice;
mod code;
mod declaration;
mod lexer;
mod literal;
mod new_values;
pub mod report;
mod scale;
mod source_file;
mod toml_keys;
mod type_names;

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use similar::TextDiff;

use arguments::ArgumentOrders;
use choice::Found;
use declaration::{Declaration, Role, ValueForm};
use scale::Site;
use source_file::SourceFile;

/// A parameter's value before and after a run, as the engine takes them.
#[derive(Clone, Debug, PartialEq)]
pub struct NewValue {
    pub name: String,
    pub from: String,
    pub to: String,
    /// As the engine declares it.
    pub range: Option<(f64, f64)>,
}

pub struct Edit {
    pub value: NewValue,
    file_index: usize,
    span: Range<usize>,
    text: String,
}

/// What would change in some files.
pub struct Patch {
    files: Vec<SourceFile>,
    pub edits: Vec<Edit>,
    pub not_found: Vec<NewValue>,
}

impl Patch {
    /// The error names every declaration that is in doubt.
    pub fn new(values: &[NewValue], paths: &[PathBuf]) -> Result<Self> {
        let mut files: Vec<SourceFile> = Vec::new();
        for path in paths {
            let file = SourceFile::read(path)?;
            if files.iter().all(|earlier| earlier.real_path != file.real_path) {
                files.push(file);
            }
        }
        Self::of_files(values, files)
    }

    fn of_files(values: &[NewValue], files: Vec<SourceFile>) -> Result<Self> {
        let by_name = declarations_by_name(&files);
        let mut orders = ArgumentOrders::default();
        for declaration in files.iter().flat_map(|file| &file.declarations) {
            if let ValueForm::Arguments(call) = &declaration.form {
                orders.learn(call);
            }
        }
        let (mut edits, mut not_found, mut refusals) = (Vec::new(), Vec::new(), Vec::new());
        for value in values {
            let found = by_name.get(&plain_name(&value.name)).cloned().unwrap_or_default();
            let added = choice::declarations_of(value, found, &files).and_then(|chosen| {
                not_found.extend(chosen.is_empty().then(|| value.clone()));
                for found in chosen {
                    edits.push(edit(value, found, &files, &orders, &edits)?);
                }
                Ok(())
            });
            refusals.extend(added.err().map(|refusal| format!("{refusal:#}")));
        }
        ensure!(refusals.is_empty(), "nothing was written:\n  {}", refusals.join("\n  "));
        edits.retain(|edit| edit.value.from != edit.value.to);
        edits.sort_by_key(|edit| (edit.file_index, edit.span.start));
        Ok(Self { files, edits, not_found })
    }

    /// In the unified format.
    pub fn diff(&self) -> String {
        let diff = |(file, new): (&SourceFile, Vec<u8>)| {
            let [old, new] = [&file.bytes, &new].map(|bytes| String::from_utf8_lossy(bytes));
            let name = file.path.to_string_lossy();
            let diff = TextDiff::from_lines(old.as_ref(), new.as_ref());
            diff.unified_diff().context_radius(1).header(&name, &name).to_string()
        };
        self.changed_files().map(diff).collect()
    }

    /// Every new file is complete before the first takes the place of an old one.
    pub fn write(&self) -> Result<()> {
        let cannot = |file: &SourceFile| format!("cannot write {}", file.path.display());
        let ready = self.changed_files().map(|(file, bytes)| {
            let replacement = file.replacement(&bytes).with_context(|| cannot(file));
            Ok((file, replacement.context("nothing was written")?))
        });
        for (file, replacement) in ready.collect::<Result<Vec<_>>>()? {
            replacement.persist(&file.real_path).with_context(|| cannot(file))?;
        }
        Ok(())
    }

    fn changed_files(&self) -> impl Iterator<Item = (&SourceFile, Vec<u8>)> {
        self.edits.chunk_by(|a, b| a.file_index == b.file_index).map(|edits| {
            let file = &self.files[edits[0].file_index];
            let mut bytes = file.bytes.clone();
            for edit in edits.iter().rev() {
                bytes.splice(edit.span.clone(), edit.text.bytes());
            }
            (file, bytes)
        })
    }
}

/// `lmr.base`, `LMR_BASE` and `LmrBase` are one name.
fn plain_name(name: &str) -> String {
    name.to_lowercase().replace(['.', '_', '-', ' '], "")
}

/// Each declaration with the number of its file, under every ending of its path.
fn declarations_by_name(files: &[SourceFile]) -> HashMap<String, Vec<Found<'_>>> {
    let mut by_name: HashMap<String, Vec<_>> = HashMap::new();
    for (index, file) in files.iter().enumerate() {
        for declaration @ Declaration { path, .. } in &file.declarations {
            for first in 0..path.len() {
                by_name
                    .entry(plain_name(&path[first..].concat()))
                    .or_default()
                    .push((index, declaration));
            }
        }
    }
    by_name
}

fn edit(
    value: &NewValue,
    (file_index, declaration): Found,
    files: &[SourceFile],
    orders: &ArgumentOrders,
    earlier: &[Edit],
) -> Result<Edit> {
    let NewValue { name, from, to, .. } = value;
    let file = &files[file_index];
    let place = file.place(declaration.form.offset());
    let site = site(&declaration.form, orders).with_context(|| format!("{place}: {name}"))?;
    let span = site.literal.span.clone();
    // What an engine prints decides no play, so a default that is out of date is put right.
    let is_printed = declaration.role == Role::Printed;
    let Some(scale) = is_printed.then_some(1.0).or_else(|| site.scale_to(from, value)) else {
        let is = String::from_utf8_lossy(&file.bytes[span]);
        let advice = match site.scale_to(to, value) {
            Some(_) => "the new value is there already",
            None => "give the sources that it played, or edit by hand if you chose that start",
        };
        bail!("{place}: {name} is {is}, but the run started from {from}; {advice}");
    };
    if let Some(other) = earlier.iter().find(|e| (e.file_index, &e.span) == (file_index, &span)) {
        bail!("{place}: this could be {} or {name}; give them different names", other.value.name);
    }
    let number = literal::number(to).map(|to| to / scale);
    let new = number.map_or(to.clone(), |number| number.to_string());
    let text = site.literal.value.respell(&new).with_context(|| format!("{place}: {name}"))?;
    ensure!(
        site.range.zip(number).is_none_or(|(range, number)| range.contains(&number)),
        "{place}: {name} would be {new}, outside the range declared there; widen the range"
    );
    Ok(Edit { value: value.clone(), file_index, span, text })
}

fn site<'a>(form: &'a ValueForm, orders: &ArgumentOrders<'a>) -> Result<Site<'a>> {
    Ok(match form {
        ValueForm::Literal { literal, range } => {
            Site { literal, range: range.clone(), others: &[] }
        }
        ValueForm::Arguments(call) => {
            let (literal, range) = orders.value_and_range(call)?;
            Site { literal, range, others: &call.later }
        }
        ValueForm::Pair { first, second } => {
            Site { literal: first, range: None, others: std::slice::from_ref(second) }
        }
        ValueForm::Expression { .. } => bail!("it is an expression; edit it by hand"),
    })
}

#[cfg(test)]
mod tests;
