//! The exchange of commands and replies, with every step of fastchess's `--compliance`.

use std::time::Duration;

use anyhow::Result;
use shakmaty::{ByColor, Chess};

use super::positions::{middlegame, opening};
use super::probe::{GRACE, Probe};
use super::{CheckedEngine, FindingKind};
use crate::chess::fen;
use crate::engine::{Clocks, Limits};
use crate::uci::client::{Declared, NoReply, QUIT_GRACE, Wait};

/// How long `go infinite` runs before it is disturbed.
const INFINITE_SEARCH: Duration = Duration::from_millis(300);

pub fn greeting(probe: &mut Probe) -> Result<()> {
    probe.start()?;
    let transcript = probe.transcript();
    let lines = transcript.lines().filter(|line| line.starts_with('<'));
    let lines: Vec<_> =
        lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for id in ["id name", "id author"] {
        if !lines.iter().any(|line| line.starts_with(&format!("< {id} "))) {
            probe.note(FindingKind::NoId, format!("Its answer to `uci` has no `{id}` line."));
        }
    }
    for line in lines.iter().filter(|line| line.starts_with("< option ")) {
        let flaw = match Declared::parse(&line[2..]) {
            None => "This is not of the form `option name NAME type TYPE`.",
            Some(option) if option.accept(&option.default).is_err() => {
                "The default of this option is not one of its values."
            }
            Some(_) => continue,
        };
        probe.findings.add(FindingKind::MalformedOption, flaw.into(), vec![line.clone()]);
    }
    if let CheckedEngine::External(external) = &mut probe.request.engine {
        external.take_identity(probe.identity.clone())?;
    }
    probe.synchronise(&[])?;
    probe.end_process();
    Ok(())
}

/// GUIs differ in which parts of the clock they send, and in what order.
pub fn exchange(probe: &mut Probe) -> Result<()> {
    probe.new_game(&Chess::new())?;
    probe.synchronise(&["position startpos"])?;
    probe.synchronise(&[&format!("position fen {}", fen(&middlegame()?.start))])?;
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
        if probe.search_with(position, go, &limits)?.report.score.is_none() {
            probe.note(FindingKind::NoScore, "No `info` line of this search has a score.".into());
        }
    }
    probe.new_game(&Chess::new())?;
    for moves in ["", "e2e4 e7e5"] {
        let position = opening(&fen(&Chess::new()), moves, false)?;
        probe.search_with(&position, "go wtime 100 btime 100", &limits)?;
    }
    Ok(())
}

/// An infinite search answers `isready` and goes on, and ends at `stop` with a legal move.
pub fn stop(probe: &mut Probe) -> Result<()> {
    let position = middlegame()?;
    probe.new_game(&position.start)?;
    probe.go(&position, "go infinite")?;
    match probe.connection()?.follow(Wait::at_most(INFINITE_SEARCH), |_, _, _| true) {
        Err(NoReply::Late(_)) => {}
        Err(why) => return Err(probe.lost(why, "bestmove")),
        Ok(_) => return ended_early(probe),
    }
    let process = &mut probe.connection()?.process;
    process.send(&["isready"]);
    let is_ready = |line: &[u8], _| {
        (line == b"readyok" || line.starts_with(b"bestmove")).then(|| line == b"readyok")
    };
    let has_answered = match process.read_until(Wait::at_most(GRACE), is_ready) {
        Ok(true) => true,
        Ok(false) => return ended_early(probe),
        Err(NoReply::Late(_)) => false,
        Err(why) => return Err(probe.lost(why, "readyok")),
    };
    if !has_answered {
        let detail = format!("It did not answer `isready` within {GRACE:?} while it searched.");
        probe.note(FindingKind::BusyWhileSearching, detail);
    }
    let end = probe.stop(FindingKind::IgnoresStop)?;
    probe.judge_move(&end, &position.start);
    if !has_answered {
        // Its late `readyok` would be taken for the answer to the next `isready`.
        probe.end_process();
    }
    Ok(())
}

fn ended_early(probe: &mut Probe) -> Result<()> {
    let detail = "It answers `go infinite` with `bestmove` before it gets `stop`.";
    probe.note(FindingKind::EndsInfiniteSearch, detail.into());
    probe.end_process();
    Ok(())
}

pub fn quit(probe: &mut Probe) -> Result<()> {
    probe.new_game(&Chess::new())?;
    let process = &mut probe.connection()?.process;
    process.send(&["quit"]);
    if let Err(NoReply::Late(_)) = process.read_until(Wait::at_most(QUIT_GRACE), |_, _| None::<()>)
    {
        probe.note(FindingKind::IgnoresQuit, format!("It still ran {QUIT_GRACE:?} after `quit`."));
    }
    probe.end_process();
    Ok(probe.cancel.check()?)
}
