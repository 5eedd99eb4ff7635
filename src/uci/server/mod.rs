//! Offers the built-in engine to a GUI or a match runner.
