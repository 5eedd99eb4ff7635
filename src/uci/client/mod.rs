//! Drives another program as a UCI engine.
