//! Finds the object files that make would compile again to the same bytes.
//!
//! The Makefile's own dependencies are not trusted. An object is the same if make would run the
//! same commands, and the commits differ only in other source files that no file includes.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::BuildRecord;
use crate::build::cache::{CacheEntry, run_in_shell};
use crate::build::checkout::is_compiled_or_executable;
use crate::build::files_under;
use crate::control::Control;

const SOURCE_ENDINGS: [&str; 4] = [".c", ".cc", ".cpp", ".cxx"];
/// A larger file is data, such as a network, and includes nothing.
const MAX_SOURCE_BYTES: u64 = 16 << 20;

/// The sorted commands that `command` would run, if it is one call of make.
pub fn dry_run(
    command: &str,
    entry: &CacheEntry,
    control: &Control,
) -> Result<Option<Vec<String>>> {
    if !is_plain_make(command) {
        return Ok(None);
    }
    // A line marked `+` runs even so, and fails for want of its objects: `-i` goes on past it.
    let (line, log) =
        (format!("{command} -n -i -j1 --no-print-directory"), entry.0.join("dry-run.log"));
    if !run_in_shell(&line, &entry.checkout(), &log, control)?.success() {
        return Ok(None);
    }
    let output = String::from_utf8_lossy(&fs::read(log)?).replace("\\\n", " ");
    let mut commands: Vec<_> = output.lines().map(String::from).collect();
    commands.sort();
    Ok(Some(commands))
}

fn is_plain_make(command: &str) -> bool {
    let call = match command.split_once("&&") {
        Some((before, call))
            if before.split_whitespace().count() == 2 && before.starts_with("cd ") =>
        {
            call
        }
        _ => command,
    };
    let call = call.replace("$(nproc)", "1");
    let program = call.split_whitespace().next().unwrap_or_default();
    ["make", "gmake", "mingw32-make"].contains(&program)
        && !call.contains(|c| "`(;|&<>#\n".contains(c))
}

/// Those of the `earlier` build's objects, in `from`, that the new build in `to` can use.
pub fn unchanged_objects<'a>(
    earlier: &'a BuildRecord,
    new: &BuildRecord,
    changed: &[String],
    from: &Path,
    to: &Path,
) -> Result<Vec<&'a String>> {
    let commands = &new.dry_run;
    // The shell can hide a flag or write a header, and a profile depends on the whole program.
    let is_opaque = |line: &String| {
        line.contains(['$', '`', '>', '<']) || line.contains(" @") || line.contains("-fprofile")
    };
    if earlier.dry_run != *commands || earlier.changed_its_sources || commands.iter().any(is_opaque)
    {
        return Ok(Vec::new());
    }
    let compiles: Vec<_> = commands.iter().filter_map(|line| Compile::parse(line)).collect();
    let changed =
        changed.iter().filter(|path| !path.ends_with(".md") && file_name(path) != "plylab.toml");
    let changed: Vec<_> = changed.map(|path| file_name(path)).collect();
    let is_compiled = |name: &&str| compiles.iter().any(|compile| compile.source == *name);
    if compiles.is_empty() || !changed.iter().all(is_compiled) {
        return Ok(Vec::new());
    }
    if has_generated_inputs(earlier, from)? || is_any_included(&changed, to)? {
        return Ok(Vec::new());
    }
    let is_unchanged = |object: &&String| {
        let mut makers = compiles.iter().filter(|compile| compile.object == file_name(object));
        let only = makers.next().filter(|_| makers.next().is_none());
        only.is_some_and(|compile| !changed.contains(&compile.source))
    };
    Ok(earlier.products.iter().filter(is_unchanged).collect())
}

/// A command that turns one source file into one object file, both named without their folders.
#[derive(Debug, PartialEq)]
struct Compile<'a> {
    source: &'a str,
    object: String,
}

impl<'a> Compile<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let words: Vec<_> = line.split_whitespace().collect();
        let mut sources =
            words.iter().filter(|word| SOURCE_ENDINGS.iter().any(|end| word.ends_with(end)));
        let source = file_name(sources.next().filter(|_| sources.next().is_none())?);
        let object = match words.windows(2).find(|pair| pair[0] == "-o") {
            Some(pair) => file_name(pair[1]).into(),
            None => format!("{}.o", source.rsplit_once('.')?.0),
        };
        words.contains(&"-c").then_some(Self { source, object })
    }
}

/// Whether the build made anything that a compiler may have read, such as a header or a network.
fn has_generated_inputs(build: &BuildRecord, checkout: &Path) -> Result<bool> {
    for product in &build.products {
        let lists_dependencies = product.ends_with(".d") || product.ends_with(".depend");
        let path = checkout.join(product);
        if !(lists_dependencies || path.is_file() && is_compiled_or_executable(&path)?) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether a file has one of `names` in quotes or angle brackets, as `#include` needs it.
fn is_any_included(names: &[&str], checkout: &Path) -> Result<bool> {
    let quoted: Vec<_> =
        names.iter().flat_map(|name| [format!("{name}\""), format!("{name}>")]).collect();
    for file in files_under(checkout)? {
        let path = checkout.join(file);
        if path.metadata()?.len() <= MAX_SOURCE_BYTES {
            let bytes = fs::read(path)?;
            let text = String::from_utf8_lossy(&bytes);
            if quoted.iter().any(|name| text.contains(name)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    #[test]
    fn only_one_call_of_make_is_run_dry() {
        for command in ["make", "make -j$(nproc) -C src 'CFLAGS=-O2 -g'", "cd src && make EXE=x"] {
            assert!(is_plain_make(command), "{command}");
        }
        for command in
            ["make; cp a b", "./configure && make", "make # fast", "cmake .", "make > log"]
        {
            assert!(!is_plain_make(command), "{command}");
        }
    }

    #[test]
    fn a_compile_has_one_source_and_one_object() {
        let compile = |source, object: &str| Some(Compile { source, object: object.into() });
        assert_eq!(Compile::parse("cc -O3 -c -o obj/a.o src/a.c"), compile("a.c", "a.o"));
        assert_eq!(Compile::parse("g++ -c src/uci.cpp"), compile("uci.cpp", "uci.o"));
        assert_eq!(Compile::parse("cc -c a.c -include b.c"), None);
        assert_eq!(Compile::parse("cc a.c -o engine"), None);
    }

    proptest::proptest! {
        #![proptest_config(seeded(256))]
        #[test]
        fn a_damaged_command_names_no_source_that_it_lacks(line in damaged("cc -c -o obj/a.o src/é.c")) {
            assert!(Compile::parse(&line).is_none_or(|compile| line.contains(compile.source)));
        }
    }
}
