//! The report of `plylab explain`.
