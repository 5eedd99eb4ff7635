//! The queue's SQLite file, which several processes change at once, and its locks.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OptionalExtension, ToSql, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::evidence::TestKey;
use super::policy::Entry;
use super::stage::Stage;
use super::{Change, ChangeId, Queue, Test};
use crate::run::{create_ignored, seed_or_drawn};

const DATABASE: &str = "queue.sqlite";
/// The name under which the store keeps the seed of stages that name none.
pub const SEED: &str = "seed";
/// `PRAGMA user_version`. Every earlier format must stay readable.
const FORMAT: i64 = 2;
/// `PRAGMA application_id`: "plyq".
const APPLICATION: i64 = 0x706c_7971;
/// `changes`, `tests` and `facts` hold JSON. `runs` is for counting each game once.
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS changes (id INTEGER PRIMARY KEY, data TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS tests (key TEXT PRIMARY KEY, data TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS runs (dir TEXT PRIMARY KEY, games INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, data TEXT NOT NULL);
";

pub struct QueueStore {
    /// The project's folder, as an absolute path.
    pub root: PathBuf,
    dir: PathBuf,
    /// In memory while there is no file.
    connection: Connection,
    pub is_on_disk: bool,
    changes: BTreeMap<ChangeId, Change>,
    tests: BTreeMap<TestKey, Test>,
    /// SQLite's count of other processes' writes, when those were read.
    read_at: Option<i64>,
    has_news: bool,
}

impl Queue {
    /// Makes the store if need be. All tests of a stage have one seed, so the same engines never
    /// get a second draw of the openings.
    pub(super) fn create(&mut self) -> Result<()> {
        self.store.create()?;
        self.transaction(|Self { store, .. }| match store.fact::<Option<u64>>(SEED)? {
            Some(_) => Ok(()),
            None => store.set_fact(SEED, &seed_or_drawn(None)?),
        })
    }

    /// Of the stage at this `index`.
    pub(super) fn seed(&self, stage: &Stage, index: usize) -> Result<u64> {
        let of_queue = self.store.fact::<u64>(SEED)?.wrapping_add(index as u64);
        Ok(stage.spec.test.games.seed.get().unwrap_or(of_queue))
    }

    /// Whether another process has written since this was last asked.
    pub(super) fn refresh(&mut self) -> Result<bool> {
        self.store.refresh()?;
        let has_news = std::mem::take(&mut self.store.has_news);
        if has_news {
            [&self.asked, &self.project].iter().for_each(|it| it.baseline.read_files_again());
        }
        Ok(has_news)
    }

    /// Lets `edit` change one change as it is on disk now.
    pub(super) fn update(&mut self, id: ChangeId, edit: impl FnOnce(&mut Change)) -> Result<()> {
        self.transaction(|Self { store, .. }| {
            let mut change = store.change(id)?.clone();
            edit(&mut change);
            store.put(change)
        })
    }

    /// The test, and that it is among its change's.
    pub(super) fn put_entry(&mut self, Entry { change, test, .. }: &Entry) -> Result<()> {
        self.transaction(|queue| {
            queue.store.put_test(test.clone())?;
            queue.update(change.id, |stored| {
                stored.failure = None;
                stored.tests.clone_from(&change.tests);
                stored.rechecks.clone_from(&change.rechecks);
            })
        })
    }

    /// All that `work` writes reaches the disk or none of it, and no other process writes meanwhile.
    pub(super) fn transaction<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if !self.store.connection.is_autocommit() {
            return work(self);
        }
        self.store.execute("BEGIN IMMEDIATE")?;
        let done = self.store.refresh().and_then(|()| work(self));
        let done = done.and_then(|result| self.store.execute("COMMIT").map(|()| result));
        if done.is_err() {
            // After a full disk SQLite has rolled back by itself, and this then fails.
            let _ = self.store.execute("ROLLBACK");
            self.store.read_at = None;
            let _ = self.store.refresh();
        }
        done
    }
}

impl QueueStore {
    pub fn open(dir: PathBuf, root: PathBuf) -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        connection.execute_batch(SCHEMA)?;
        let (is_on_disk, changes, tests, read_at, has_news) = Default::default();
        let mut store =
            Self { root, dir, connection, is_on_disk, changes, tests, read_at, has_news };
        if store.dir.join(DATABASE).exists() {
            store.create()?;
        }
        Ok(store)
    }

    /// Opens the file, and makes it first if need be.
    fn create(&mut self) -> Result<()> {
        if self.is_on_disk {
            return Ok(());
        }
        let file = self.dir.join(DATABASE);
        create_ignored(&self.dir)
            .with_context(|| format!("cannot create {}", self.dir.display()))?;
        self.connection =
            connect(&file).with_context(|| format!("cannot open {}", file.display()))?;
        (self.is_on_disk, self.read_at) = (true, None);
        self.refresh()
    }

    /// Reads everything again if another process has written.
    fn refresh(&mut self) -> Result<()> {
        let version = self.connection.pragma_query_value(None, "data_version", |row| row.get(0))?;
        if self.read_at != Some(version) && !self.is_of_format_1()? {
            self.read_again()?;
            (self.read_at, self.has_news) = (Some(version), true);
        }
        Ok(())
    }

    /// Tests come last, so that none is missing which a change names.
    pub fn read_again(&mut self) -> Result<()> {
        let mut changes: Vec<Change> = self.rows("changes")?;
        changes.iter_mut().for_each(|change| change.move_to(&self.root));
        self.changes = changes.into_iter().map(|change| (change.id, change)).collect();
        self.tests =
            self.rows::<Test>("tests")?.into_iter().map(|it| (it.key.clone(), it)).collect();
        Ok(())
    }

    fn rows<T: DeserializeOwned>(&self, table: &str) -> Result<Vec<T>> {
        let read = || {
            let query = format!("SELECT data FROM {table} ORDER BY rowid");
            let mut query = self.connection.prepare(&query)?;
            let texts: Vec<String> =
                query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
            texts.iter().map(|text| crate::run::upgrade::read(text)).collect::<Result<_>>()
        };
        read().with_context(|| self.trouble("read"))
    }

    pub fn is_of_format_1(&self) -> Result<bool> {
        Ok(pragma(&self.connection, "user_version")? == 1)
    }

    /// Within a transaction: the changes as format 1 had them, unless another process came first.
    pub fn leave_format_1<T: DeserializeOwned>(&mut self) -> Result<Option<Vec<T>>> {
        if !self.is_of_format_1()? {
            return Ok(None);
        }
        let changes = self.rows("changes")?;
        self.execute(&format!("{SCHEMA} DELETE FROM changes; PRAGMA user_version = {FORMAT};"))?;
        Ok(Some(changes))
    }

    /// In the order in which they were added.
    pub fn changes(&self) -> impl DoubleEndedIterator<Item = &Change> {
        self.changes.values()
    }

    pub fn change(&self, id: ChangeId) -> Result<&Change> {
        self.changes.get(&id).with_context(|| format!("the queue has lost change {id}"))
    }

    pub fn changes_of(&self, ids: &[ChangeId]) -> Vec<&Change> {
        ids.iter().filter_map(|id| self.changes.get(id)).collect()
    }

    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.tests.values()
    }

    pub fn test(&self, key: &str) -> Option<&Test> {
        self.tests.get(key)
    }

    pub fn tests_of(&self, keys: &[TestKey]) -> Vec<&Test> {
        keys.iter().filter_map(|key| self.test(key)).collect()
    }

    fn execute(&self, sql: &str) -> Result<()> {
        self.connection.execute_batch(sql).with_context(|| self.trouble("write"))
    }

    pub fn put(&mut self, change: Change) -> Result<()> {
        if self.changes.get(&change.id) != Some(&change) {
            self.write("changes", change.id, serde_json::to_string(&change)?)?;
            self.changes.insert(change.id, change);
        }
        Ok(())
    }

    pub fn put_test(&mut self, test: Test) -> Result<()> {
        if self.tests.get(&test.key) != Some(&test) {
            self.write("tests", &test.key, serde_json::to_string(&test)?)?;
            self.tests.insert(test.key.clone(), test);
        }
        Ok(())
    }

    fn write(&self, table: &str, key: impl ToSql, value: impl ToSql) -> Result<()> {
        let insert = format!("INSERT OR REPLACE INTO {table} VALUES (?, ?)");
        let written = self.connection.execute(&insert, params![key, value]);
        written.map(drop).with_context(|| self.trouble("write"))
    }

    pub fn count_games(&mut self, run_dir: &Path, games: u64) -> Result<()> {
        self.write("runs", run_dir.file_name().unwrap_or_default().to_string_lossy(), games)
    }

    /// Of all the queue's runs.
    pub fn games(&self) -> Result<u64> {
        let query = "SELECT coalesce(sum(games), 0) FROM runs";
        Ok(self.connection.query_row(query, [], |row| row.get(0))?)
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
        self.write("facts", name, serde_json::to_string(value)?)
    }

    fn trouble(&self, verb: &str) -> String {
        format!("cannot {verb} {}", self.dir.join(DATABASE).display())
    }

    /// The lock of `queue run`, or that of a change's `try`; `None` if another process holds it. The
    /// system drops it when its holder dies.
    pub fn lock(&self, tried: Option<ChangeId>) -> Result<Option<File>> {
        crate::store::try_lock(&self.lock_file(tried))
    }

    pub fn is_locked(&self, tried: Option<ChangeId>) -> bool {
        crate::store::is_locked(&self.lock_file(tried))
    }

    fn lock_file(&self, tried: Option<ChangeId>) -> PathBuf {
        self.dir.join(tried.map_or("queue.lock".into(), |id| format!("try-{id}.lock")))
    }
}

fn connect(file: &Path) -> Result<Connection> {
    let connection = Connection::open(file)?;
    connection.busy_timeout(Duration::from_secs(30))?;
    if pragma(&connection, "user_version")? == 0 {
        let marks =
            format!("PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT};");
        connection.execute_batch(&format!("BEGIN IMMEDIATE; {SCHEMA} {marks} COMMIT"))?;
    }
    ensure!(pragma(&connection, "application_id")? == APPLICATION, "it is no plylab queue");
    let format = pragma(&connection, "user_version")?;
    ensure!(format <= FORMAT, "it has format {format}, from a newer plylab; upgrade this one");
    Ok(connection)
}

fn pragma(connection: &Connection, name: &str) -> Result<i64> {
    Ok(connection.pragma_query_value(None, name, |row| row.get(0))?)
}
