//! Lines and dots with their errors, as inline SVG.

use maud::{Markup, PreEscaped, html};
use plotters::coord::cartesian::Cartesian2d;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{Axis, coordinate};
use crate::render::{Chart, Series, Style, printable};

/// plotters rounds to whole units, so the picture is drawn larger than any screen shows it.
const SIZE: (u32, u32) = (1680, 1000);
/// About 11 pixels when the picture is as narrow as a phone.
const FONT: (&str, u32) = ("sans-serif", 66);
const STROKE: u32 = 7;
/// More points than this add weight to the page and nothing to the eye.
const MAX_POINTS: usize = 800;
/// Mid tones, which read on both a light and a dark page.
const GREY: RGBColor = RGBColor(128, 134, 145);
const COLOURS: [RGBColor; 8] = [
    RGBColor(59, 130, 226),
    RGBColor(226, 125, 40),
    RGBColor(32, 160, 120),
    RGBColor(204, 88, 160),
    RGBColor(140, 110, 225),
    RGBColor(176, 150, 30),
    RGBColor(40, 168, 196),
    RGBColor(220, 80, 80),
];

type Plot<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>;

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
    let svg = marks.iter().any(|it| !it.is_empty()).then(|| draw(chart, &marks).ok()).flatten();
    html! {
        figure.chart {
            figcaption { (printable(&chart.title)) }
            @if let Some(svg) = svg {
                .axis { (printable(&chart.y_label)) }
                div role="img" aria-label=(printable(&chart.title)) { (PreEscaped(svg)) }
                .axis.across { (printable(&chart.x_label)) }
                @if chart.series.len() > 1 { (legend(&chart.series)) }
            } @else {
                p.axis { "Nothing to draw yet." }
            }
        }
    }
}

fn legend(series: &[Series]) -> Markup {
    html! {
        ul.legend { @for (series, RGBColor(r, g, b)) in series.iter().zip(COLOURS.iter().cycle()) {
            li { i style=(format!("background:rgb({r},{g},{b})")) {} (printable(&series.name)) }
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

fn draw(chart: &Chart, marks: &[Vec<Mark>]) -> anyhow::Result<String> {
    let (x, y) = axes(chart, marks);
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        let mut plot = ChartBuilder::on(&area)
            .margin_top(40)
            .margin_right(60)
            .x_label_area_size(90)
            .y_label_area_size(180)
            .build_cartesian_2d(x.clone(), y.clone())?;
        plot.configure_mesh()
            .disable_x_mesh()
            .bold_line_style(GREY.mix(0.22).stroke_width(3))
            .axis_style(TRANSPARENT)
            .set_all_tick_mark_size(12)
            .label_style(FONT)
            .x_label_formatter(&|at| x.label(*at))
            .y_label_formatter(&|at| y.label(*at))
            .draw()?;
        draw_levels(&mut plot, chart)?;
        for ((series, marks), colour) in chart.series.iter().zip(marks).zip(COLOURS.iter().cycle())
        {
            if series.style == Style::Line && marks.len() > 1 {
                draw_line(&mut plot, marks, *colour)?;
            } else {
                draw_dots(&mut plot, marks, *colour)?;
            }
        }
        area.present()?;
    }
    Ok(svg)
}

fn draw_levels(plot: &mut Plot, chart: &Chart) -> anyhow::Result<()> {
    let across = plot.x_range();
    let font = TextStyle::from(FONT).pos(Pos::new(HPos::Left, VPos::Bottom));
    for (name, level) in &chart.levels {
        let Some(y) = coordinate(*level, chart.log_y) else { continue };
        let ends = [(across.start, y), (across.end, y)];
        plot.draw_series(DashedLineSeries::new(ends, 24, 18, GREY.stroke_width(4)))?;
        let label = Text::new(printable(name), (12, -4), font.clone());
        plot.draw_series([EmptyElement::at(ends[0]) + label])?;
    }
    Ok(())
}

fn draw_line(plot: &mut Plot, marks: &[Mark], colour: RGBColor) -> anyhow::Result<()> {
    if marks.iter().any(|mark| mark.low != mark.high) {
        let upper = marks.iter().map(|mark| (mark.x, mark.high));
        let band: Vec<_> = upper.chain(marks.iter().rev().map(|mark| (mark.x, mark.low))).collect();
        plot.draw_series([Polygon::new(band, colour.mix(0.16))])?;
    }
    let line = marks.iter().map(|mark| (mark.x, mark.y));
    plot.draw_series(LineSeries::new(line, colour.stroke_width(STROKE)))?;
    Ok(())
}

fn draw_dots(plot: &mut Plot, marks: &[Mark], colour: RGBColor) -> anyhow::Result<()> {
    let bar = |mark: &Mark| {
        let ends = [(mark.x, mark.low), (mark.x, mark.high)];
        PathElement::new(ends, colour.mix(0.6).stroke_width(STROKE))
    };
    plot.draw_series(marks.iter().filter(|mark| mark.low != mark.high).map(bar))?;
    plot.draw_series(
        marks.iter().map(|it| Circle::new((it.x, it.y), 2 * STROKE, colour.filled())),
    )?;
    Ok(())
}
