//! Cargo's config files, which can change a build's flags and where its products go.

use std::env;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{files_under, user_dir};

const CONFIGS: [&str; 2] = ["config", "config.toml"];
/// Each folder's key under `[build]`, and the variable that wins over it.
const FOLDERS: [(&str, &str); 2] =
    [("target-dir", "CARGO_TARGET_DIR"), ("build-dir", "CARGO_BUILD_BUILD_DIR")];

/// The text of the user's own files that apply to a checkout, the nearest first.
pub fn own_configs() -> Result<Vec<String>> {
    let cache = user_dir("XDG_CACHE_HOME", ".cache")?;
    let set = env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = set.or_else(|| Some(env::home_dir()?.join(".cargo")));
    let folders = cache.ancestors().map(|dir| dir.join(".cargo")).chain(home);
    let files = folders.flat_map(|folder| CONFIGS.map(|name| folder.join(name)));
    Ok(files.filter_map(|file| fs::read_to_string(file).ok()).collect())
}

/// Where a config would send products out of `checkout`, they go to `target` as usual. In a folder
/// that all revisions shared, Cargo would take one's products for another's.
pub fn keep_products_in(checkout: &Path, command: &mut Command) -> Result<()> {
    let mut committed = files_under(checkout)?;
    committed.retain(|file| CONFIGS.iter().any(|it| file.ends_with(Path::new(".cargo").join(it))));
    let own = own_configs()?;
    for (key, variable) in FOLDERS {
        let chosen = committed.iter().filter_map(|file| {
            let folder = folder_in(&fs::read_to_string(checkout.join(file)).ok()?, key)?;
            Some(file.parent()?.parent()?.join(folder))
        });
        let chosen: Vec<_> = chosen.collect();
        let by_user = chosen.is_empty() && own.iter().any(|text| folder_in(text, key).is_some());
        if by_user || chosen.iter().any(|folder| leads_out(folder)) {
            command.env(variable, "target");
        }
    }
    Ok(())
}

/// Cargo itself reports a file that is not TOML.
fn folder_in(config: &str, key: &str) -> Option<String> {
    Some(config.parse::<toml::Table>().ok()?.get("build")?.get(key)?.as_str()?.into())
}

fn leads_out(folder: &Path) -> bool {
    let depth = folder.components().try_fold(0_usize, |depth, part| match part {
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::Normal(name) if name != "{cargo-cache-home}" => Some(depth + 1),
        _ => None,
    });
    depth.is_none()
}
