//! The games that a page shows: those that tell most, or those that the user has chosen.

use anyhow::Result;

use crate::game::Ply;
use crate::input::words;
use crate::render::{Block, Document, GameView, Section};
use crate::run::Run;
use crate::run::export::{ChosenGames, ExportedGame, GameChoice, GameKind};
use crate::store::Reader;

const MAX_GAMES: usize = 20;
/// Keeps a page of very long games under a megabyte.
const MAX_PLIES: usize = 8000;
/// Two scores are far apart from so many centipawns on, unless both say that the game is decided.
const FAR_APART: i32 = 150;
const DECIDED: i32 = 400;

/// Faults, and then pairs that one side lost twice, of each side in turn.
pub fn telling(run: &Run, store: &Reader) -> Result<Section> {
    let totals = run.totals();
    let [by_first, by_second] = &totals.first_lost_twice;
    let in_turn = (0..MAX_GAMES).flat_map(|at| [by_first.get(at), by_second.get(at)]).flatten();
    let faulty = totals.first_faulty_jobs.iter().map(|job| (job, true));
    let mut views = Vec::new();
    for (&job, is_for_fault) in faulty.chain(in_turn.map(|job| (job, false))) {
        store.played(job..job + 1, |job, played| {
            let mut games = ExportedGame::all(job, &played);
            games.retain(|listed| listed.game.fault.is_some() == is_for_fault);
            let new = games.iter().map(|listed| view(run, listed)).collect::<Result<_>>()?;
            add_if_room(&mut views, new);
            Ok(())
        })?;
    }
    let blocks = (!views.is_empty()).then_some(Block::Games(views));
    Ok(Section::new("Faults, and pairs that one engine lost twice", blocks))
}

/// A page of nothing but the first of these games.
pub fn page(games: &ChosenGames) -> Result<Document> {
    let (mut views, mut count) = (Vec::new(), 0);
    games.each(|listed| {
        count += 1;
        if count <= MAX_GAMES {
            add_if_room(&mut views, vec![view(games.run, listed)?]);
        }
        Ok(())
    })?;
    let mut headline = match games.choice {
        Some(GameChoice::Only(kind)) => {
            let first = &games.run.settings.engines()[0].name;
            let whose = if matches!(kind, GameKind::Faults) { "the run" } else { first };
            format!("The {kind} of {whose}: {}.", words::many(count as u64, "game"))
        }
        _ => views.first().map(|view| view.title.clone()).unwrap_or_default(),
    };
    if views.len() < count {
        headline += &format!(" This page has {} of them.", views.len());
    }
    Ok(Document::new(games.run.dir.to_string_lossy(), headline).block(Block::Games(views)))
}

fn add_if_room(views: &mut Vec<GameView>, new: Vec<GameView>) {
    let plies: usize = views.iter().chain(&new).map(|view| view.moves.len()).sum();
    if views.is_empty() || (views.len() + new.len() <= MAX_GAMES && plies <= MAX_PLIES) {
        views.extend(new);
    }
}

fn view(run: &Run, listed: &ExportedGame) -> Result<GameView> {
    let game = listed.game;
    let players = [0, 1].map(|side| listed.name(run, side));
    let (start, moves) = game.line()?;
    let book = game.start.book_moves.iter().map(|_| None);
    let scores = Vec::from_iter(book.chain(game.plies.iter().map(Ply::score)));
    let title = format!(
        "Game {}: {}, {}, {}.",
        listed.number(),
        players.join(" against "),
        game.summary.result(),
        game.summary.ending.name().replace('_', " ")
    );
    let mut view =
        GameView { title, players, start, scores, mark: None, opens_at: moves.len(), moves };
    view.mark = first_disagreement(&view.white_centipawns(DECIDED));
    if let Some(mark) = view.mark.filter(|_| game.fault.is_none()) {
        view.opens_at = mark + 1;
    }
    Ok(view)
}

/// The move whose score is far from the one that the other engine gave just before.
fn first_disagreement(scores: &[Option<i32>]) -> Option<usize> {
    let differ =
        |two: &[Option<i32>]| two[0].zip(two[1]).is_some_and(|(a, b)| (a - b).abs() >= FAR_APART);
    scores.windows(2).position(differ).map(|before| before + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mark_is_at_the_first_score_that_is_far_from_the_opponents() {
        let scores = [None, Some(300), Some(200), Some(60), Some(-90), Some(400)];
        assert_eq!(first_disagreement(&scores), Some(4));
        assert_eq!(first_disagreement(&scores[..4]), None);
    }
}
