//! Lines and dots with their errors, as inline SVG.

use maud::{Markup, html};

use super::axis::{Axis, coordinate};
use crate::render::{Chart, Series, Style, printable};

/// Places are whole units, so the picture is drawn larger than any screen shows it.
const VIEW: &str = "0 0 1680 1000";
/// The edges of the part that holds the data.
const LEFT: f64 = 180.0;
const RIGHT: f64 = 1620.0;
const TOP: f64 = 40.0;
const BOTTOM: f64 = 910.0;
/// More points than this add weight to the page and nothing to the eye.
const MAX_POINTS: usize = 800;
/// Mid tones, which read on both a light and a dark page.
pub const COLOURS: [&str; 8] =
    ["#3b82e2", "#e27d28", "#20a078", "#cc58a0", "#8c6ee1", "#b0961e", "#28a8c4", "#dc5050"];

/// A point and the ends of its error, in the axes' coordinates.
struct Mark {
    x: f64,
    y: f64,
    low: f64,
    high: f64,
}

/// The words around the picture are HTML, so that they wrap on a narrow page.
pub fn chart(chart: &Chart) -> Markup {
    let marks: Vec<_> = chart.series.iter().map(|series| marks(chart, series)).collect();
    html! {
        figure.chart {
            figcaption { (printable(&chart.title)) }
            @if marks.iter().any(|it| !it.is_empty()) {
                .axis { (printable(&chart.y_label)) }
                div role="img" aria-label=(printable(&chart.title)) { (draw(chart, &marks)) }
                .axis.across { (printable(&chart.x_label)) }
                @if chart.series.len() > 1 { (legend(chart.series.iter().map(|it| &it.name))) }
            } @else {
                p.axis { "Nothing to draw yet." }
            }
        }
    }
}

pub fn legend<'a>(names: impl Iterator<Item = &'a String>) -> Markup {
    html! {
        ul.legend { @for (name, colour) in names.zip(COLOURS.iter().cycle()) {
            li { i style=(format!("background:{colour}")) {} (printable(name)) }
        } }
    }
}

fn marks(chart: &Chart, series: &Series) -> Vec<Mark> {
    let every = series.points.len().div_ceil(MAX_POINTS).max(1);
    // Thinned from the end, because the last point is the result.
    (series.points.iter().rev().step_by(every).rev())
        .filter_map(|point| {
            let (x, y) = (coordinate(point.x, chart.log_x)?, coordinate(point.y, chart.log_y)?);
            let error = point.error.unwrap_or(0.0);
            let end = |value| coordinate(value, chart.log_y).unwrap_or(y);
            Some(Mark { x, y, low: end(point.y - error), high: end(point.y + error) })
        })
        .collect()
}

fn axes(chart: &Chart, marks: &[Vec<Mark>]) -> (Axis, Axis) {
    let x = if chart.categories.is_empty() {
        Axis::numeric(marks.iter().flatten().map(|mark| mark.x), chart.log_x)
    } else {
        Axis::categories(&chart.categories)
    };
    // The start of a long running estimate is so wild that it would flatten the rest.
    let settled = chart.series.iter().zip(marks).flat_map(|(series, marks)| {
        let running = series.style == Style::Line && marks.len() >= 30;
        let wild = running && marks.iter().any(|mark| mark.low != mark.high);
        &marks[if wild { marks.len() / 10 } else { 0 }..]
    });
    let levels = chart.levels.iter().filter_map(|(_, level)| coordinate(*level, chart.log_y));
    (x, Axis::numeric(settled.flat_map(|it| [it.low, it.high]).chain(levels), chart.log_y))
}

/// Strokes and letters get their sizes from the page's styles.
fn draw(chart: &Chart, marks: &[Vec<Mark>]) -> Markup {
    let (across, up) = axes(chart, marks);
    let x = |at| (LEFT + across.share(at) * (RIGHT - LEFT)).round();
    let y = |at| (BOTTOM - up.share(at) * (BOTTOM - TOP)).round();
    let rule = |at| format!("M{LEFT} {}H{RIGHT}", y(at));
    let point = |at_x, at_y| format!("{},{} ", x(at_x), y(at_y));
    html! { svg viewBox=(VIEW) {
        @for (at, label) in &up.ticks {
            path.grid d=(rule(*at)) {}
            text x=(LEFT - 24.0) y=(y(*at)) dy=".35em" text-anchor="end" { (label) }
        }
        @for (at, label) in &across.ticks {
            text x=(x(*at)) y=(BOTTOM) dy="1.1em" text-anchor="middle" { (label) }
        }
        @for (name, level) in &chart.levels { @if let Some(at) = coordinate(*level, chart.log_y) {
            path.level d=(rule(at)) {}
            text x=(LEFT + 12.0) y=(y(at)) dy="-.3em" { (printable(name)) }
        } }
        @for ((series, marks), colour) in chart.series.iter().zip(marks).zip(COLOURS.iter().cycle()) {
            g color=(colour) { @if series.style == Style::Line && marks.len() > 1 {
                @if marks.iter().any(|mark| mark.low != mark.high) {
                    polygon points={
                        @for mark in marks { (point(mark.x, mark.high)) }
                        @for mark in marks.iter().rev() { (point(mark.x, mark.low)) }
                    } {}
                }
                polyline points={ @for mark in marks { (point(mark.x, mark.y)) } } {}
            } @else { @for mark in marks {
                polyline.error points={ (point(mark.x, mark.low)) (point(mark.x, mark.high)) } {}
                circle cx=(x(mark.x)) cy=(y(mark.y)) r="14" {}
            } } }
        }
    } }
}
