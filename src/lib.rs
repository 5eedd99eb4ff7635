//! A lab for chess search: is this change stronger?
//!
//! The library is the program: [`run`] is its only public item.

mod apply;
mod build;
mod chess;
mod cli;
mod compliance;
mod control;
mod engine;
mod experiment;
mod game;
mod input;
mod process;
mod queue;
mod report;
mod run;
mod runner;
mod spec;
mod stats;
mod store;
mod tools;
mod uci;

pub use cli::run;
