//! The UCI traffic that a run has kept.

use std::io::Write;

use anyhow::Result;

use super::{ChosenGames, ExportedGame};
use crate::game::Fault;
use crate::render::printable;
use crate::runner::Played;

pub struct GameTranscript<'a> {
    pub title: String,
    pub text: &'a str,
    pub is_of_fault: bool,
}

pub fn log(games: &ChosenGames, out: &mut impl Write) -> Result<()> {
    games.each_job(|job, played| {
        for GameTranscript { title, text, .. } in transcripts(games, job, &played) {
            writeln!(out, "== {}", printable(&title))?;
            text.lines().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
        }
        Ok(())
    })
}

/// One for each engine of the job that was at fault or whose traffic was kept.
pub fn transcripts<'a>(
    games: &ChosenGames,
    job: u64,
    played: &'a Played,
) -> Vec<GameTranscript<'a>> {
    let (run, mut all) = (games.run, Vec::new());
    let mut add = |who: String, fault: Option<&Fault>, text: &'a str| {
        if fault.is_some() || !text.is_empty() {
            let cause = fault.map(|fault| format!(": {}, {}", fault.kind.name(), fault.detail));
            let title = who + &cause.unwrap_or_default();
            all.push(GameTranscript { title, text, is_of_fault: fault.is_some() });
        }
    };
    if let Played::Solved { engine, solution } = played {
        let who = format!("Search {}, {}", job + 1, run.settings.engines()[*engine].name);
        add(who, solution.fault.as_ref(), &solution.transcript);
    }
    for listed in ExportedGame::all(job, played).into_iter().filter(|listed| games.has(listed)) {
        let game = listed.game;
        for (side, colour) in ["White", "Black"].into_iter().enumerate() {
            let at_fault = game.summary.fault().is_some_and(|(faulty, _)| faulty == side);
            let who = format!("Game {}, {} as {colour}", listed.number(), listed.name(run, side));
            add(who, game.fault.as_ref().filter(|_| at_fault), &game.transcripts[side]);
        }
    }
    all
}
