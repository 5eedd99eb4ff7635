//! Runs turn into files.
