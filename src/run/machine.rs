//! Tells trouble with the machine, such as a full disk, from the faults of an engine, a change or a commit.

use std::error::Error;
use std::io::{self, ErrorKind};

use rusqlite::ErrorCode::{CannotOpen, DiskFull, SystemIoFailure};

use crate::build::CannotBuild;
use crate::runner::TooFewCores;

/// What a compiler prints for it. A build's log is all that tells of the build's own errors.
const IN_A_LOG: [&str; 7] = [
    "No space left on device",
    "Disk quota exceeded",
    "File size limit exceeded",
    "Read-only file system",
    "Cannot allocate memory",
    "Killed signal terminated program",
    "Too many open files",
];

pub fn is_trouble_with_the_machine(error: &anyhow::Error) -> bool {
    let text = format!("{error:#}");
    error.is::<CannotBuild>()
        || error.is::<TooFewCores>()
        || IN_A_LOG.iter().any(|words| text.contains(words))
        || error.chain().any(is_of_the_disk)
}

fn is_of_the_disk(cause: &(dyn Error + 'static)) -> bool {
    use ErrorKind::{FileTooLarge, QuotaExceeded, ReadOnlyFilesystem, StorageFull};

    let kind = cause.downcast_ref().map(io::Error::kind);
    let code = cause.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    matches!(kind, Some(StorageFull | QuotaExceeded | FileTooLarge | ReadOnlyFilesystem))
        || matches!(code, Some(CannotOpen | DiskFull | SystemIoFailure))
}
