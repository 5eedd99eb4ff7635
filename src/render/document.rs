//! What a report says, apart from how any format shows it.
//!
//! Every string is plain text that may come from a user; each format escapes it.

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

#[derive(Clone, Debug)]
pub enum Block {
    Paragraph(String),
    /// A caveat that the reader should not skip.
    Note(String),
    /// Lines to copy as they are: a command, the block for a commit.
    Code(String),
    /// Long lines that stay folded until asked for, such as a transcript.
    Log {
        title: String,
        text: String,
    },
    Table(Table),
    /// Each link's text and its path from the page, in HTML only.
    Links(Vec<(String, String)>),
    /// Drawn in HTML only.
    Chart(Chart),
    /// Drawn in HTML only.
    Bars {
        title: String,
        bars: Vec<(String, f64)>,
    },
    HeatMap(HeatMap),
    /// Diagrams side by side; text formats give each caption and FEN.
    Boards(Vec<Board>),
}

/// Columns that hold only numbers are set flush right.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// On a narrow page each row wraps, with its column's name in each cell, and nothing scrolls.
    pub stacks: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub title: String,
    pub x_label: String,
    pub y_label: String,
    pub log_x: bool,
    pub log_y: bool,
    /// Names for x = 0, 1, 2 and so on, when the axis is not numeric.
    pub categories: Vec<String>,
    pub series: Vec<Series>,
    /// Labelled horizontal lines, such as the SPRT's bounds.
    pub levels: Vec<(String, f64)>,
}

#[derive(Clone, Debug, Default)]
pub struct Series {
    pub name: String,
    pub style: Style,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Style {
    /// Errors show as a band.
    #[default]
    Line,
    /// Errors show as bars.
    Dots,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub error: Option<f64>,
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

impl Section {
    pub fn new(heading: impl Into<String>, blocks: Vec<Block>) -> Self {
        Self { heading: heading.into(), blocks }
    }
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = impl Into<String>>) {
        self.rows.push(row.into_iter().map(Into::into).collect());
    }
}
