//! A document as one page that needs no network, and a script only to step through games.

mod axis;
mod board;
mod chart;
mod games;
mod heat_map;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use xxhash_rust::xxh3::xxh3_128;

use super::cells::{cell, numeric_columns, printable_lines};
use super::{Block, Document, Table, Tone, printable};
use crate::input::words;

/// Should any text ever get past the escaping, the browser still runs and fetches nothing of it.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

const RELOAD_SECONDS: u32 = 5;

pub fn html(document: &Document) -> String {
    let main = html! {
        main {
            header {
                h1 { (printable(&document.title)) }
                p.verdict.(tone_class(document.tone)) { (prose(&document.headline)) }
            }
            (blocks(&document.summary))
            @for section in document.sections.iter().filter(|it| !it.blocks.is_empty()) {
                section { h2 { (printable(&section.heading)) } (blocks(&section.blocks)) }
            }
            footer { "plylab " (env!("CARGO_PKG_VERSION")) }
        }
    };
    let mut all = document.sections.iter().flat_map(|it| &it.blocks).chain(&document.summary);
    let has_games = all.any(|block| matches!(block, Block::Games(games) if !games.is_empty()));
    // No text can know the hash of the page that holds it.
    let nonce = has_games.then(|| format!("{:x}", xxh3_128(main.0.as_bytes())));
    let scripts = nonce.as_ref().map_or(String::new(), |it| format!("; script-src 'nonce-{it}'"));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content={ (POLICY) (scripts) };
                @if document.reloads { meta http-equiv="refresh" content=(RELOAD_SECONDS); }
                link rel="icon" href="data:,";
                title { (printable(&document.title)) " · plylab" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                (main)
                @if let Some(nonce) = nonce { script nonce=(nonce) { (PreEscaped(games::SCRIPT)) } }
            }
        }
    };
    page.into_string()
}

fn tone_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Good => "good",
        Tone::Bad => "bad",
        Tone::Neutral => "neutral",
    }
}

/// Pictures that follow one another stand side by side where there is room.
fn blocks(blocks: &[Block]) -> Markup {
    let is_picture = |block: &Block| matches!(block, Block::Chart(_) | Block::Bars { .. });
    html! {
        @for run in blocks.chunk_by(|a, b| is_picture(a) && is_picture(b)) {
            @if is_picture(&run[0]) {
                .pictures { @for picture in run { (block(picture)) } }
            } @else {
                (block(&run[0]))
            }
        }
    }
}

fn block(block: &Block) -> Markup {
    match block {
        Block::Paragraph(text) => html! { p { (prose(text)) } },
        Block::Note(text) => html! { p.note { (prose(text)) } },
        Block::Code(text) => html! { pre { (printable_lines(text)) } },
        Block::Log { title, text } => html! {
            details { summary { (printable(title)) } pre { (printable_lines(text)) } }
        },
        Block::List(items) => html! { ul { @for item in items { li { (prose(item)) } } } },
        Block::Games(all) => games::games(all),
        Block::Table(rows) => table(rows),
        Block::Links(links) => html! {
            ul { @for (text, path) in links { li { a href=(format!("./{path}")) { (printable(text)) } } } }
        },
        Block::Chart(chart) => chart::chart(chart),
        Block::Bars { title, bars: values } => bars(title, values),
        Block::HeatMap(map) => heat_map::heat_map(map),
        Block::Boards(boards) => html! { .boards { @for it in boards { (board::board(it)) } } },
    }
}

/// Text between backticks is a command or a key. An odd backtick is left as it is.
fn prose(text: &str) -> Markup {
    let text = printable_lines(text);
    let is_paired = text.matches('`').count().is_multiple_of(2);
    html! {
        @if is_paired {
            @for (index, piece) in text.split('`').enumerate() {
                @if index % 2 == 1 { code { (piece) } } @else { (piece) }
            }
        } @else { (text) }
    }
}

fn table(table: &Table) -> Markup {
    let columns = numeric_columns(table).into_iter().enumerate();
    let classes: Vec<_> = columns.map(|(at, numeric)| (at, numeric.then_some("number"))).collect();
    let name = |at| table.stacks.then(|| printable(cell(&table.header, at)));
    html! {
        .scroll { table class=[table.stacks.then_some("stacks")] {
            @if table.header.iter().any(|name| !name.is_empty()) {
                thead { tr { @for &(at, class) in &classes {
                    th class=[class] { (printable(cell(&table.header, at))) }
                } } }
            }
            tbody { @for row in &table.rows {
                tr { @for &(at, class) in &classes {
                    td class=[class] data-name=[name(at)] { (printable(cell(row, at))) }
                } }
            } }
        } }
    }
}

fn bars(title: &str, bars: &[(String, f64)]) -> Markup {
    let bars = || bars.iter().filter(|(_, value)| value.is_finite());
    let longest = bars().map(|(_, value)| value.abs()).fold(f64::MIN_POSITIVE, f64::max);
    html! {
        figure {
            figcaption { (printable(title)) }
            .bars { @for (name, value) in bars() {
                span { (printable(name)) }
                span { i.negative[*value < 0.0] style=(format!("width:{:.1}%", value.abs() / longest * 100.0)) {} }
                span.number { (bar_figure(*value)) }
            } }
        }
    }
}

fn bar_figure(value: f64) -> String {
    if value >= 1000.0 { words::count(value.round() as u64) } else { axis::trimmed(value, 2) }
}

#[cfg(test)]
mod tests;
