//! Whole pages from awkward documents.

use super::html;
use crate::render::*;

fn page(summary: Vec<Block>) -> String {
    html(&Document { summary, ..Document::default() })
}

fn series(name: &str, style: Style, points: &[(f64, f64)]) -> Series {
    let points = points.iter().map(|&(x, y)| Point { x, y, error: Some(0.5) }).collect();
    Series { name: name.into(), style, points }
}

#[test]
fn markup_in_any_text_stays_text() {
    let name = || "\"><script>".to_owned();
    let line = series(&name(), Style::Line, &[(0.0, 1.0)]);
    let blocks = vec![
        Block::Paragraph(name()),
        Block::Note(name()),
        Block::Code(name()),
        Block::List(vec![name()]),
        Block::Games(vec![GameView {
            title: name(),
            players: [name(), name()],
            ..GameView::default()
        }]),
        Block::Log { title: name(), text: name() },
        Block::Table(Table { header: vec![name()], rows: vec![vec![name()]], stacks: true }),
        Block::Bars { title: name(), bars: vec![(name(), 1.0)] },
        Block::Boards(vec![Board {
            fen: format!("8/8/8/8/8/8/8/K6k {}", name()),
            caption: name(),
            arrows: vec![(name(), Tone::Good)],
        }]),
        Block::HeatMap(HeatMap {
            title: name(),
            row_label: name(),
            column_label: name(),
            rows: vec![name()],
            columns: vec![name()],
            cells: vec![vec![Some(1.0)]],
            ..HeatMap::default()
        }),
        Block::Chart(Chart {
            title: name(),
            x_label: name(),
            y_label: name(),
            categories: vec![name()],
            series: vec![line.clone(), line],
            levels: vec![(name(), 1.0)],
            ..Chart::default()
        }),
    ];
    let sections = vec![Section::new(name(), blocks)];
    let page = html(&Document { title: name(), headline: name(), sections, ..Document::default() });
    assert!(!page.contains("<script>"));
    let in_chart = page.rsplit("<svg").next().unwrap().split("</svg>").next().unwrap();
    assert_eq!(in_chart.matches("&lt;script&gt;").count(), 2, "the category and the level");
}

#[test]
fn a_chart_draws_whatever_can_be_drawn() {
    let cases: [(&[(f64, f64)], bool); 7] = [
        (&[], false),
        (&[(1.0, f64::NAN), (f64::INFINITY, 1.0)], false),
        (&[(1.0, 1.0)], true),
        (&[(1.0, 2.0), (2.0, 2.0)], true),
        (&[(1.0, 1.0), (1.0 + 1e-15, 1.0)], true),
        (&[(0.0, -1.0), (1.0, f64::MAX), (2.0, 3.0)], true),
        (&[(1e-20, 1e-20), (1e25, 1e25)], true),
    ];
    for (points, drawn) in cases {
        for (log, style) in [(false, Style::Line), (true, Style::Line), (false, Style::Dots)] {
            let series = vec![series("", style, points)];
            let chart = Chart { series, log_x: log, log_y: log, ..Chart::default() };
            let page = page(vec![Block::Chart(chart)]);
            assert_eq!(page.contains("<svg"), drawn, "{points:?}");
            assert!(!page.contains("NaN"), "{points:?}");
        }
    }
}

#[test]
fn a_very_long_line_leaves_the_page_small() {
    let points: Vec<_> = (0..200_000).map(|x| (f64::from(x), f64::from(x).sin())).collect();
    let chart = Chart { series: vec![series("", Style::Line, &points)], ..Chart::default() };
    assert!(page(vec![Block::Chart(chart)]).len() < 50_000);
}

#[test]
fn a_command_in_backticks_is_set_as_code() {
    let page = page(vec![Block::Note("Try `plylab <x>` now".into())]);
    assert!(page.contains("Try <code>plylab &lt;x&gt;</code> now"));
}
