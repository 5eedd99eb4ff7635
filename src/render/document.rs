//! What a report says, apart from how any format shows it.
//!
//! Every string is plain text that may come from a user; each format escapes it.

use super::{Chart, GameView, Table};

/// Text shows the headline and the summary alone; Markdown and HTML go on to the sections.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// What was asked, such as `r=3 against r=2`.
    pub title: String,
    /// The answer in one sentence.
    pub headline: String,
    pub tone: Tone,
    pub summary: Vec<Block>,
    pub sections: Vec<Section>,
    /// Whether it is still changing, so that its page reloads itself.
    pub reloads: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tone {
    Good,
    Bad,
    #[default]
    Neutral,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub heading: String,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, derive_more::From)]
pub enum Block {
    #[from]
    Paragraph(String),
    /// A caveat that the reader should not skip.
    Note(String),
    List(Vec<String>),
    /// Lines to copy as they are: a command, the block for a commit.
    Code(String),
    /// Long lines that stay folded until asked for, such as a transcript.
    Log {
        title: String,
        text: String,
    },
    #[from]
    Table(Table),
    /// Each link's text and its path from the page, in HTML only.
    Links(Vec<(String, String)>),
    /// Drawn in HTML only.
    #[from]
    Chart(Chart),
    /// Drawn in HTML only.
    Bars {
        title: String,
        bars: Vec<(String, f64)>,
    },
    HeatMap(HeatMap),
    /// Diagrams side by side; text formats give each caption and FEN.
    Boards(Vec<Board>),
    /// In HTML only.
    Games(Vec<GameView>),
}

#[derive(Clone, Debug, Default)]
pub struct HeatMap {
    pub title: String,
    pub row_label: String,
    pub column_label: String,
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// `cells[row][column]`; `None` stays blank.
    pub cells: Vec<Vec<Option<f64>>>,
    /// The values at the two ends of the colour scale; one that spans zero has two hues.
    pub range: (f64, f64),
    pub decimals: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Board {
    pub fen: String,
    pub caption: String,
    /// Moves in UCI form to draw as arrows.
    pub arrows: Vec<(String, Tone)>,
}

impl Document {
    pub fn new(title: impl Into<String>, headline: String) -> Self {
        Self { title: title.into(), headline, ..Self::default() }
    }

    pub fn tone(self, tone: impl Into<Tone>) -> Self {
        Self { tone: tone.into(), ..self }
    }

    pub fn block(self, block: impl Into<Block>) -> Self {
        self.blocks([block])
    }

    /// Adds to the summary those that are not empty.
    pub fn blocks(mut self, blocks: impl IntoIterator<Item: Into<Block>>) -> Self {
        self.summary.extend(filled(blocks));
        self
    }

    pub fn notes(self, notes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.blocks(notes.into_iter().map(|note| Block::Note(note.into())))
    }

    pub fn section(self, heading: &str, blocks: impl IntoIterator<Item: Into<Block>>) -> Self {
        self.sections([Section::new(heading, blocks)])
    }

    /// Adds those that are not empty.
    pub fn sections(mut self, sections: impl IntoIterator<Item = Section>) -> Self {
        self.sections.extend(sections.into_iter().filter(|section| !section.blocks.is_empty()));
        self
    }
}

impl Section {
    pub fn new(heading: impl Into<String>, blocks: impl IntoIterator<Item: Into<Block>>) -> Self {
        Self { heading: heading.into(), blocks: filled(blocks).collect() }
    }
}

fn filled(blocks: impl IntoIterator<Item: Into<Block>>) -> impl Iterator<Item = Block> {
    blocks.into_iter().map(Into::into).filter(|block| match block {
        Block::Table(table) => !table.rows.is_empty(),
        Block::Bars { bars, .. } => !bars.is_empty(),
        _ => true,
    })
}
