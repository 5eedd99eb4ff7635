//! Turns jobs into results.
