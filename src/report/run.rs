//! A run as it stands, live or replayed from its store, and its whole report.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{Block, Report, Section, Study, Table, command, engines, faults, study, words};
use crate::experiment::{Fold, Ledger, Settings};
use crate::stats::Verdict;
use crate::store::{Reader, Standing};

pub struct Run {
    pub settings: Settings,
    pub dir: PathBuf,
    pub fold: Fold<dyn Study>,
    /// Time spent playing, pauses apart.
    pub seconds: f64,
    pub is_playing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Finished,
    /// `--for` has run out.
    OutOfTime,
    Playing,
    /// Interrupted or broken off; `resume` goes on.
    Stopped,
}

impl Run {
    pub fn new(settings: Settings, dir: PathBuf) -> Result<Self> {
        let fold = Fold::new(study::start(&settings)?, settings.engines().len());
        Ok(Self { settings, dir, fold, seconds: 0.0, is_playing: false })
    }

    pub fn load(store: &Reader) -> Result<Self> {
        Self::load_with(store, |_| {})
    }

    /// Replays the stored results, under settings that `change` may first have given higher caps.
    pub fn load_with(store: &Reader, change: impl FnOnce(&mut Settings)) -> Result<Self> {
        let header = store.header()?;
        let mut settings: Settings = serde_json::from_str(&header.settings).with_context(|| {
            format!(
                "cannot read the settings of {}; is it from a newer plylab?",
                store.dir().display()
            )
        })?;
        drop(header.settings);
        let stored_cap = settings.games;
        change(&mut settings);
        let mut run = Self::new(settings, store.dir().to_path_buf())?;
        run.seconds = header.standing.seconds;
        store.outcomes(|job, outcome| {
            run.fold.put(job, outcome);
            while run.fold.count().with_context(|| store.damaged())?.is_some() {}
            Ok(())
        })?;
        let (found, counted) = (run.ledger().jobs, header.standing.counted);
        ensure!(
            found >= counted || run.settings.games == stored_cap,
            "--games is below the {} games that the run has played; it can only raise the cap",
            2 * counted
        );
        ensure!(found >= counted, "{}: {found} of its {counted} results are left", store.damaged());
        Ok(run)
    }

    pub fn ledger(&self) -> &Ledger {
        &self.fold.ledger
    }

    pub fn standing(&self) -> Standing {
        Standing { counted: self.ledger().jobs, seconds: self.seconds }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.fold.experiment.verdict()
    }

    pub fn state(&self) -> State {
        if self.fold.experiment.is_finished() {
            State::Finished
        } else if self.settings.seconds.is_some_and(|cap| self.seconds >= cap) {
            State::OutOfTime
        } else if self.is_playing {
            State::Playing
        } else {
            State::Stopped
        }
    }

    /// The command that goes on with the run, without any new cap.
    pub fn resume_command(&self) -> String {
        shell_words::join(["plylab", "resume", &self.dir.to_string_lossy()])
    }

    pub fn report(&self, store: &Reader) -> Result<Report> {
        let mut report = self.fold.experiment.report(self);
        let Report { document, json, .. } = &mut report;
        document.summary.extend(faults::summary(self));
        document.sections.extend(engines::sections(self));
        document.sections.extend(self.endings());
        document.sections.extend(faults::section(self, store)?);
        document.sections.push(self.facts());
        json.entry("games").or_insert(json!(self.ledger().games));
        let shared = [
            ("faults", faults::json(self)),
            ("speeds", engines::speeds_json(self)),
            ("state", json!(self.state())),
            ("seconds", json!(self.seconds)),
            ("seed", json!(self.settings.seed)),
            ("digest", json!(self.ledger().digest())),
            ("run_dir", json!(self.dir.to_string_lossy())),
        ];
        json.extend(shared.map(|(key, value)| (key.to_string(), value)));
        Ok(report)
    }

    pub fn write_json(&self, report: &Report, out: &mut dyn Write) -> Result<()> {
        self.fold.experiment.write_json(self, &report.json, out)?;
        Ok(writeln!(out)?)
    }

    fn endings(&self) -> Option<Section> {
        let mut bars: Vec<(String, f64)> = (self.ledger().endings.iter())
            .map(|(ending, &games)| (ending.name().replace('_', " "), games as f64))
            .collect();
        bars.sort_by(|a, b| b.1.total_cmp(&a.1));
        let blocks = (!bars.is_empty()).then(|| vec![Block::Bars { title: "Games".into(), bars }]);
        Some(Section::new("How the games ended", blocks?))
    }

    fn facts(&self) -> Section {
        let settings = &self.settings;
        let mut table = Table::new(["Fact", "Value"]);
        table.push(["started", &settings.started]);
        table.push(["playing time", &words::duration(self.seconds)]);
        if let Some(book) = &settings.book {
            table.push(["book", &format!("{}, {}", book.name(), words::many(book.len, "opening"))]);
        }
        table.push(["seed", &settings.seed.to_string()]);
        table.push(["digest", &self.ledger().digest()]);
        table.push(["plylab", &settings.version]);
        let timed = settings.engines().iter().any(|engine| engine.limit.is_timed());
        let promise = if timed {
            "This repeats the run, though under a clock no two runs play the same games:"
        } else {
            "This repeats the run; deterministic engines play the same games again:"
        };
        let command = command::repeat(settings, self.fold.experiment.arguments(settings));
        let blocks = [Block::Table(table), Block::Paragraph(promise.into()), Block::Code(command)];
        Section::new("The run", blocks.into())
    }
}
