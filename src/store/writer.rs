//! The one writer of a run: results gather in memory and reach the disk a batch at a time.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, ErrorCode, TransactionBehavior, params};

use super::{APPLICATION, DATABASE, FORMAT, Reader, SCHEMA, StoredResult, blob, lock};
use crate::runner::{Done, Outcome};

/// A pair takes about 2 KB, so SQLite's usual 4 KB pages would be half empty.
const PAGE_BYTES: i64 = 16_384;

pub struct Writer {
    reader: Reader,
    /// Each job with its outcome and its whole result, sealed.
    batch: Vec<(u64, Vec<u8>, Vec<u8>)>,
    settings: Option<String>,
    lock: File,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub counted: u64,
    /// Time spent playing, pauses apart.
    pub seconds: f64,
}

impl Writer {
    /// Takes the folder for a new run. `prepare` runs once the folder is ours and gives the
    /// settings to store. The database appears whole or not at all.
    pub fn create<T>(
        dir: &Path,
        prepare: impl FnOnce() -> Result<(String, T)>,
    ) -> Result<(Self, T)> {
        fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))?;
        let lock = lock::acquire(dir)?;
        ensure!(!dir.join(DATABASE).exists(), "{} already holds a run", dir.display());
        let (settings, prepared) = prepare().inspect_err(|_| lock::remove(dir))?;
        let draft = dir.join("run.draft");
        write_empty_run(&draft, &settings)
            .and_then(|()| Ok(fs::rename(&draft, dir.join(DATABASE))?))
            .with_context(|| format!("cannot create a run in {}", dir.display()))?;
        Ok((Self { reader: Reader::open(dir)?, batch: Vec::new(), settings: None, lock }, prepared))
    }

    /// Takes over a stored run; nothing is written before the first `save`.
    pub fn open(path: &Path) -> Result<Self> {
        let reader = Reader::open(path)?;
        Ok(Self { lock: lock::acquire(reader.dir())?, reader, batch: Vec::new(), settings: None })
    }

    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// They reach the disk with the next batch.
    pub fn replace_settings(&mut self, settings: String) {
        self.settings = Some(settings);
    }

    pub fn add(&mut self, done: &Done, outcome: &Outcome) -> Result<()> {
        let job = done.index;
        self.batch.push((job, blob::seal(job, outcome)?, blob::seal(job, &done.played)?));
        Ok(())
    }

    pub fn add_stored(&mut self, job: u64, result: &StoredResult) -> Result<()> {
        let played = blob::seal_bytes(job, &result.played);
        self.batch.push((job, blob::seal(job, &result.outcome)?, played));
        Ok(())
    }

    /// Saves the batch if there is one, and says whether nothing is left to save. While a reader is
    /// in the way, the batch is kept for next time.
    pub fn save_if_free(&mut self, standing: Standing) -> Result<bool> {
        self.check_in_place()?;
        if self.batch.is_empty() && self.settings.is_none() {
            return Ok(true);
        }
        match self.commit(standing, Duration::from_millis(200)) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => Ok(false),
            saved => saved.map(|()| true).with_context(|| self.cannot_write()),
        }
    }

    pub fn save(&mut self, standing: Standing) -> Result<()> {
        self.check_in_place()?;
        self.commit(standing, Duration::from_secs(30)).with_context(|| self.cannot_write())
    }

    /// Whether the folder's path still leads to this run.
    pub fn is_in_place(&self) -> bool {
        self.reader.dir().join(DATABASE).is_file() && lock::is_same(&self.lock, self.reader.dir())
    }

    fn check_in_place(&self) -> Result<()> {
        ensure!(
            self.is_in_place(),
            "the run's folder {} was deleted or moved in play",
            self.reader.dir().display()
        );
        Ok(())
    }

    fn cannot_write(&self) -> String {
        format!("cannot write to {}; is the disk full?", self.reader.dir().join(DATABASE).display())
    }

    fn commit(&mut self, standing: Standing, patience: Duration) -> rusqlite::Result<()> {
        let connection = &mut self.reader.connection;
        connection.busy_timeout(patience)?;
        let batch = connection.transaction_with_behavior(TransactionBehavior::Exclusive)?;
        // In job order, rows are appended and pages stay full.
        self.batch.sort_by_key(|(job, ..)| *job);
        for (job, outcome, played) in &self.batch {
            batch.prepare_cached("INSERT INTO outcomes VALUES (?, ?)")?.execute((job, outcome))?;
            batch.prepare_cached("INSERT INTO played VALUES (?, ?)")?.execute((job, played))?;
        }
        let update = "UPDATE standing SET counted = ?, seconds = ?";
        batch.execute(update, params![standing.counted, standing.seconds])?;
        if let Some(settings) = &self.settings {
            let update = "UPDATE run SET settings = ?, settings_hash = ?";
            batch.execute(update, params![settings, blob::text_hash(settings)])?;
        }
        batch.commit()?;
        self.batch.clear();
        self.settings = None;
        Ok(())
    }
}

fn write_empty_run(file: &Path, settings: &str) -> Result<()> {
    File::create(file)?;
    let connection = Connection::open(file)?;
    connection.execute_batch(&format!(
        "PRAGMA page_size = {PAGE_BYTES};
         PRAGMA journal_mode = MEMORY;
         BEGIN;
         PRAGMA application_id = {APPLICATION};
         PRAGMA user_version = {FORMAT};
         {SCHEMA}
         INSERT INTO standing VALUES (0, 0);"
    ))?;
    let insert = "INSERT INTO run VALUES (?, ?)";
    connection.execute(insert, params![settings, blob::text_hash(settings)])?;
    Ok(connection.execute_batch("COMMIT")?)
}
