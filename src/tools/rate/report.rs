//! The report of `plylab rate`.

use serde_json::{Value, json};

use super::{RatedEngine, RatingList};
use crate::input::words;
use crate::render::{Block, Chart, Document, Point, Section, Series, Style, Table, csv_cell};
use crate::stats::Rating;

/// The characters of an interval drawn as text.
const PLOT_WIDTH: usize = 31;
/// More names than this do not fit under a chart.
const NAMES_ON_CHART: usize = 4;
/// The other groups have a table each, but no chart.
const MAX_CHARTS: usize = 10;

/// `draws_in_text` adds a column that stands in for the chart of HTML.
pub fn document(list: &RatingList, draws_in_text: bool) -> Document {
    let groups: Vec<_> = list.standings.chunk_by(|a, b| a.rating.group == b.rating.group).collect();
    let (mut summary, mut charts) = (Vec::new(), Vec::new());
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
        summary.push(Block::Paragraph(format!("{title}{scale}:")));
        summary.push(Block::Table(table(engines, draws_in_text)));
        if engines[0].rating.group.is_some() && charts.len() < MAX_CHARTS {
            charts.push(Block::Chart(chart(engines, title + &scale)));
        }
    }
    summary.extend(notes(list).into_iter().map(Block::Note));
    Document {
        title: "Rating list".into(),
        headline: headline(list),
        summary,
        sections: Vec::from_iter((!draws_in_text).then(|| Section::new("Chart", charts))),
        ..Document::default()
    }
}

pub fn json(list: &RatingList) -> Value {
    json!({
        "standings": list.standings,
        "games": list.games,
        "groups": list.anchors.len(),
        "left_out": list.left_out,
        "notes": notes(list),
    })
}

pub fn csv(list: &RatingList) -> Table {
    let keys =
        ["name", "games", "elo", "elo_error", "points", "group", "elo_at_least", "elo_at_most"];
    let mut table = Table::new(keys);
    for engine in list.standings.iter().map(|engine| json!(engine)) {
        table.push(keys.map(|key| csv_cell(&engine[key])));
    }
    table
}

/// What a reader of the numbers must know.
pub fn notes(list: &RatingList) -> Vec<String> {
    let names = |fits: &dyn Fn(&RatedEngine) -> bool| {
        let engines = list.standings.iter().filter(|engine| fits(engine));
        let names: Vec<_> = engines.map(|engine| engine.name.as_str()).collect();
        (!names.is_empty()).then(|| words::some_of(&names, 8))
    };
    let groups = (list.anchors.len() > 1).then(|| {
        let members = |group| {
            Some(format!("group {group}: {}", names(&|it| it.rating.group == Some(group))?))
        };
        let listed: Vec<_> = (1..=list.anchors.len().min(5)).filter_map(members).collect();
        format!(
            "The games do not compare these {} groups, which never met, or only with one group \
             winning every game ({}). Play a match between them to join their lists.",
            list.anchors.len(),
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
    own.into_iter().flatten().chain(list.notes.iter().cloned()).collect()
}

fn headline(list: &RatingList) -> String {
    let (engines, games) =
        (words::many(list.standings.len() as u64, "engine"), words::many(list.games, "game"));
    match list.anchors.len() {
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
    let header = ["Rank", "Engine", "Elo", "±", "Games", "Score"];
    let mut table = Table::new(header.into_iter().chain(draws_in_text.then_some("")));
    for (rank, engine) in (1..).zip(engines) {
        let [elo, error] = rating_cells(&engine.rating, |elo| format!("{elo:.1}"));
        let cells = [
            format!("{rank}"),
            engine.name.clone(),
            elo,
            error,
            words::count(engine.games),
            format!("{:.1}%", 100.0 * engine.points / engine.games as f64),
        ];
        let plot =
            draws_in_text.then(|| interval(engine).map(|it| plot(it, range)).unwrap_or_default());
        table.push(cells.into_iter().chain(plot));
    }
    table
}

/// The Elo or its bound, and the error.
pub fn rating_cells(rating: &Rating, show_elo: fn(f64) -> String) -> [String; 2] {
    let shown = |mark: &str, elo: Option<f64>| elo.map(|elo| format!("{mark}{}", show_elo(elo)));
    let bound = shown("> ", rating.elo_at_least).or(shown("< ", rating.elo_at_most));
    let error = rating.elo_error.map(|error| format!("{error:.1}"));
    [shown("", rating.elo).or(bound), error].map(|cell| cell.unwrap_or("-".into()))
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
    let point = |(at, engine): (usize, &RatedEngine)| {
        Some(Point { x: at as f64, y: engine.rating.elo?, error: engine.rating.elo_error })
    };
    let has_names = engines.len() <= NAMES_ON_CHART;
    let label = |(rank, engine): (usize, &RatedEngine)| {
        if has_names { engine.name.clone() } else { rank.to_string() }
    };
    let points = engines.iter().enumerate().filter_map(point).collect();
    Chart {
        title,
        x_label: if has_names { "Engine" } else { "Rank" }.into(),
        y_label: "Elo".into(),
        categories: (1..).zip(engines).map(label).collect(),
        series: vec![Series { name: "Elo".into(), style: Style::Dots, points }],
        ..Chart::default()
    }
}
