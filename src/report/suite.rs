//! The report of `plylab suite`.
