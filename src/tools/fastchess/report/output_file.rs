//! A file that a fastchess line names, which grows as the games are played.

use std::fs::File;
use std::io::{self, Write};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;

pub struct OutputFile {
    out: Box<dyn Write + Send>,
    failure: String,
}

impl OutputFile {
    /// Without `append` this empties the file, so call it once the engines have been checked.
    pub fn open(flag: &str, name: &str, append: bool) -> Result<Self> {
        let failure = format!("{flag} cannot write to {name}");
        let open = || -> io::Result<File> {
            let file = File::options().create(true).append(true).open(name)?;
            if !append && file.metadata()?.is_file() {
                File::create(name)?;
            }
            Ok(file)
        };
        Ok(Self { out: Box::new(open().context(failure.clone())?), failure })
    }

    /// With gzip. The file is complete once this is dropped.
    pub fn compressed(self) -> Self {
        Self { out: Box::new(GzEncoder::new(self.out, Compression::fast())), ..self }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.out.write_all(bytes).with_context(|| self.failure.clone())
    }
}
