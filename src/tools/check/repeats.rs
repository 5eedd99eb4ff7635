//! Whether the engine does the same thing twice: a search after `ucinewgame`, and its bench.

use anyhow::{Result, anyhow};

use super::positions::middlegame;
use super::tester::{JudgedSearch, Tester};
use super::{CheckedEngine, FindingKind};
use crate::engine::{self, Iteration, Params, STACK_BYTES};
use crate::uci::client::Info;

/// The length of the game that is played, and then played again.
const PLIES: usize = 6;

/// A new process plays a few moves. After `ucinewgame` it must search each of them in the same way.
pub fn searches(tester: &mut Tester) -> Result<()> {
    let limits = tester.limits;
    if let CheckedEngine::External(external) = &tester.request.engine
        && external.threads() > 1
    {
        let threads = external.threads();
        let detail = format!("With {threads} threads no search repeats, so that was not checked.");
        tester.findings.add(FindingKind::SeveralThreads, detail, Vec::new());
        return Ok(());
    }
    if limits.is_timed() {
        return Ok(());
    }
    tester.end_process();
    let (mut game, mut first_time) = (middlegame()?, Vec::new());
    tester.new_game(&game.start)?;
    while first_time.len() < PLIES {
        let search = tester.search(&game, &limits)?;
        let Some(played) = search.played.filter(|_| search.took.is_some()) else { break };
        first_time.push((game.clone(), search, tester.transcript()));
        game.moves.push(played);
        if shakmaty::Position::is_game_over(&game.position()) {
            break;
        }
    }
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
            tester.findings.add(FindingKind::KeepsState, detail, lines);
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
    let run = || match &tester.request.engine {
        CheckedEngine::Builtin(params) => builtin_bench(params),
        CheckedEngine::External(external) => {
            external.bench_nodes(tester.request.timeout, tester.cancel)
        }
    };
    let counts = run().and_then(|first| Ok([first, run()?]));
    tester.cancel.check()?;
    let (kind, detail) = match (counts, tester.request.bench) {
        (Err(error), expected) => {
            let error = format!("{error:#}");
            let (cause, lines) = error.split_once(":\n").unwrap_or((&error, ""));
            let kind =
                if expected.is_some() { FindingKind::WrongBench } else { FindingKind::NoBench };
            let lines = lines.lines().map(|line| line.trim().to_owned()).collect();
            tester.findings.add(kind, format!("It has no bench signature: {cause}."), lines);
            return Ok(());
        }
        (Ok([first, second]), _) if first != second => (
            FindingKind::UnstableBench,
            format!("Its bench searched {first} nodes, and then {second}."),
        ),
        (Ok([nodes, _]), Some(expected)) if nodes != expected => (
            FindingKind::WrongBench,
            format!("Its bench signature is {nodes}, not bench={expected}."),
        ),
        (Ok([nodes, _]), _) => {
            tester.bench = Some(nodes);
            return Ok(());
        }
    };
    tester.findings.add(kind, detail, Vec::new());
    Ok(())
}

fn builtin_bench(params: &Params) -> Result<u64> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let bench = thread.spawn_scoped(scope, || engine::bench(params))?.join();
        Ok(bench
            .map_err(|_| anyhow!("the built-in engine failed; this is a bug in plylab"))??
            .nodes)
    })
}
