//! Finds what Cargo compiled of packages from a registry or from git.
//!
//! Those never change, and Cargo's fingerprints cover their features, flags and compiler. The
//! engine's own packages are left behind, so they and their build scripts always run again.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use crate::build::store::read_if_any;

#[derive(Deserialize)]
struct LockFile {
    #[serde(default)]
    package: Vec<LockedPackage>,
}

#[derive(Deserialize)]
struct LockedPackage {
    name: String,
    source: Option<String>,
}

/// Those of `products`, in `checkout`, that belong to such packages.
pub fn dependencies<'a>(
    products: &'a [String],
    changed: &[String],
    checkout: &Path,
) -> Result<Vec<&'a String>> {
    // A vendored package counts as one from a registry, and yet it can be edited.
    let vendored = changed.iter().flat_map(|path| Path::new(path).ancestors());
    if vendored.into_iter().any(|dir| checkout.join(dir).join(".cargo-checksum.json").exists()) {
        return Ok(Vec::new());
    }
    let mut found = Vec::new();
    for marker in products.iter().map(Path::new).filter(|path| path.ends_with(".rustc_info.json")) {
        let Some((target, top)) = marker.parent().and_then(|dir| Some((dir, dir.parent()?))) else {
            continue;
        };
        let lock: LockFile = toml::from_str(&read_if_any(&checkout.join(top).join("Cargo.lock"))?)?;
        let is_foreign = |name: &str| {
            let mut namesakes =
                lock.package.iter().filter(|package| package.name == name).peekable();
            namesakes.peek().is_some() && namesakes.all(|package| package.source.is_some())
        };
        let files = || products.iter().filter(|path| Path::new(path).starts_with(target));
        let units = files().filter_map(|path| unit_in(path, &[".fingerprint"]));
        let hashes: HashSet<_> =
            units.filter(|(name, _)| is_foreign(name)).map(|unit| unit.1).collect();
        found.extend(files().filter(|path| {
            let unit = unit_in(path, &[".fingerprint", "build", "deps"]);
            unit.is_some_and(|(_, hash)| hashes.contains(hash))
        }));
    }
    Ok(found)
}

/// Cargo names what it keeps in these folders `NAME-HASH`, with an ending if it is a file.
fn unit_in<'a>(path: &'a str, folders: &[&str]) -> Option<(&'a str, &'a str)> {
    let unit = path.split(['/', '\\']).skip_while(|part| !folders.contains(part)).nth(1)?;
    unit.split('.').next()?.rsplit_once('-')
}
