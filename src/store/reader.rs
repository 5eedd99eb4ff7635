//! Reads a run, also while another process plays into it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, OpenFlags, Row};

use super::{APPLICATION, DATABASE, FORMAT, Standing, blob, lock};
use crate::runner::{Outcome, Played};

/// A reader keeps the writer out, so it takes about this much at a time and lets go in between.
const CHUNK_BYTES: usize = 1 << 20;

pub struct Reader {
    pub(super) connection: Connection,
    dir: PathBuf,
}

pub struct Header {
    /// JSON.
    pub settings: String,
    pub standing: Standing,
}

/// A job's result on its way from one store to another.
pub struct StoredResult {
    pub outcome: Outcome,
    pub(super) played: Vec<u8>,
}

impl Reader {
    /// `path` is a run's folder or its database.
    pub fn open(path: &Path) -> Result<Self> {
        let dir = match path.parent() {
            Some(parent) if path.ends_with(DATABASE) => Path::new(".").join(parent),
            _ => path.to_path_buf(),
        };
        let file = dir.join(DATABASE);
        ensure!(
            file.is_file(),
            "{} is not a run: it holds no {DATABASE}; `plylab history` lists the runs",
            path.display()
        );
        // Writable where possible, so that SQLite can undo the half-written batch of a killed run.
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(&file, flags)
            .with_context(|| format!("cannot open {}", file.display()))?;
        connection.busy_timeout(Duration::from_secs(30))?;
        let reader = Self { connection, dir };
        reader.check_format()?;
        Ok(reader)
    }

    fn check_format(&self) -> Result<()> {
        let pragma = |name| {
            let value = self.connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
            value.with_context(|| self.damaged())
        };
        let (application, format) = (pragma("application_id")?, pragma("user_version")?);
        if application != APPLICATION || format < 1 {
            bail!("{}: it is not a plylab database", self.damaged());
        }
        ensure!(
            format <= FORMAT,
            "{} has format {format}, from a newer plylab; this one reads up to format {FORMAT}, \
             so upgrade it",
            self.dir.join(DATABASE).display()
        );
        Ok(())
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn is_playing(&self) -> bool {
        lock::is_held(&self.dir)
    }

    /// The start of every message about a file that cannot be trusted.
    pub fn damaged(&self) -> String {
        format!("{} is damaged", self.dir.join(DATABASE).display())
    }

    pub fn header(&self) -> Result<Header> {
        let query = "SELECT settings, settings_hash, counted, seconds FROM run, standing";
        let (settings, hash, counted, seconds): (String, i64, u64, f64) = self
            .connection
            .query_row(query, [], |row| row.try_into())
            .with_context(|| self.damaged())?;
        let sound = blob::text_hash(&settings) == hash && (0.0..1e12).contains(&seconds);
        ensure!(sound, "{}: its settings fail their checksum", self.damaged());
        Ok(Header { settings, standing: Standing { counted, seconds } })
    }

    /// Every stored outcome, in job order; there may be gaps.
    pub fn outcomes(&self, mut visit: impl FnMut(u64, Outcome) -> Result<()>) -> Result<()> {
        self.scan("outcomes", 0..u64::MAX, |job, bytes| visit(job, self.decode(bytes)?))
    }

    /// The whole results of `jobs`, which must all be there.
    pub fn played(
        &self,
        jobs: Range<u64>,
        mut visit: impl FnMut(u64, Played) -> Result<()>,
    ) -> Result<()> {
        self.scan_played(jobs, |job, bytes| visit(job, self.decode(bytes)?))
    }

    /// Checks the games of the first `jobs` jobs against their checksums.
    pub fn verify(&self, jobs: u64) -> Result<()> {
        self.scan_played(0..jobs, |_, _| Ok(()))
    }

    pub fn count_results(&self) -> Result<u64> {
        let count =
            self.connection.query_row("SELECT count(*) FROM outcomes", [], |row| row.get(0));
        count.with_context(|| self.damaged())
    }

    /// Those of `jobs` that it has and that are not damaged. It says whether none was.
    pub fn sound_results(
        &self,
        jobs: Range<u64>,
        mut visit: impl FnMut(u64, StoredResult),
    ) -> bool {
        let query = "SELECT job, outcomes.data, played.data FROM outcomes LEFT JOIN played USING (job) \
                     WHERE job >= ? AND job < ?";
        let result = |row: &Row| -> Result<(u64, StoredResult)> {
            let job = row.get(0)?;
            ensure!(jobs.contains(&job), "result {job} is out of order");
            let bytes = |column| blob::unseal(job, row.get_ref(column)?.as_blob()?);
            Ok((job, StoredResult { outcome: self.decode(bytes(1)?)?, played: bytes(2)?.into() }))
        };
        let mut read = || -> Result<bool> {
            let mut statement = self.connection.prepare_cached(query)?;
            let (mut rows, mut is_sound) = (statement.query([jobs.start, jobs.end])?, true);
            while let Some(row) = rows.next()? {
                is_sound &= result(row).map(|(job, result)| visit(job, result)).is_ok();
            }
            Ok(is_sound)
        };
        read().unwrap_or(false)
    }

    fn decode<T: serde::de::DeserializeOwned>(&self, bytes: &[u8]) -> Result<T> {
        postcard::from_bytes(bytes).with_context(|| self.damaged())
    }

    fn scan_played(
        &self,
        jobs: Range<u64>,
        mut visit: impl FnMut(u64, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut missing = jobs.end - jobs.start;
        self.scan("played", jobs, |job, bytes| {
            missing -= 1;
            visit(job, bytes)
        })?;
        ensure!(missing == 0, "{}: {missing} of its results are missing", self.damaged());
        Ok(())
    }

    /// `visit` runs with no lock held: it may wait on a slow pipe for as long as it likes.
    fn scan(
        &self,
        table: &str,
        mut jobs: Range<u64>,
        mut visit: impl FnMut(u64, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut bytes = Vec::new();
        loop {
            let rows = self.chunk(table, &mut jobs, &mut bytes).with_context(|| self.damaged())?;
            if rows.is_empty() {
                return Ok(());
            }
            rows.into_iter().try_for_each(|(job, place)| visit(job, &bytes[place]))?;
        }
    }

    /// Takes rows from the front of `jobs` into `bytes`, and says where each one lies.
    fn chunk(
        &self,
        table: &str,
        jobs: &mut Range<u64>,
        bytes: &mut Vec<u8>,
    ) -> Result<Vec<(u64, Range<usize>)>> {
        let query =
            format!("SELECT job, data FROM {table} WHERE job >= ? AND job < ? ORDER BY job");
        let mut statement = self.connection.prepare_cached(&query)?;
        let mut rows = statement.query([jobs.start, jobs.end.min(i64::MAX as u64)])?;
        let mut places = Vec::new();
        bytes.clear();
        while bytes.len() < CHUNK_BYTES
            && let Some(row) = rows.next()?
        {
            let (job, start) = (row.get(0)?, bytes.len());
            ensure!(jobs.contains(&job), "result {job} is out of order");
            bytes.extend(blob::unseal(job, row.get_ref(1)?.as_blob()?)?);
            places.push((job, start..bytes.len()));
            jobs.start = job + 1;
        }
        Ok(places)
    }
}
