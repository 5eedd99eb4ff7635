//! The report of `plylab tune`.
