//! A chart of lines and dots, apart from how it is drawn.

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

#[derive(Clone, Debug)]
pub struct Series {
    pub name: String,
    pub style: Style,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// Errors show as a band.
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

impl Point {
    pub fn at(x: f64, y: f64) -> Self {
        Self { x, y, error: None }
    }
}

impl Chart {
    pub fn new(title: impl Into<String>, x_label: &str, y_label: &str) -> Self {
        let [x_label, y_label] = [x_label, y_label].map(String::from);
        Self { title: title.into(), x_label, y_label, ..Self::default() }
    }

    /// A dot with its error bar for each category that has a figure.
    pub fn by_category(
        mut self,
        figures: impl IntoIterator<Item = (String, Option<f64>, Option<f64>)>,
    ) -> Self {
        let mut points = Vec::new();
        for (place, (category, y, error)) in figures.into_iter().enumerate() {
            self.categories.push(category);
            points.extend(y.map(|y| Point { x: place as f64, y, error }));
        }
        let name = self.y_label.clone();
        self.dots(&name, points)
    }

    pub fn line(mut self, name: &str, points: impl IntoIterator<Item = Point>) -> Self {
        let points = Vec::from_iter(points);
        self.series.push(Series { name: name.into(), style: Style::Line, points });
        self
    }

    pub fn dots(mut self, name: &str, points: impl IntoIterator<Item = Point>) -> Self {
        let points = Vec::from_iter(points);
        self.series.push(Series { name: name.into(), style: Style::Dots, points });
        self
    }

    pub fn level(mut self, name: &str, y: f64) -> Self {
        self.levels.push((name.into(), y));
        self
    }
}
