//! One position of a suite, and which answers solve it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Position};

use super::points::points;
use crate::chess::fen::excerpt;
use crate::chess::moves::{is_mark, matching_moves};
use crate::chess::{Epd, SearchScore, fen, parse_fen, parse_move, san, uci};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "StoredProblem", try_from = "StoredProblem")]
pub struct Problem {
    /// The line's `id`, or else its file and number.
    pub id: String,
    /// What precedes the number in an id such as `Undermine.001`, or else the file's name.
    pub theme: String,
    pub position: Chess,
    pub best: Vec<Move>,
    pub avoid: Vec<Move>,
    /// Mate in at most so many moves; negative when being mated.
    pub mate: Option<i32>,
    /// What each move earns, in a suite that gives points.
    pub points: Vec<(Move, u32)>,
}

impl Problem {
    pub(super) fn new(
        epd: &Epd,
        file: &str,
        line: u64,
        warn: &mut dyn FnMut(&'static str),
    ) -> Result<Self> {
        let position = epd.position.clone();
        ensure!(!position.legal_moves().is_empty(), "nothing to solve: there is no legal move");
        let file = Path::new(file).file_name().unwrap_or_default().to_string_lossy();
        let id = epd.operands("id").find(|id| !id.is_empty());
        let id =
            id.map_or_else(|| format!("{file}:{line}"), |id| id.replace(char::is_control, " "));
        let theme = theme(&id).unwrap_or(&file).to_owned();
        let (mates, best): (Vec<_>, Vec<_>) =
            words(epd, "bm").into_iter().partition(|word| word.starts_with('#'));
        let mut problem = Self {
            best: moves(&position, &best).context("bm")?,
            avoid: avoided_moves(&position, &words(epd, "am"), !best.is_empty()).context("am")?,
            mate: epd
                .operands("dm")
                .chain(mates.iter().map(String::as_str))
                .next()
                .map(mate_distance)
                .transpose()?,
            points: points(epd, warn)?,
            id,
            theme,
            position,
        };
        if problem.best.is_empty() {
            let top = problem.points.iter().filter(|(_, points)| *points == problem.max_points());
            problem.best = top.map(|(played, _)| *played).collect();
        }
        ensure!(
            !problem.best.is_empty() || !problem.avoid.is_empty() || problem.mate.is_some(),
            "nothing to solve: the line has no bm, am or dm"
        );
        let contradicts = problem.best.iter().any(|best| problem.avoid.contains(best));
        ensure!(!contradicts, "bm and am name the same move");
        Ok(problem)
    }

    /// Whether the answer meets every demand of the line.
    pub fn is_solved_by(&self, played: Move, score: Option<SearchScore>) -> bool {
        let mate_seen = |within: i32| match score {
            Some(SearchScore::Mate(moves)) if within > 0 => (1..=within).contains(&moves),
            Some(SearchScore::Mate(moves)) => (within..0).contains(&moves),
            _ => false,
        };
        (self.best.is_empty() || self.best.contains(&played))
            && !self.avoid.contains(&played)
            && self.mate.is_none_or(mate_seen)
    }

    /// The file's points for the answer; where it gives none, 1 for a solution.
    pub fn points_for(&self, played: Move, score: Option<SearchScore>) -> u32 {
        if self.points.is_empty() {
            return self.is_solved_by(played, score).into();
        }
        let listed = self.points.iter().filter(|(listed, _)| *listed == played);
        listed.map(|(_, points)| *points).max().unwrap_or(0)
    }

    /// What is asked, in the words of EPD: `bm Qg6; dm 3`.
    pub fn demands(&self) -> String {
        let list = |opcode: &str, moves: &[Move]| {
            let names: Vec<_> = moves.iter().map(|&played| san(&self.position, played)).collect();
            (!names.is_empty()).then(|| format!("{opcode} {}", names.join(" ")))
        };
        let mate = self.mate.map(|moves| format!("dm {moves}"));
        let demands = [list("bm", &self.best), list("am", &self.avoid), mate];
        demands.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }

    /// A line of a suite that asks the same.
    pub fn epd(&self) -> String {
        let position = &self.position;
        let mut line = fen(position).split(' ').take(4).collect::<Vec<_>>().join(" ");
        line += &format!(" {}; id \"{}\";", self.demands(), self.id.replace(['"', '\\'], "'"));
        if !self.points.is_empty() {
            let each = self
                .points
                .iter()
                .map(|&(it, points)| (points.to_string(), uci(position, it).to_string()));
            let (points, moves): (Vec<_>, Vec<_>) = each.unzip();
            line += &format!(" c8 \"{}\"; c9 \"{}\";", points.join(" "), moves.join(" "));
        }
        if position.halfmoves() > 0 {
            line += &format!(" hmvc {};", position.halfmoves());
        }
        line
    }

    pub fn max_points(&self) -> u32 {
        self.points.iter().map(|(_, points)| *points).max().unwrap_or(1)
    }
}

fn theme(id: &str) -> Option<&str> {
    let (theme, number) = id.rsplit_once('.')?;
    (!theme.is_empty() && number.trim().parse::<u32>().is_ok()).then_some(theme)
}

/// The items of a list of moves, less move numbers and the marks that stand alone.
pub(super) fn words(epd: &Epd, opcode: &'static str) -> Vec<String> {
    let separates = |c: char| c.is_whitespace() || ",;\"".contains(c);
    let mut words: Vec<String> = Vec::new();
    // Spaces may surround the `=` of a promotion, and that of `f5=10` in a comment.
    let mut continues = false;
    for word in epd.operands(opcode).flat_map(|list| list.split(separates)).map(unnumbered) {
        let is_promotion = word.starts_with('=')
            || matches!(word.trim_end_matches(is_mark), "Q" | "R" | "B" | "N");
        match words.last_mut() {
            _ if word.is_empty() => continue,
            Some(last) if continues || is_promotion => last.push_str(word),
            _ if word.chars().all(is_mark) || matches!(word, "or" | "e.p" | "ep") => {}
            _ => words.push(word.to_owned()),
        }
        continues = word.ends_with('=') && opcode.starts_with('c');
    }
    words
}

fn unnumbered(word: &str) -> &str {
    match word.split_once('.') {
        Some((number, rest)) if number.bytes().all(|c| c.is_ascii_digit()) => rest,
        _ => word,
    }
    .trim_matches('.')
}

pub(super) fn moves(position: &Chess, words: &[String]) -> Result<Vec<Move>> {
    words.iter().map(|word| parse_move(position, word)).collect()
}

/// Beside a best move, an ambiguous move to avoid changes no score: all its readings are wrong.
fn avoided_moves(position: &Chess, words: &[String], has_best: bool) -> Result<Vec<Move>> {
    let mut avoided = Vec::new();
    for word in words {
        match matching_moves(position, word)? {
            readings if has_best && readings.len() > 1 => avoided.extend(readings),
            _ => avoided.push(parse_move(position, word)?),
        }
    }
    Ok(avoided)
}

fn mate_distance(word: &str) -> Result<i32> {
    let distance = word.trim_start_matches('#').parse::<i16>().ok().filter(|&moves| moves != 0);
    distance.map(i32::from).with_context(|| format!("\"{}\" is no mate distance", excerpt(word)))
}

/// A problem as a run stores it, so that the run needs its suite files no more. Moves are in UCI
/// form. No field may be renamed.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredProblem {
    id: String,
    theme: String,
    fen: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    chess960: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    best: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    avoid: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mate: Option<i32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    points: Vec<(String, u32)>,
}

impl From<Problem> for StoredProblem {
    fn from(Problem { id, theme, position, best, avoid, mate, points }: Problem) -> Self {
        let text = |played: Move| uci(&position, played).to_string();
        Self {
            id,
            theme,
            fen: fen(&position),
            chess960: position.castles().mode().is_chess960(),
            best: best.into_iter().map(text).collect(),
            avoid: avoid.into_iter().map(text).collect(),
            mate,
            points: points.into_iter().map(|(played, points)| (text(played), points)).collect(),
        }
    }
}

impl TryFrom<StoredProblem> for Problem {
    type Error = anyhow::Error;

    fn try_from(stored: StoredProblem) -> Result<Self> {
        let position = parse_fen(&stored.fen, stored.chess960)?;
        let legal = |text: &String| parse_move(&position, text);
        let points = stored.points.iter().map(|(text, points)| Ok((legal(text)?, *points)));
        Ok(Self {
            id: stored.id,
            theme: stored.theme,
            best: stored.best.iter().map(legal).collect::<Result<_>>()?,
            avoid: stored.avoid.iter().map(legal).collect::<Result<_>>()?,
            mate: stored.mate,
            points: points.collect::<Result<_>>()?,
            position,
        })
    }
}
