//! Shows how a run stands: a bar on a terminal, and a plain line now and then anywhere else.

use std::time::{Duration, Instant};

use console::style;
use indicatif::{ProgressBar, ProgressStyle};

use super::output;
use crate::input::words;
use crate::render::{printable, text_table};
use crate::run::Run;
use crate::run::report::{Gauge, Status, engines, figures};

const REDRAW: Duration = Duration::from_millis(250);
/// Plain lines start this often and thin out to `SLOWEST_LINE`, so that a night's log stays short.
const FIRST_LINE: Duration = Duration::from_secs(5);
const SLOWEST_LINE: Duration = Duration::from_secs(300);
const STEPS: f64 = 1000.0;

pub struct Progress {
    /// `None` where there is no terminal.
    bar: Option<ProgressBar>,
    began: Instant,
    next: Instant,
    jobs_before: u64,
}

impl Progress {
    pub fn start(run: &Run) -> Self {
        let (bar, began) = (output::new_bar(STEPS as u64), Instant::now());
        let next = if bar.is_some() { began } else { began + FIRST_LINE };
        Self { bar, began, next, jobs_before: run.totals().jobs }
    }

    pub fn show(&mut self, run: &Run) {
        if Instant::now() < self.next {
            return;
        }
        let status = run.fold.experiment.status();
        let line = self.line(run, &status);
        let wait = if let Some(bar) = &self.bar {
            draw(bar, &status, line);
            REDRAW
        } else {
            output::tell(match status.gauge {
                Gauge::Llr { llr, bounds } => {
                    format!("LLR {}  {line}", figures::llr(llr, bounds))
                }
                Gauge::Share(share) => format!("{:.0}%  {line}", (100.0 * share).floor()),
                Gauge::Endless => line,
            });
            (self.began.elapsed() / 2).clamp(FIRST_LINE, SLOWEST_LINE)
        };
        self.next = Instant::now() + wait;
    }

    fn line(&self, run: &Run, status: &Status) -> String {
        let totals = run.totals();
        let jobs_a_second =
            (totals.jobs - self.jobs_before) as f64 / self.began.elapsed().as_secs_f64();
        let (done, rate) = match run.settings.book {
            Some(_) => {
                (words::many(totals.games, "game"), format!("{:.1} games/s", 2.0 * jobs_a_second))
            }
            None => (words::many(totals.jobs, "position"), format!("{jobs_a_second:.1}/s")),
        };
        let by_jobs = status.jobs_left.map(|jobs| jobs / jobs_a_second);
        let by_cap = run.settings.seconds.map(|cap| cap - run.seconds);
        let left =
            by_jobs.into_iter().chain(by_cap).filter(|left| left.is_finite()).reduce(f64::min);
        let left = left.map(|seconds| format!("about {} left", words::duration(seconds.max(1.0))));
        let faults = Some(totals.fault_count()).filter(|&faults| faults > 0);
        let faults = faults.map(|faults| words::many(faults, "fault"));
        let parts = [Some(done), Some(printable(&status.figures)), Some(rate), left, faults];
        parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("  ")
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

pub fn introduction(run: &Run) -> String {
    let (settings, slots) = (&run.settings, run.slots);
    let names = match settings.plan.design() {
        Some(design) => design.names(design.all()),
        None => settings.engines().iter().map(|engine| engine.name.as_str()).collect(),
    };
    let seed = settings.book.as_ref().map(|_| format!(", seed {}", settings.seed));
    // Workers say how many they play as they join.
    let at_once = if slots > 0 { format!(", {slots} at once") } else { String::new() };
    format!(
        "{}: {}\n{}{at_once}{}; kept in {}\n",
        settings.plan.command(),
        names.join(" | "),
        engines::limits(run),
        seed.unwrap_or_default(),
        run.dir.display()
    )
}

fn draw(bar: &ProgressBar, status: &Status, line: String) {
    let (template, marks, share) = match status.gauge {
        Gauge::Llr { llr, bounds: (lower, upper) } => {
            let reject = style(format!("reject {lower:.2}")).red().for_stderr();
            let accept = style(format!("{upper:.2} accept")).green().for_stderr();
            let template =
                format!("{reject} ├{{bar:36}}┤ {accept}  LLR {:+.2}", words::Figure(llr));
            (template, "─●─", ((llr - lower) / (upper - lower)).clamp(0.001, 0.999))
        }
        Gauge::Share(share) => ("{bar:50.cyan/dim} {percent}%".into(), "━╸─", share),
        Gauge::Endless => ("{spinner} {elapsed_precise}".into(), "━─", 0.0),
    };
    let table = status.table.iter().map(text_table);
    if let Ok(style) = ProgressStyle::with_template(&format!("{template}\n{{msg}}")) {
        bar.set_style(style.progress_chars(marks));
    }
    bar.set_position((share * STEPS) as u64);
    bar.set_message([line].into_iter().chain(table).collect::<Vec<_>>().join("\n\n"));
}
