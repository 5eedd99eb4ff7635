//! The report of `plylab rate`.

use super::{RatedEngine, RatingList};
use crate::input::words;
use crate::render::{Chart, Document, Table, csv_table};
use crate::run::report::figures::{elo_or_bound, tenths};

/// The characters of an interval drawn as text.
const PLOT_WIDTH: usize = 31;
/// More names than this do not fit under a chart.
const NAMES_ON_CHART: usize = 4;
/// The other groups have a table each, but no chart.
const MAX_CHARTS: usize = 10;

/// `draws_in_text` adds a column that stands in for the chart of HTML.
pub fn document(list: &RatingList, draws_in_text: bool) -> Document {
    let groups: Vec<_> = list.standings.chunk_by(|a, b| a.rating.group == b.rating.group).collect();
    let mut document = Document::new("Rating list", headline(list));
    let mut charts = Vec::new();
    for engines in &groups {
        let title = match engines[0].rating.group {
            Some(group) if groups.len() > 1 => format!("Group {group}: Elo"),
            Some(_) => "Elo".into(),
            None => "No rating".into(),
        };
        let scale = match engines[0].rating.group.map(|group| &list.anchors[group - 1]) {
            Some(Some(anchor)) => {
                format!(" with {} at {}, and 95% error bars against it", anchor.name, anchor.elo)
            }
            Some(None) => " against the mean of these engines, with 95% error bars".into(),
            None => String::new(),
        };
        document = document.block(format!("{title}{scale}:")).block(table(engines, draws_in_text));
        if !draws_in_text && engines[0].rating.group.is_some() && charts.len() < MAX_CHARTS {
            charts.push(chart(engines, title + &scale));
        }
    }
    document.notes(&list.notes).section("Chart", charts)
}

pub fn csv(list: &RatingList) -> Table {
    csv_table("name,games,elo,elo_error,points,group,elo_at_least,elo_at_most", &list.standings)
}

/// What a reader of the numbers must know.
pub(super) fn notes(standings: &[RatedEngine], groups: usize) -> Vec<String> {
    let names = |fits: &dyn Fn(&RatedEngine) -> bool| {
        let engines = standings.iter().filter(|engine| fits(engine));
        let names: Vec<_> = engines.map(|engine| engine.name.as_str()).collect();
        (!names.is_empty()).then(|| words::some_of(&names, 8))
    };
    let groups = (groups > 1).then(|| {
        let members = |group| {
            Some(format!("group {group}: {}", names(&|it| it.rating.group == Some(group))?))
        };
        let listed: Vec<_> = (1..=groups.min(5)).filter_map(members).collect();
        format!(
            "The games do not compare these {groups} groups, which never met, or only with one group \
             winning every game ({}). Play a match between them to join their lists.",
            listed.join("; ")
        )
    });
    let has_score = |engine: &RatedEngine, share: f64| engine.points == share * engine.games as f64;
    let unrated = |how: &str, fits: &dyn Fn(&RatedEngine) -> bool| {
        let names = names(&|engine| engine.rating.elo.is_none() && fits(engine))?;
        Some(format!(
            "An engine that {how} has no finite rating, and its games do not count for the others: {names}."
        ))
    };
    let too_few = names(&|engine| engine.rating.elo.is_some() && engine.rating.elo_error.is_none());
    let own = [
        groups,
        unrated("won every game", &|engine| has_score(engine, 1.0)),
        unrated("lost every game", &|engine| has_score(engine, 0.0)),
        unrated("won or lost every game against each opponent", &|it| {
            !has_score(it, 1.0) && !has_score(it, 0.0)
        }),
        too_few.map(|names| {
            format!("An error bar needs 10 openings, of the anchor too. These have none: {names}.")
        }),
    ];
    own.into_iter().flatten().collect()
}

fn headline(list: &RatingList) -> String {
    let (engines, games) =
        (words::many(list.standings.len() as u64, "engine"), words::many(list.games, "game"));
    match list.groups {
        0 => format!("{engines} in {games}, which give no finite rating."),
        1 => format!("{engines} in {games}."),
        groups => {
            format!("{engines} in {games}, in {groups} groups that the games do not compare.")
        }
    }
}

fn table(engines: &[RatedEngine], draws_in_text: bool) -> Table {
    let ends = engines.iter().filter_map(interval).flatten();
    let range = ends.fold([f64::MAX, f64::MIN], |[low, high], at| [low.min(at), high.max(at)]);
    let drawn = |engine| interval(engine).map(|it| plot(it, range)).unwrap_or_default();
    Table::of((1..).zip(engines))
        .column("Rank", |(rank, _): (u32, _)| rank)
        .column("Engine", |(_, it)| &it.name)
        .optional("Elo", |(_, it)| elo_or_bound(&it.rating, tenths))
        .optional("±", |(_, it)| it.rating.elo_error.map(tenths))
        .column("Games", |(_, it)| words::count(it.games))
        .column("Score", |(_, it)| format!("{:.1}%", 100.0 * it.points / it.games as f64))
        .column_if(draws_in_text, "", |(_, it)| drawn(it))
        .table
}

/// Its low end, the rating and its high end.
fn interval(engine: &RatedEngine) -> Option<[f64; 3]> {
    let (elo, error) = (engine.rating.elo?, engine.rating.elo_error.unwrap_or(0.0));
    Some([elo - error, elo, elo + error])
}

fn plot(interval: [f64; 3], [lowest, highest]: [f64; 2]) -> String {
    let share = |elo: f64| 0.5 + (elo - lowest.midpoint(highest)) / (highest - lowest).max(1.0);
    let column = |elo: f64| (share(elo) * (PLOT_WIDTH - 1) as f64).round();
    let [low, middle, high] = interval.map(|elo| column(elo) as usize);
    let mark = |at| match at {
        _ if at == middle => '●',
        _ if (low..=high).contains(&at) => '─',
        _ => '·',
    };
    (0..PLOT_WIDTH).map(mark).collect()
}

fn chart(engines: &[RatedEngine], title: String) -> Chart {
    let has_names = engines.len() <= NAMES_ON_CHART;
    let figures = (1..).zip(engines).map(|(rank, engine): (u32, _)| {
        let label = if has_names { engine.name.clone() } else { rank.to_string() };
        (label, engine.rating.elo, engine.rating.elo_error)
    });
    Chart::new(title, if has_names { "Engine" } else { "Rank" }, "Elo").by_category(figures)
}
