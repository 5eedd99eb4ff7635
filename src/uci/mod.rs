//! The Universal Chess Interface, from both ends.

pub mod client;
pub mod server;
