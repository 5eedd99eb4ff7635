//! Whether the engine does the same thing twice: a search after `ucinewgame`, and its bench.

use anyhow::Result;

use super::FindingKind;
use super::positions::{middlegame, play_on};
use super::tester::{JudgedSearch, Tester};
use crate::engine::{self, Iteration};
use crate::uci::client::Info;

/// The length of the game that is played, and then played again.
const PLIES: usize = 6;

/// A new process plays a few moves. After `ucinewgame` it must search each of them in the same way.
pub fn searches(tester: &mut Tester) -> Result<()> {
    let limits = tester.limits;
    let threads = tester.engine.external.threads();
    if threads > 1 {
        let detail = format!("With {threads} threads no search repeats, so that was not checked.");
        tester.found.add(FindingKind::SeveralThreads, detail, Vec::new());
        return Ok(());
    }
    if limits.is_timed() {
        return Ok(());
    }
    tester.end_process();
    let game = middlegame()?;
    let first_time = play_on(tester, game.clone(), PLIES)?;
    tester.new_game(&game.start)?;
    for (game, first, transcript) in first_time {
        if let Some((how, depth)) = difference(&first, &tester.search(&game, &limits)?) {
            let detail = format!("The same search went another way after `ucinewgame`: {how}.");
            let lines = [
                lines_at(&transcript, depth),
                vec!["> ucinewgame".into()],
                lines_at(&tester.transcript(), depth),
            ]
            .concat();
            tester.found.add(FindingKind::KeepsState, detail, lines);
            break;
        }
    }
    Ok(())
}

/// The search's commands, its last line of this depth, and its move.
fn lines_at(transcript: &str, depth: Option<u32>) -> Vec<String> {
    let is_of_depth = |line: &&str| {
        let info = line.strip_prefix("< ").and_then(|line| Info::parse(line.as_bytes()));
        info.is_some_and(|info| info.best().is_some() && info.depth == depth)
    };
    let starting = |start| transcript.lines().find(|line| line.starts_with(start));
    let lines = [
        starting("> position"),
        starting("> go"),
        transcript.lines().rfind(is_of_depth),
        starting("< bestmove"),
    ];
    lines.into_iter().flatten().map(String::from).collect()
}

/// How two searches differ, and at which depth.
fn difference(first: &JudgedSearch, second: &JudgedSearch) -> Option<(String, Option<u32>)> {
    let Some([a, b]) = first.iterations.first_difference(&second.iterations, true) else {
        return (first.played != second.played).then(|| ("it chose another move".into(), None));
    };
    let what = match (a, b) {
        (Iteration { nodes, .. }, b) if nodes != b.nodes => {
            format!("{nodes} nodes and then {}", b.nodes)
        }
        (Iteration { best, .. }, b) if best != b.best => format!("{best} and then {}", b.best),
        _ => "another score".into(),
    };
    Some((format!("at depth {} it had {what}", a.depth), Some(a.depth)))
}

pub fn bench(tester: &mut Tester) -> Result<()> {
    let run = || match tester.engine.is_external {
        true => tester.engine.external.bench_nodes(tester.timeout, tester.cancel),
        false => Ok(engine::bench(&tester.engine.params)?.nodes),
    };
    let counts = run().and_then(|first| Ok([first, run()?]));
    tester.cancel.check()?;
    let found = &mut tester.found;
    match (counts, tester.engine.bench) {
        (Err(error), expected) => {
            let error = format!("{error:#}");
            let (cause, lines) = error.split_once(":\n").unwrap_or((&error, ""));
            let kind = expected.map_or(FindingKind::NoBench, |_| FindingKind::WrongBench);
            let lines = lines.lines().map(|line| line.trim().to_owned()).collect();
            found.add(kind, format!("It has no bench signature: {cause}."), lines);
        }
        (Ok([first, second]), _) if first != second => {
            let detail = format!("Its bench searched {first} nodes, and then {second}.");
            found.add(FindingKind::UnstableBench, detail, Vec::new());
        }
        (Ok([nodes, _]), Some(expected)) if nodes != expected => {
            let detail = format!("Its bench signature is {nodes}, not bench={expected}.");
            found.add(FindingKind::WrongBench, detail, Vec::new());
        }
        (Ok([nodes, _]), _) => found.bench = Some(nodes),
    }
    Ok(())
}
