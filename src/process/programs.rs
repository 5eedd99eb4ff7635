//! Tells programs from other files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Whether the system can start this very file.
pub fn is_program(path: &Path) -> bool {
    // On Windows `which` accepts every file that has an extension.
    which::which(path).is_ok() && (!cfg!(windows) || is_windows_program(path))
}

/// A script for `cmd`, which has no `#!` to tell it by.
pub fn is_batch_file(path: &Path) -> bool {
    has_extension(path, "bat") || has_extension(path, "cmd")
}

/// A program may have any name, such as `stash-33.7`. An alias from the Store cannot be read.
fn is_windows_program(path: &Path) -> bool {
    let mut start = [0; 2];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    let is_compiled = is_read && start == *b"MZ" && !has_extension(path, "dll");
    is_compiled || has_extension(path, "exe") || is_batch_file(path)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_a_builds_files_windows_can_start_only_programs_and_batch_files() {
        let folder = tempfile::tempdir().unwrap();
        for (name, content, expected) in [
            ("engine.exe", "MZ", true),
            ("stash-33.7", "MZ", true),
            ("run.BAT", "@engine", true),
            ("eval.dll", "MZ", false),
            ("search.o", "d", false),
            ("engine.py", "import sys", false),
        ] {
            let path = folder.path().join(name);
            std::fs::write(&path, content).unwrap();
            assert_eq!(is_windows_program(&path), expected, "{name}");
        }
    }
}
