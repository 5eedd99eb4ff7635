//! The queue's SQLite file, which several processes change at once, and its locks.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Change, ChangeId};
use crate::run::create_ignored;

const DATABASE: &str = "queue.sqlite";
/// `PRAGMA user_version`. Every earlier format must stay readable.
const FORMAT: i64 = 1;
/// `PRAGMA application_id`: "plyq".
const APPLICATION: i64 = 0x706c_7971;
/// `changes` and `facts` hold JSON. `runs` is for counting each game once.
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS changes (id INTEGER PRIMARY KEY, data TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS runs (dir TEXT PRIMARY KEY, games INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, data TEXT NOT NULL);
";

pub struct QueueStore {
    dir: PathBuf,
    /// In memory while there is no file.
    connection: Connection,
    is_on_disk: bool,
    changes: BTreeMap<ChangeId, Change>,
    /// SQLite's count of other processes' writes, when `changes` was read.
    read_at: Option<i64>,
}

impl QueueStore {
    pub(super) fn open(dir: PathBuf) -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        connection.execute_batch(SCHEMA)?;
        let mut store =
            Self { dir, connection, is_on_disk: false, changes: BTreeMap::new(), read_at: None };
        if store.dir.join(DATABASE).exists() {
            store.create()?;
        }
        Ok(store)
    }

    /// Opens the file, and makes it first if need be.
    pub(super) fn create(&mut self) -> Result<()> {
        if self.is_on_disk {
            return Ok(());
        }
        let file = self.dir.join(DATABASE);
        create_ignored(&self.dir)
            .with_context(|| format!("cannot create {}", self.dir.display()))?;
        self.connection =
            connect(&file).with_context(|| format!("cannot open {}", file.display()))?;
        (self.is_on_disk, self.read_at) = (true, None);
        self.refresh().map(drop)
    }

    pub fn is_on_disk(&self) -> bool {
        self.is_on_disk
    }

    /// Reads the changes again if another process has written, and says whether one has.
    pub fn refresh(&mut self) -> Result<bool> {
        let version = self.connection.pragma_query_value(None, "data_version", |row| row.get(0))?;
        let is_stale = self.read_at.replace(version) != Some(version);
        if is_stale {
            self.changes = read_changes(&self.connection).with_context(|| self.trouble("read"))?;
        }
        Ok(is_stale)
    }

    /// In the order in which they were added.
    pub fn changes(&self) -> impl Iterator<Item = &Change> + Clone {
        self.changes.values()
    }

    pub fn change(&self, id: ChangeId) -> Result<&Change> {
        self.changes.get(&id).with_context(|| format!("the queue has lost change {id}"))
    }

    /// Lets `edit` change one change as it is on disk now.
    pub fn update(&mut self, id: ChangeId, edit: impl FnOnce(&mut Change)) -> Result<&Change> {
        self.transaction(|store| {
            let mut change = store.change(id)?.clone();
            edit(&mut change);
            store.put(change)
        })?;
        self.change(id)
    }

    /// All that `work` writes reaches the disk or none of it, and no other process writes meanwhile.
    pub fn transaction<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work(self);
        }
        self.connection.execute_batch("BEGIN IMMEDIATE").with_context(|| self.trouble("write"))?;
        let done = self.refresh().and_then(|_| work(self)).and_then(|result| {
            self.connection
                .execute_batch("COMMIT")
                .with_context(|| self.trouble("write"))
                .map(|()| result)
        });
        if done.is_err() {
            // After a full disk SQLite has rolled back by itself, and this then fails.
            let _ = self.connection.execute_batch("ROLLBACK");
            self.read_at = None;
        }
        done
    }

    pub(super) fn put(&mut self, change: Change) -> Result<()> {
        if self.changes.get(&change.id) != Some(&change) {
            let (insert, data) =
                ("INSERT OR REPLACE INTO changes VALUES (?, ?)", serde_json::to_string(&change)?);
            self.connection
                .execute(insert, params![change.id, data])
                .with_context(|| self.trouble("write"))?;
            self.changes.insert(change.id, change);
        }
        Ok(())
    }

    pub(super) fn count_games(&mut self, run: &str, games: u64) -> Result<()> {
        let insert = "INSERT OR REPLACE INTO runs VALUES (?, ?)";
        self.connection
            .execute(insert, params![run, games])
            .map(drop)
            .with_context(|| self.trouble("write"))
    }

    /// Of all the queue's runs.
    pub(super) fn games(&self) -> Result<u64> {
        Ok(self
            .connection
            .query_row("SELECT coalesce(sum(games), 0) FROM runs", [], |row| row.get(0))?)
    }

    /// Something that belongs to no one change.
    pub fn fact<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let query = "SELECT data FROM facts WHERE name = ?";
        let data: Option<String> =
            self.connection.query_row(query, [name], |row| row.get(0)).optional()?;
        data.map_or(Ok(T::default()), |data| {
            serde_json::from_str(&data).with_context(|| self.trouble("read"))
        })
    }

    pub fn set_fact(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        let (insert, data) =
            ("INSERT OR REPLACE INTO facts VALUES (?, ?)", serde_json::to_string(value)?);
        self.connection
            .execute(insert, params![name, data])
            .map(drop)
            .with_context(|| self.trouble("write"))
    }

    fn trouble(&self, verb: &str) -> String {
        format!("cannot {verb} {}", self.dir.join(DATABASE).display())
    }

    /// The lock of `queue run`, or that of a change's `try`; `None` if another process holds it. The
    /// system drops it when its holder dies.
    pub(super) fn lock(&self, tried: Option<ChangeId>) -> Result<Option<File>> {
        crate::store::try_lock(&self.lock_file(tried))
    }

    pub(super) fn is_locked(&self, tried: Option<ChangeId>) -> bool {
        crate::store::is_locked(&self.lock_file(tried))
    }

    fn lock_file(&self, tried: Option<ChangeId>) -> PathBuf {
        self.dir.join(tried.map_or("queue.lock".into(), |id| format!("try-{id}.lock")))
    }
}

fn connect(file: &Path) -> Result<Connection> {
    let mut connection = Connection::open(file)?;
    connection.busy_timeout(Duration::from_secs(30))?;
    let pragma = |connection: &Connection, name| {
        connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0))
    };
    if pragma(&connection, "user_version")? == 0 {
        let first = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        first.execute_batch(&format!(
            "{SCHEMA} PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT};"
        ))?;
        first.commit()?;
    }
    ensure!(pragma(&connection, "application_id")? == APPLICATION, "it is no plylab queue");
    let format = pragma(&connection, "user_version")?;
    ensure!(format <= FORMAT, "it has format {format}, from a newer plylab; upgrade this one");
    Ok(connection)
}

fn read_changes(connection: &Connection) -> Result<BTreeMap<ChangeId, Change>> {
    let mut query = connection.prepare("SELECT id, data FROM changes")?;
    let rows = query.query_map([], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))?;
    rows.map(|row| {
        row.map_err(Into::into).and_then(|(id, data)| Ok((id, serde_json::from_str(&data)?)))
    })
    .collect()
}
