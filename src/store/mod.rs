//! A run's folder and its one SQLite file.
//!
//! The file keeps its rollback journal rather than a write-ahead log, which is unsafe on the
//! network file systems where cluster users keep their runs.

mod blob;
mod lock;
mod reader;
mod writer;

pub use lock::{is_held, is_locked, try_lock};
pub use reader::{Reader, StoredResult};
pub use writer::{Standing, Writer};

pub const DATABASE: &str = "run.sqlite";

/// `PRAGMA user_version`. Every earlier format must stay readable.
const FORMAT: i64 = 1;
/// `PRAGMA application_id`: "plyl".
const APPLICATION: i64 = 0x706c_796c;

/// Outcomes are apart from the moves, so that the statistics of a run come from a twentieth of
/// its bytes. A job is stored when it finishes; `counted` of them, from 0 on, are known to count.
const SCHEMA: &str = "
    CREATE TABLE run (settings TEXT NOT NULL, settings_hash INTEGER NOT NULL);
    CREATE TABLE standing (counted INTEGER NOT NULL, seconds REAL NOT NULL);
    CREATE TABLE outcomes (job INTEGER PRIMARY KEY, data BLOB NOT NULL);
    CREATE TABLE played (job INTEGER PRIMARY KEY, data BLOB NOT NULL);
";
