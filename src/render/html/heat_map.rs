//! A grid of figures, each tinted by its size.

use maud::{Markup, html};

use crate::render::cells::heat_figure;
use crate::render::{HeatMap, printable};

/// The strongest tint under which the figures are still easy to read.
const FULL_TINT: f64 = 0.7;

pub fn heat_map(map: &HeatMap) -> Markup {
    html! {
        figure {
            figcaption { (printable(&map.title)) }
            .axis { "Rows: " (printable(&map.row_label)) ". Columns: " (printable(&map.column_label)) "." }
            .scroll { table.heat {
                thead { tr { td {} @for name in &map.columns { th { (printable(name)) } } } }
                tbody { @for (name, cells) in map.rows.iter().zip(&map.cells) {
                    tr {
                        th { (printable(name)) }
                        @for &value in cells {
                            td style=[value.and_then(|it| tint(it, map.range))] { (heat_figure(map, value)) }
                        }
                    }
                } }
            } }
        }
    }
}

/// Blue above zero and orange below, which people with the common colour blindness tell apart.
fn tint(value: f64, (low, high): (f64, f64)) -> Option<String> {
    let (hue, share) = if low < 0.0 && high > 0.0 {
        (if value < 0.0 { "e27d28" } else { "3b82e2" }, value.abs() / high.max(-low))
    } else {
        ("3b82e2", (value - low) / (high - low))
    };
    let opacity = (share.clamp(0.0, 1.0) * FULL_TINT * 255.0) as u8;
    share.is_finite().then(|| format!("background:#{hue}{opacity:02x}"))
}
