//! A user's source file: its declarations, and how it is replaced.

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use tempfile::NamedTempFile;

use super::lexer::Syntax;
use super::{Declaration, code, toml_keys};
use crate::input::{extension, is_c_source};

const MAX_BYTES: u64 = 16 << 20;
/// Files that C includes, and that other programs may read too.
const INCLUDED: [&str; 2] = ["inc", "def"];

pub struct SourceFile {
    /// As the user gave it.
    pub path: PathBuf,
    /// With links followed, so that writing keeps them.
    pub real_path: PathBuf,
    pub bytes: Vec<u8>,
    pub declarations: Vec<Declaration>,
}

impl SourceFile {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let real_path = path.canonicalize().with_context(|| format!("cannot open {name}"))?;
        ensure!(real_path.is_file(), "{name} is no file; name the source files, as in src/*.c");
        let mut bytes = Vec::new();
        (fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)))
            .with_context(|| format!("cannot read {name}"))?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "{name} is larger than the limit of 16 MiB");
        ensure!(!bytes.contains(&0), "{name} is binary or UTF-16; save it as UTF-8");
        Self::new(path, real_path, bytes)
    }

    pub fn new(path: &Path, real_path: PathBuf, bytes: Vec<u8>) -> Result<Self> {
        let mut file = Self { path: path.into(), real_path, bytes, declarations: Vec::new() };
        let name = path.to_string_lossy();
        file.declarations = match extension(&name).as_str() {
            "rs" => code::declarations(&file.bytes, Syntax::Rust),
            "toml" => file.toml_declarations()?,
            ending if is_c_source(&name) || INCLUDED.contains(&ending) => {
                code::declarations(&file.bytes, Syntax::C)
            }
            _ => bail!("{} is not named as C, C++, Rust or TOML; leave it out", path.display()),
        };
        Ok(file)
    }

    fn toml_declarations(&self) -> Result<Vec<Declaration>> {
        let invalid = |at, why: &str| anyhow!("{}: not valid TOML: {why}", self.place(at));
        let text = str::from_utf8(&self.bytes)
            .map_err(|error| invalid(error.valid_up_to(), "it is not UTF-8"))?;
        toml_keys::declarations(text)
            .map_err(|error| invalid(error.span().map_or(0, |span| span.start), error.message()))
    }

    pub fn line(&self, offset: usize) -> usize {
        1 + self.bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count()
    }

    /// `FILE:LINE`.
    pub fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.path.display(), self.line(offset))
    }

    /// A file beside this one that holds `bytes`, ready to take its place.
    pub fn replacement(&self, bytes: &[u8]) -> Result<NamedTempFile> {
        let permissions = fs::metadata(&self.real_path)?.permissions();
        ensure!(!permissions.readonly(), "it is read-only");
        let mut file = NamedTempFile::new_in(self.real_path.parent().context("it has no folder")?)?;
        file.write_all(bytes)?;
        file.as_file().set_permissions(permissions)?;
        Ok(file)
    }
}
