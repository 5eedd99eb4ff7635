//! A tuned LMR table: its heat maps before and after, and the formula nearest to it.

use serde::Serialize;

use crate::engine::{LmrFit, LmrReach, Params};
use crate::kinds::tune::experiment::Tune;
use crate::render::{Block, HeatMap};
use crate::run::Run;

pub const TABLE_FILE: &str = "lmr-table.csv";
const SHOWN: [u32; 12] = [2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64];

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TunedTable {
    /// The whole table as CSV, which `lmr.table=` reads.
    pub file: String,
    /// Those that the search reaches. No other cell has changed, unless its formula was tuned too.
    cells: Vec<TunedCell>,
    /// The formula that is nearest to it.
    formula: LmrFit,
    #[serde(skip)]
    pub csv: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct TunedCell {
    /// Its place, and its reduction in plies before and after.
    depth: u32,
    move_number: u32,
    start: f64,
    value: f64,
}

impl TunedTable {
    /// Of the very engines that the closing test plays; `None` if no table is tuned.
    pub fn new(tune: &Tune, run: &Run) -> Option<Self> {
        let reach: &LmrReach = &tune.plan.table.as_ref()?.reach;
        let [after, before] = tune.closing_seats().map(|seat| -> Option<Params> {
            let mut params = run.settings.engines()[seat.engine].params()?;
            seat.overrides.iter().try_for_each(|(key, value)| params.set(key, value)).ok()?;
            Some(params)
        });
        let (before, after) = (before?, after?);
        let cell = |[depth, move_number]: [u32; 2]| TunedCell {
            depth,
            move_number,
            start: before.lmr_table(depth, move_number),
            value: after.lmr_table(depth, move_number),
        };
        Some(Self {
            file: run.dir.join(TABLE_FILE).display().to_string(),
            cells: reach.cells().map(cell).collect(),
            formula: LmrFit::nearest(&after, reach)?,
            csv: after.lmr_csv() + "\n",
        })
    }

    pub fn summary(&self) -> [Block; 3] {
        let most = self.cells.iter().map(|it| it.start.max(it.value)).fold(0.0, f64::max);
        let formula = format!(
            "Blank cells were not reached, and are unchanged. The nearest formula, which was not \
             tested, is off by {:.2} plies: {}",
            self.formula.error,
            self.formula.tokens()
        );
        [
            self.map("LMR table before, in plies", (0.0, most), |it| rounded_down(it.start)),
            self.map("LMR table after, in plies", (0.0, most), |it| rounded_down(it.value)),
            formula.into(),
        ]
    }

    pub fn change(&self) -> Block {
        let most = self.cells.iter().map(|it| (it.value - it.start).abs()).fold(0.0, f64::max);
        self.map("The change, in plies", (-most, most), |it| it.value - it.start)
    }

    fn map(&self, title: &str, range: (f64, f64), figure: fn(&TunedCell) -> f64) -> Block {
        let shown = |place: fn(&TunedCell) -> u32| {
            let mut places = Vec::from_iter(self.cells.iter().map(place));
            places.sort_unstable();
            places.dedup();
            let ends = [places[0], places[places.len() - 1]];
            places.retain(|place| ends.contains(place) || SHOWN.contains(place));
            places
        };
        let (depths, numbers) = (shown(|it| it.depth), shown(|it| it.move_number));
        let at = |depth: u32, number: u32| {
            self.cells.iter().find(|it| (it.depth, it.move_number) == (depth, number)).map(figure)
        };
        let row = |&depth: &u32| numbers.iter().map(|&number| at(depth, number)).collect();
        Block::HeatMap(HeatMap {
            title: title.into(),
            row_label: "depth".into(),
            column_label: "move".into(),
            rows: depths.iter().map(u32::to_string).collect(),
            columns: numbers.iter().map(u32::to_string).collect(),
            cells: depths.iter().map(row).collect(),
            range,
            decimals: 1,
        })
    }
}

/// To a tenth. The search rounds down, so a cell that reduces no ply must not read 1.0.
fn rounded_down(plies: f64) -> f64 {
    (10.0 * plies + 1e-9).floor() / 10.0
}
