//! Puts ccache in front of the C and C++ compilers, and sccache in front of rustc.
//!
//! Left alone, either can give an object with an old embedded network or an old C++ module in it,
//! or one for another processor. So each is told more than it would look at.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::Result;

use super::source::tree_entries;
use super::toolchain::{Toolchain, is_c_compiler, programs_on_path};
use super::{Build, CacheEntry, Repo, hash_of_facts, is_c_source};

/// A module's interface, or the import of a header. Importers are compiled from what they do not
/// include, so ccache cannot tell when they change.
const CXX_MODULES: &str = "^[[:space:]]*(export[[:space:]]+module[[:space:]]|(export[[:space:]]+)?import[[:space:]]*[<\"].*;)";

pub fn set_up(
    repo: &Repo,
    build: Build,
    toolchain: &Toolchain,
    entry: &CacheEntry,
    command: &mut Command,
) -> Result<()> {
    let entries = tree_entries(&repo.store.git, build.commit)?;
    let salt = hash_of_facts(&(&toolchain.compilers, build.is_for_worker));

    // Any file but a source may be embedded.
    let others = entries.iter().filter(|it| !is_c_source(&it.path) && !it.path.ends_with(".md"));
    let hashes = others.map(|file| &file.object).chain(build.files.iter().map(|file| &file.hash));
    let extra_file = entry.path("ccache-key");
    fs::write(&extra_file, hash_of_facts(&(&salt, hashes.collect::<Vec<_>>())))?;
    // These also hold where the user's own Makefile calls ccache.
    command.env("CCACHE_EXTRAFILES", extra_file).env("CCACHE_SLOPPINESS", "");
    command.env("CCACHE_BASEDIR", entry.checkout()).env("CCACHE_NOHASHDIR", "1");
    // The direct mode overlooks `#embed`, and a new header that hides another.
    command.env("CCACHE_NODIRECT", "1").env("CCACHE_NODEPEND", "1");
    if let Ok(ccache) = which::which("ccache") {
        if repo.store.git.find(&["grep", "-qIE", CXX_MODULES, build.commit])?.is_some() {
            command.env("CCACHE_DISABLE", "1");
        } else {
            stand_in_for_compilers(&ccache, &entry.path("ccache"), command)?;
        }
    }

    // sccache hashes every variable that begins so. For C it overlooks `.incbin`, so it gets no hit.
    command.env("CARGO_PLYLAB_TOOLCHAIN", salt);
    command.env("SCCACHE_C_CUSTOM_CACHE_BUSTER", entry.name());
    if entries.iter().any(|file| file.path.ends_with("Cargo.toml"))
        && env::var_os("RUSTC_WRAPPER").is_none()
        && let Ok(sccache) = which::which("sccache")
        && is_working(&sccache)
    {
        command.env("RUSTC_WRAPPER", sccache);
    }
    Ok(())
}

/// Called by a compiler's name, ccache runs the next program of that name on `PATH`.
fn stand_in_for_compilers(ccache: &Path, folder: &Path, command: &mut Command) -> Result<()> {
    fs::create_dir(folder)?;
    let mut compilers = programs_on_path(is_c_compiler).into_keys();
    let path = env::var_os("PATH").unwrap_or_default();
    if compilers.all(|name| link(ccache, &folder.join(name)))
        && let Ok(path) =
            env::join_paths([folder.into()].into_iter().chain(env::split_paths(&path)))
    {
        command.env("PATH", path);
    }
    Ok(())
}

#[cfg(unix)]
fn link(original: &Path, link: &Path) -> bool {
    std::os::unix::fs::symlink(original, link).is_ok()
}

#[cfg(not(unix))]
fn link(_: &Path, _: &Path) -> bool {
    false
}

/// It needs its server, which this starts. Without one, every build would fail.
fn is_working(sccache: &Path) -> bool {
    let mut command = Command::new(sccache);
    command.args(["rustc", "-V"]).current_dir(env::temp_dir());
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.status().is_ok_and(|status| status.success())
}
