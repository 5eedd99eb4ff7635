//! What a suite found: each engine's totals and answers, and where the engines differ.

use std::collections::HashMap;

use serde::{Serialize, Serializer};

use super::why::{self, HeuristicTotals, Why};
use crate::chess::suite::{Problem, Skipped};
use crate::chess::{SearchScore, fen, uci};
use crate::kinds::suite::experiment::{Attempt, Comparison, SuiteRun, Totals};
use crate::kinds::suite::mates::Mates;
use crate::render::{Table, csv_table};
use crate::run::Run;
use crate::run::experiment::Experiment;
use crate::stats::Verdict;

/// More themes than this are ids that only look like themes.
const MAX_THEMES: usize = 100;
const CSV_COLUMNS: &str = "engine,id,theme,fen,move,solved,nodes,depth,seconds,points,max_points,score_cp,score_mate,pv,why";

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SuiteFindings<'a> {
    /// That of `--min-solved`. Without the flag it is `null`.
    pub verdict: Option<Verdict>,
    /// Always 0.
    games: u64,
    /// In the order given.
    pub engines: Vec<Solver<'a>>,
    /// The first engine against each other one.
    pub comparisons: Vec<Compared<'a>>,
    /// The lines that could not be used.
    pub skipped: &'a [Skipped],
    #[serde(skip)]
    pub suite: &'a SuiteRun,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Solver<'a> {
    pub name: &'a str,
    #[serde(flatten)]
    pub totals: Totals,
    /// The same for each theme.
    pub themes: Vec<Theme<'a>>,
    pub mates: Mates<'a>,
    /// Under `--why`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heuristics: Option<Vec<HeuristicTotals<'a>>>,
    /// `report --format csv` has their fields as columns, after `engine`.
    #[cfg_attr(test, schemars(with = "Vec<Answer>"))]
    positions: Answers<'a>,
    /// For each position that it solved, fewest first.
    #[serde(skip)]
    pub nodes_to_solve: Vec<u64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Theme<'a> {
    pub name: &'a str,
    #[serde(flatten)]
    pub totals: Totals,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Compared<'a> {
    pub engine: &'a str,
    pub against: &'a str,
    #[serde(flatten)]
    pub found: Comparison<'a>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Answer<'a> {
    /// The position.
    id: &'a str,
    theme: &'a str,
    fen: String,
    /// The engine's answer, in UCI form.
    r#move: Option<String>,
    /// What the answer earned.
    solved: bool,
    points: u32,
    max_points: u32,
    /// When the solution was found, if it was.
    nodes: Option<u64>,
    depth: Option<u32>,
    seconds: Option<f64>,
    /// The engine's score, in centipawns or in moves to mate. The other one is `null`, and so is a
    /// mate that is only a bound or that its own line refutes.
    score_cp: Option<i32>,
    score_mate: Option<i32>,
    /// Its line, in UCI form.
    pv: Vec<String>,
    /// Of a miss, under `--why`.
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<Why<'a>>,
}

/// One engine's answers, made as they are written: 100,000 of them would take more memory than
/// all the rest of the run.
struct Answers<'a>(&'a SuiteRun, usize);

impl Serialize for Answers<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(suite, engine) = *self;
        to.collect_seq(
            suite.rows().map(|(problem, attempts)| answer(suite, problem, &attempts[engine])),
        )
    }
}

impl<'a> SuiteFindings<'a> {
    pub fn new(suite: &'a SuiteRun, run: &'a Run) -> Self {
        let name = |engine: usize| run.settings.engines()[engine].name.as_str();
        let solver = |engine: usize| {
            let found = suite.rows().filter_map(|(_, attempts)| attempts[engine].found);
            let mut nodes_to_solve: Vec<_> = found.map(|moment| moment.nodes).collect();
            nodes_to_solve.sort_unstable();
            Solver {
                name: name(engine),
                totals: suite.totals[engine],
                themes: themes(suite, engine),
                mates: suite.mates(engine),
                heuristics: why::totals(suite, engine),
                positions: Answers(suite, engine),
                nodes_to_solve,
            }
        };
        let compared = |other| Compared {
            engine: name(0),
            against: name(other),
            found: suite.compare(0, other),
        };
        Self {
            verdict: suite.verdict(),
            games: 0,
            engines: (0..suite.totals.len()).map(solver).collect(),
            comparisons: (1..suite.totals.len()).map(compared).collect(),
            skipped: &suite.plan.skipped,
            suite,
        }
    }

    /// A row for each position and engine.
    pub(super) fn every_answer(&self) -> Table {
        let rows = self.answers().map(|(problem, engine, attempt)| {
            let answer = answer(self.suite, problem, attempt);
            let mut row = serde_json::json!(answer);
            row["engine"] = engine.into();
            row["pv"] = answer.pv.join(" ").into();
            row["why"] = answer.why.map(|why| why.text).into();
            row
        });
        csv_table(CSV_COLUMNS, rows)
    }
}

/// In the order of first appearance.
fn themes(suite: &SuiteRun, engine: usize) -> Vec<Theme<'_>> {
    let mut themes = Vec::new();
    let mut places = HashMap::new();
    for (problem, attempts) in suite.rows() {
        // STS spells one of its themes with the words in two orders.
        let mut words: Vec<_> = problem.theme.split([' ', '/']).collect();
        words.sort_unstable();
        let place = *places.entry(words).or_insert_with(|| {
            themes.push(Theme { name: &problem.theme, totals: Totals::default() });
            themes.len() - 1
        });
        themes[place].totals.add(problem, &attempts[engine]);
        if themes.len() > MAX_THEMES {
            return Vec::new();
        }
    }
    themes
}

fn answer<'a>(suite: &SuiteRun, problem: &'a Problem, attempt: &'a Attempt) -> Answer<'a> {
    let (score_cp, score_mate) = match attempt.score {
        Some(SearchScore::Centipawns(centipawns)) => (Some(centipawns), None),
        Some(SearchScore::Mate(moves)) => (None, Some(moves)),
        None => (None, None),
    };
    Answer {
        id: &problem.id,
        theme: &problem.theme,
        fen: fen(&problem.position),
        r#move: attempt.played.map(|played| uci(&problem.position, played).to_string()),
        solved: attempt.is_solved(),
        points: attempt.points,
        max_points: problem.max_points(),
        nodes: attempt.found.map(|found| found.nodes),
        depth: attempt.found.map(|found| found.depth),
        seconds: attempt.found.map(|found| found.micros as f64 / 1e6),
        score_cp,
        score_mate,
        pv: attempt
            .line(problem)
            .into_iter()
            .map(|it| uci(&problem.position, it).to_string())
            .collect(),
        why: attempt
            .why
            .as_ref()
            .and_then(|why| why.miss.as_ref())
            .map(|miss| Why::new(problem, miss, suite)),
    }
}
