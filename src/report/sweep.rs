//! The report of `plylab sweep`.
