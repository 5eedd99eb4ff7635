//! Searches one position with either kind of engine, and keeps its iterations.

use anyhow::{Context, Result, bail, ensure};
use shakmaty::Chess;

use super::SearchTrace;
use crate::control::Cancel;
use crate::engine::{Engine, Limits};
use crate::game::external::External;
use crate::game::{EngineKind, EngineSpec, Rules};
use crate::uci::client::{Iterations, PositionLine, SearchEnd, UciConnection, Wait};

pub enum Tracer<'a> {
    Builtin(Box<Engine>),
    /// The process is started by the first search.
    External(&'a External, Option<Box<UciConnection>>),
}

impl<'a> Tracer<'a> {
    pub fn new(engine: &'a EngineSpec) -> Result<Self> {
        Ok(match &engine.kind {
            EngineKind::Builtin(builtin) => {
                Self::Builtin(Box::new(Engine::new(&builtin.params()?)?))
            }
            EngineKind::External(external) => Self::External(external, None),
        })
    }

    pub fn search(
        &mut self,
        position: &Chess,
        limits: &Limits,
        cancel: &Cancel,
    ) -> Result<SearchTrace> {
        let trace = match self {
            Self::Builtin(engine) => {
                let mut iterations = Vec::new();
                engine.new_game(position);
                let answer =
                    engine.search(limits, cancel.flag(), Some(&mut |done| iterations.push(*done)));
                SearchTrace { iterations, answer: answer.context("it has no legal move")? }
            }
            Self::External(external, process) => {
                // After an error its state is unknown, so it is put back only on success.
                let mut connection =
                    external.in_new_game(process.take().map(|it| *it), position, cancel)?;
                let trace = follow(&mut connection, position, limits)?;
                *process = Some(Box::new(connection));
                trace
            }
        };
        Ok(cancel.check().map(|()| trace)?)
    }
}

fn follow(
    connection: &mut UciConnection,
    position: &Chess,
    limits: &Limits,
) -> Result<SearchTrace> {
    let (mut iterations, wait) = (Iterations::default(), Wait::timeout(Rules::default().timeout()));
    connection.go(&PositionLine::new(position), limits);
    let end = connection.follow(wait, |info, report, elapsed| {
        iterations.add(info, elapsed);
        iterations.add_totals(info, elapsed);
        elapsed < wait.silence || report.ignored_limit(limits).is_none()
    });
    let answer = match end.map_err(|why| connection.error(why, "bestmove"))? {
        SearchEnd::Move(best, elapsed) => connection.report.iteration(best, elapsed),
        SearchEnd::NoMove(text) => bail!("bestmove \"{text}\" is no move"),
        SearchEnd::Unfinished => bail!("it searches on far past its limit"),
    };
    ensure!(answer.best.to_move(position).is_ok(), "{} is an illegal move", answer.best);
    // Engines print the iteration that the node limit cuts short as they print a finished one.
    let mut iterations = iterations.all().to_vec();
    iterations.retain(|done| limits.nodes.is_none_or(|nodes| done.nodes < nodes));
    Ok(SearchTrace { iterations, answer })
}

impl Drop for Tracer<'_> {
    fn drop(&mut self) {
        if let Self::External(_, process) = self
            && let Some(connection) = process.take()
        {
            connection.process.quit();
        }
    }
}
