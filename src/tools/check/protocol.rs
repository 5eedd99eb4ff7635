//! The exchange of commands and replies, with every step of fastchess's `--compliance`.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use shakmaty::{ByColor, Chess};

use super::positions::{middlegame, opening};
use super::tester::{GRACE, Tester};
use super::{FindingKind, options};
use crate::chess::fen;
use crate::engine::{Clocks, Limits};
use crate::uci::client::{NoReply, QUIT_GRACE, Wait};

/// How long `go infinite` runs before it is disturbed.
const INFINITE_SEARCH: Duration = Duration::from_millis(300);

pub fn greeting(tester: &mut Tester) -> Result<()> {
    tester.start()?;
    let transcript = tester.transcript();
    let lines = transcript.lines().filter(|line| line.starts_with('<'));
    let lines: Vec<_> =
        lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for id in ["id name", "id author"] {
        if !lines.iter().any(|line| line.starts_with(&format!("< {id} "))) {
            tester.note(FindingKind::NoId, format!("Its answer to `uci` has no `{id}` line."));
        }
    }
    let mut names = HashSet::new();
    for line in lines.iter().filter(|line| line.starts_with("< option ")) {
        for (kind, flaw) in options::flaws(&line[2..], &mut names) {
            tester.found.add(kind, flaw.into(), vec![line.clone()]);
        }
    }
    if tester.engine.is_external {
        tester.engine.external.take_identity(tester.identity.clone())?;
    }
    tester.synchronise(&[])?;
    tester.end_process();
    Ok(())
}

/// GUIs differ in which parts of the clock they send, and in what order.
pub fn exchange(tester: &mut Tester) -> Result<()> {
    tester.new_game(&Chess::new())?;
    tester.synchronise(&["position startpos"])?;
    tester.synchronise(&[&format!("position fen {}", fen(&middlegame()?.start))])?;
    let remaining = ByColor::new_with(|_| Duration::from_millis(100));
    let limits =
        Limits { clocks: Some(Clocks { remaining, ..Clocks::default() }), ..Limits::default() };
    let white = middlegame()?;
    let black = opening(&fen(&white.start), "a4a5", false)?;
    for (position, go) in [
        (&white, "go wtime 100"),
        (&black, "go btime 100"),
        (&black, "go wtime 100 winc 100 btime 100 binc 100"),
        (&black, "go btime 100 binc 100 wtime 100 winc 100"),
    ] {
        if tester.search_with(position, go, &limits)?.report.score.is_none() {
            tester.note(FindingKind::NoScore, "No `info` line of this search has a score.".into());
        }
    }
    tester.new_game(&Chess::new())?;
    for moves in ["", "e2e4 e7e5"] {
        let position = opening(&fen(&Chess::new()), moves, false)?;
        tester.search_with(&position, "go wtime 100 btime 100", &limits)?;
    }
    Ok(())
}

/// An infinite search answers `isready` and goes on, and ends at `stop` with a legal move.
pub fn stop(tester: &mut Tester) -> Result<()> {
    let position = middlegame()?;
    tester.new_game(&position.start)?;
    tester.go(&position, "go infinite")?;
    match tester.connection()?.follow(Wait::at_most(INFINITE_SEARCH), |_, _, _| true) {
        Err(NoReply::Late(_)) => {}
        Err(why) => return Err(tester.lost(why, "bestmove")),
        Ok(_) => return ended_early(tester),
    }
    let process = &mut tester.connection()?.process;
    process.send(&["isready"]);
    let is_ready = |line: &[u8], _| {
        (line == b"readyok" || line.starts_with(b"bestmove")).then(|| line == b"readyok")
    };
    let has_answered = match process.read_until(Wait::at_most(GRACE), is_ready) {
        Ok(true) => true,
        Ok(false) => return ended_early(tester),
        Err(NoReply::Late(_)) => false,
        Err(why) => return Err(tester.lost(why, "readyok")),
    };
    if !has_answered {
        let detail = format!("It did not answer `isready` within {GRACE:?} while it searched.");
        tester.note(FindingKind::BusyWhileSearching, detail);
    }
    let end = tester.stop(FindingKind::IgnoresStop)?;
    tester.judge_move(&end, &position.start);
    if !has_answered {
        // Its late `readyok` would be taken for the answer to the next `isready`.
        tester.end_process();
    }
    Ok(())
}

fn ended_early(tester: &mut Tester) -> Result<()> {
    let detail = "It answers `go infinite` with `bestmove` before it gets `stop`.";
    tester.note(FindingKind::EndsInfiniteSearch, detail.into());
    tester.end_process();
    Ok(())
}

pub fn quit(tester: &mut Tester) -> Result<()> {
    tester.new_game(&Chess::new())?;
    let process = &mut tester.connection()?.process;
    process.send(&["quit"]);
    if let Err(NoReply::Late(_)) = process.read_until(Wait::at_most(QUIT_GRACE), |_, _| None::<()>)
    {
        tester.note(FindingKind::IgnoresQuit, format!("It still ran {QUIT_GRACE:?} after `quit`."));
    }
    tester.end_process();
    Ok(tester.cancel.check()?)
}
