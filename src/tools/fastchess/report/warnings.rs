//! fastchess's warnings about an engine's options and lines. fishtest fails a task on their words.

use anyhow::Result;
use shakmaty::{Color, Position};

use crate::chess::{self, Opening, SearchScore};
use crate::game::{EngineKind, EngineSpec, FaultKind, Game, Ply};
use crate::tools::check::SearchRoot;
use crate::uci::client::Info;

/// The options that the engine was asked to take and plays without.
pub fn of_options(engine: &EngineSpec) -> Vec<String> {
    let EngineKind::External(external) = &engine.kind else { return Vec::new() };
    let warning = |(name, value): (&str, &str)| match external.option(name) {
        Err(_) => Some(format!("Warning; {} doesn't have option {name}", engine.name)),
        Ok((option, _)) => option
            .accept(value)
            .err()
            .map(|_| format!("Warning; Invalid value for option {name}; {value}")),
    };
    let options = engine.tokens.iter().filter_map(|it| it.strip_prefix("option.")?.split_once('='));
    options.filter_map(warning).collect()
}

/// One line for each thing that is wrong with a search of the game. `names` are White's and Black's.
pub fn of_game(game: &Game, names: [&str; 2], checks_mates: bool) -> Result<Vec<String>> {
    let (start, moves) = game.line()?;
    let mut root = SearchRoot::new(&Opening { start, moves: Vec::new() });
    let start = format!("Position; fen {}", chess::fen(&root.position));
    let (mut played, mut warnings) = (String::new(), Vec::new());
    let (book_plies, mut last_mate) = (game.start.book_moves.len(), None);
    for (ply, &next) in moves.iter().enumerate() {
        let uci = chess::uci(&root.position, next).to_string();
        if let Some(output) = ply.checked_sub(book_plies).and_then(|it| game.search_output.get(it))
        {
            let (turn, name) = (root.turn(), |side: Color| side.fold_wb(names[0], names[1]));
            let mut warn = |what: String, info: &str| {
                warnings
                    .push(format!("Warning; {what} :: Info; {info} :: {start} :: Moves;{played}"));
            };
            for (line, info) in scored_lines(output) {
                let flaw = flaw_of_pv(&root, &info, checks_mates);
                flaw.into_iter().for_each(|flaw| warn(format!("{flaw} from {}", name(turn)), line));
            }
            if let Some((line, info)) = scored_lines(output).rfind(|(_, it)| !it.is_alternative)
                && !info.is_bound
                && info.best().is_some_and(|first| first.to_move(&root.position).ok() != Some(next))
            {
                let what = "Bestmove does not match beginning of last PV";
                warn(format!("{what} - move {uci} from {}", name(turn)), line);
            }
            let scored = last_score(output);
            if scored.is_none() {
                warn(
                    format!("No info line available to extract score from engine {}", name(turn)),
                    "",
                );
            }
            let mate = scored.and_then(|(line, info)| Some((mate_in(&info)?, line)));
            if let Some(((theirs, _), (ours, line))) =
                std::mem::replace(&mut last_mate, mate).zip(mate)
                && theirs.signum() * ours.signum() > 0
            {
                let from = format!("from {} and {}", name(!turn), name(turn));
                warn(format!("Sign mismatch in mate scores {theirs} and {ours} {from}"), line);
            }
        }
        root.play(next);
        played += &format!(" {uci}");
    }
    warnings.extend(of_fault(game, names));
    Ok(warnings)
}

fn of_fault(game: &Game, names: [&str; 2]) -> Option<String> {
    let (side, kind) = game.summary.fault()?;
    match kind {
        FaultKind::IllegalMove => {
            let last_line = game.search_output.last().and_then(|output| output.lines().last());
            let best = last_line.and_then(|line| line.split_whitespace().nth(1));
            Some(format!(
                "Warning; Illegal move {} played by {}",
                best.unwrap_or("<none>"),
                names[side]
            ))
        }
        FaultKind::Timeout => Some(format!("Warning; Engine {} is not responsive", names[side])),
        FaultKind::Crash | FaultKind::TimeLoss => None,
    }
}

/// The line that a move's figures come from: the main line's last exact score, or else a bound.
pub fn last_score(output: &str) -> Option<(&str, Info<'_>)> {
    let main_line = || scored_lines(output).filter(|(_, info)| !info.is_alternative);
    main_line().rfind(|(_, info)| !info.is_bound).or_else(|| main_line().next_back())
}

/// The number after `name` in that line, or 0.
pub fn last_figure(output: &str, name: &str) -> u64 {
    let line = last_score(output).map_or("", |(line, _)| line);
    let figure = line.split_whitespace().skip_while(|&word| word != name).nth(1);
    figure.and_then(|figure| figure.parse().ok()).unwrap_or(0)
}

/// For `-show-latency`: how much longer each search took than the engine said.
pub fn of_latency(game: &Game, names: [&str; 2]) -> Result<Vec<String>> {
    let first = game.start.opening()?.position().turn().fold_wb(0, 1);
    let searches = game.plies.iter().zip(&game.search_output).zip(first..);
    let line = |((ply, output), turn): ((&Ply, &String), usize)| {
        let (name, elapsed, reported) = (names[turn % 2], ply.millis, last_figure(output, "time"));
        let latency = i128::from(elapsed) - i128::from(reported);
        format!("Engine {name} latency: {latency}ms (elapsed: {elapsed}, reported: {reported})")
    };
    Ok(searches.map(line).collect())
}

fn scored_lines(output: &str) -> impl DoubleEndedIterator<Item = (&str, Info<'_>)> {
    let parsed = output.lines().filter_map(|line| Some((line, Info::parse(line.as_bytes())?)));
    parsed.filter(|(_, info)| info.score.is_some())
}

fn mate_in(info: &Info) -> Option<i32> {
    if let Some(SearchScore::Mate(moves)) = info.score { Some(moves) } else { None }
}

fn flaw_of_pv(root: &SearchRoot, info: &Info, checks_mates: bool) -> Option<String> {
    let (mut reached, mut plies) = (root.clone(), 0);
    for step in info.pv() {
        let (legal, position) = (step.to_move(&reached.position), &reached.position);
        let end = match legal {
            Err(_) if position.is_checkmate() => Some("checkmate"),
            Err(_) if position.is_stalemate() => Some("stalemate"),
            _ if position.halfmoves() >= 100 => Some("fifty-move rule"),
            _ => reached.drawn_by(),
        };
        match (end, legal) {
            (Some(end), _) => return Some(format!("PV continues after {end} - move {step}")),
            (None, Err(_)) => return Some(format!("Illegal PV move - move {step}")),
            (None, Ok(legal)) => reached.play(legal),
        }
        plies += 1;
    }
    let moves = i64::from(mate_in(info).filter(|_| checks_mates && !info.is_bound && plies > 0)?);
    let flaw = match plies - if moves > 0 { 2 * moves - 1 } else { -2 * moves } {
        ..0 => "Incomplete mating PV",
        1.. => "Too long mating PV",
        0 if reached.position.is_checkmate() => return None,
        0 => "Mating PV does not end with checkmate",
    };
    Some(format!("{flaw} -"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_flaw_of_a_principal_variation_has_fastchesss_words() {
        let fools_mate = "f2f3 e7e5 g2g4 d8h4";
        let shuffle = "g1f3 g8f6 f3g1 f6g8";
        for (line, flaw) in [
            (format!("mate -2 pv {fools_mate}"), ""),
            (format!("mate -3 upperbound pv {fools_mate}"), ""),
            (format!("cp 0 pv {shuffle} {shuffle}"), ""),
            (format!("mate -3 pv {fools_mate}"), "Incomplete mating PV -"),
            (format!("mate 2 pv {fools_mate}"), "Too long mating PV -"),
            ("mate 1 pv e2e4".into(), "Mating PV does not end with checkmate -"),
            ("cp 0 pv e2e4 e2e4".into(), "Illegal PV move - move e2e4"),
            (format!("cp 0 pv {fools_mate} a2a3"), "PV continues after checkmate - move a2a3"),
            (
                format!("cp 0 pv {shuffle} {shuffle} e2e4"),
                "PV continues after threefold repetition - move e2e4",
            ),
        ] {
            let (line, start) =
                (format!("info score {line}"), SearchRoot::new(&Opening::default()));
            let info = Info::parse(line.as_bytes()).unwrap();
            let found = flaw_of_pv(&start, &info, true);
            assert_eq!(found.unwrap_or_default(), flaw, "{line}");
        }
    }
}
