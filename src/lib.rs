//! A lab for chess search: is this change stronger?
//!
//! The library is the program: [`run`] is its only public item.

mod build;
mod chess;
mod cli;
mod control;
mod engine;
mod game;
mod input;
mod kinds;
mod process;
mod queue;
mod render;
mod request;
mod run;
mod runner;
mod stats;
mod store;
mod tools;
mod uci;

pub use cli::run;
