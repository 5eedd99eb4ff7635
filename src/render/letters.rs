//! Gives each long name in a document a letter, which a key below the headline explains.

use std::cmp::Reverse;

use super::{Block, Document, Table};

const LONGEST_NAME: usize = 32;

impl Document {
    /// Each name comes with its line of the key. Commands and transcripts stay as they are.
    pub fn with_letters(mut self, names: &[(&str, String)]) -> Self {
        let letters =
            ('A'..='Z').map(String::from).filter(|it| names.iter().all(|(name, _)| name != it));
        let long = names.iter().filter(|(name, _)| name.chars().count() > LONGEST_NAME);
        let mut key = Table::default();
        let mut lettered = Vec::new();
        for ((name, meaning), letter) in long.zip(letters) {
            key.push([&letter, meaning]);
            lettered.push((*name, letter));
        }
        // One name may be a part of another.
        lettered.sort_by_key(|(name, _)| Reverse(name.len()));

        let sections = self.sections.iter_mut().flat_map(|section| &mut section.blocks);
        let in_blocks = self.summary.iter_mut().chain(sections).flat_map(texts);
        for text in [&mut self.title, &mut self.headline].into_iter().chain(in_blocks) {
            for (name, letter) in &lettered {
                *text = text.replace(name, letter);
            }
        }
        self.summary.splice(..0, (!key.rows.is_empty()).then_some(Block::Table(key)));
        self
    }
}

fn texts(block: &mut Block) -> Vec<&mut String> {
    let mut texts = Vec::new();
    match block {
        // Between backticks there may be a command.
        Block::Paragraph(text) | Block::Note(text) if text.contains('`') => {}
        Block::Paragraph(text) | Block::Note(text) | Block::Log { title: text, .. } => {
            texts.push(text)
        }
        Block::List(items) => texts.extend(items),
        Block::Table(table) => {
            texts.extend(table.rows.iter_mut().flatten().chain(&mut table.header))
        }
        Block::Chart(chart) => {
            texts.extend([&mut chart.title, &mut chart.x_label, &mut chart.y_label]);
            texts.extend(
                chart.series.iter_mut().map(|it| &mut it.name).chain(&mut chart.categories),
            );
        }
        Block::Bars { title, bars } => {
            texts.extend(bars.iter_mut().map(|it| &mut it.0).chain([title]))
        }
        Block::HeatMap(map) => {
            texts.extend(map.rows.iter_mut().chain(&mut map.columns).chain([&mut map.title]))
        }
        Block::Boards(boards) => texts.extend(boards.iter_mut().map(|it| &mut it.caption)),
        Block::Games(games) => texts
            .extend(games.iter_mut().flat_map(|it| it.players.iter_mut().chain([&mut it.title]))),
        Block::Code(_) | Block::Links(_) => {}
    }
    texts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::text;

    #[test]
    fn only_long_names_get_letters_and_no_command_does() {
        let base = "textbook lmr.base=1.5 null_move.r=3";
        let more = format!("{base} ordering.killers=1");
        let document = Document::new("", format!("{more} beats {base} and A."))
            .block(Block::Code(format!("plylab uci {base}")))
            .with_letters(&[base, "A", &more].map(|name| (name, name.to_owned())));
        let expected = format!("C beats B and A.\n\nB  {base}\nC  {more}\n\nplylab uci {base}");
        assert_eq!(text(&document), expected);
    }
}
