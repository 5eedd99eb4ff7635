//! Says what a compiler cache would save, where none is installed.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::build::files_under;
use crate::input::words;

/// For the finished build in `checkout`, which took `seconds`.
pub fn advice(checkout: &Path, seconds: f64) -> Result<Option<String>> {
    let files = files_under(checkout)?;
    let ending =
        |end: &'static str| files.iter().filter(move |it| it.extension() == Some(end.as_ref()));
    // sccache keeps a crate by its path, which is the same for all checkouts only outside them.
    let is_downloaded = |list: &&std::path::PathBuf| {
        let sources =
            fs::read_to_string(checkout.join(list)).unwrap_or_default().replace('\\', "/");
        sources.contains(".rlib:")
            && ["/registry/src/", "/git/checkouts/"].iter().any(|it| sources.contains(it))
    };
    let (crates, objects) = (ending("d").filter(is_downloaded).count(), ending("o").count());
    let (tool, saving) = if crates > 0 {
        let crates = words::many(crates as u64, "downloaded crate");
        ("sccache", format!("{crates} would be compiled only once"))
    } else if objects > 1 && cfg!(unix) {
        ("ccache", format!("an edit of one source file would compile 1 of its {objects} objects"))
    } else {
        return Ok(None);
    };
    let took = words::duration(seconds);
    let sentence =
        format!("Each edit is built from nothing, in {took}. With {tool} installed, {saving}.");
    Ok(which::which(tool).is_err().then_some(sentence))
}
