//! Makes the run of a step, on a thread of its own: builds, checks, and whose fault a failure is.

mod shared;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::policy::{Entry, Step, StepKind};
use super::{ChangeId, NAMES_SHOWN};
use crate::build::hash_of;
use crate::control::Control;
use crate::game::EngineSpec;
use crate::input::words::some_of;
use crate::request::{EngineSetting, TestSpec, Tokens};
use crate::run::experiment::Settings;
use crate::run::{
    self, Ended, Launch, NewRun, Spec, StoppedRun, engines, is_trouble_with_the_machine,
};
use crate::store::{DATABASE, Reader};

pub enum Prepared {
    New(Box<NewRun>),
    Stopped(Box<StoppedRun>),
    /// It was played to its end, and the queue has not taken note.
    Finished(Box<Ended>),
    Found(Finding),
}

/// Why a step is not played as it was planned.
pub enum Finding {
    /// Its only change cannot be built or started.
    Failed(String),
    /// The same for one of a group.
    Unprepared(ChangeId),
    Clashes(Vec<([ChangeId; 2], String)>),
    /// The builds of these changes would cost more than sharing saves.
    SlowBuilds(Vec<ChangeId>),
    /// Both sides of a recheck build to the bytes that have passed before.
    BuildsAsBefore,
}

/// What a preparation knows of the queue beside its step.
pub struct Surroundings {
    /// The step's folder, from the working folder.
    pub dir: PathBuf,
    /// The baseline's ref.
    pub baseline_name: Option<String>,
    /// The winners that both sides have.
    pub on_top_of: String,
    pub core_seconds_a_pair: f64,
}

impl Step {
    pub fn prepare(&self, around: &Surroundings, control: &Control) -> Result<Prepared> {
        let prepared = match self.kind {
            _ if around.dir.join(DATABASE).exists() => self.open(&around.dir, control),
            StepKind::Alone { .. } => self.prepare_test(around, control),
            _ => self.prepare_shared(around, control),
        };
        prepared.with_context(|| format!("cannot play {}", self.title()))
    }

    /// As in "a, b at short".
    pub fn title(&self) -> String {
        let names = Vec::from_iter(self.entries.iter().map(|entry| entry.change.name.as_str()));
        format!("{} at {}", some_of(&names, NAMES_SHOWN), self.stage.name)
    }

    /// Gives an ordinary test today's caps, when it has `counted` pairs.
    pub fn set_caps(&self, settings: &mut Settings, counted: u64) {
        if let StepKind::Alone { .. } = self.kind {
            let pairs = self.stage.pair_cap().into_iter().chain(self.pause_at).min();
            settings.games = pairs.map(|pairs| 2 * pairs.max(counted));
            settings.seconds = self.stage.seconds_cap();
        }
    }

    fn open(&self, dir: &Path, control: &Control) -> Result<Prepared> {
        let counted = Reader::open(dir)?.header()?.standing.counted;
        let (games, session) = (&self.stage.spec.test.games, &self.stage.spec.test.run.session);
        let book = games.book_file().filter(|_| self.has_todays_book()).map(std::path::absolute);
        let book = book.transpose()?;
        let change = |settings: &mut Settings| {
            self.set_caps(settings, counted);
            if let Some((stored, path)) = settings.book.as_mut().zip(book) {
                stored.path = Some(path);
            }
            if let StepKind::Alone { .. } = self.kind {
                settings.max_faults = session.max_faults.get().unwrap_or(settings.max_faults);
            }
        };
        Ok(match StoppedRun::open_with(dir, change, control)? {
            Ok(stopped) => Prepared::Stopped(stopped.into()),
            Err(ended) => Prepared::Finished(ended.into()),
        })
    }

    fn has_todays_book(&self) -> bool {
        let [then, now] = [&self.entries[0].test.terms, self.stage.terms(false)];
        then.settings.get("book") == now.settings.get("book")
    }

    /// The stage's test with the first entry's seed and bounds, and with no engines yet.
    fn test_spec(&self) -> TestSpec {
        let (mut spec, test) = (self.stage.spec.test.clone(), &self.entries[0].test);
        spec.games.seed = Some(test.seed).into();
        spec.sprt.bounds = Some((test.terms.sprt.elo0, test.terms.sprt.elo1)).into();
        if test.matchup.baseline.commit.is_some() {
            spec.run.each.tokens = spec.run.each.tokens.without(EngineSetting::is_git);
        }
        spec
    }

    fn prepare_test(&self, around: &Surroundings, control: &Control) -> Result<Prepared> {
        let Entry { change, test, tokens } = &self.entries[0];
        let mut spec = self.test_spec();
        [spec.candidate, spec.baseline] = tokens.clone();
        spec.candidate.set(EngineSetting::Name(change.name.clone()));
        let has_name = spec.run.each.tokens.has(EngineSetting::is_name);
        let revision = around.baseline_name.as_ref().zip(test.matchup.baseline.commit.as_ref());
        let name = match revision.filter(|_| !has_name) {
            _ if !around.on_top_of.is_empty() => {
                Some(format!("baseline + {:.80}", around.on_top_of))
            }
            revision => revision.map(|(git, commit)| format!("{git:.80}@{commit:.7}")),
        };
        if let Some(name) = name {
            spec.baseline.set(EngineSetting::Name(name));
        }
        let quiet = Control::new(control.cancel.clone(), drop);
        let prepared =
            change.check_files(|file| hash_of(file).ok()).and_then(|()| spec.prepare(control));
        let mut new = match prepared {
            Ok(new) => new,
            Err(error) => return self.blame(error, &spec, around, &quiet),
        };
        if let StepKind::Alone { passed_before: Some(before) } = &self.kind
            && builds_as_before(new.run.settings.engines(), before, &spec, &quiet)
        {
            return Ok(Prepared::Found(Finding::BuildsAsBefore));
        }
        self.set_caps(&mut new.run.settings, 0);
        new.run = run::Run::new(new.run.settings, PathBuf::new())?;
        new.out = Some(around.dir.clone());
        Ok(Prepared::New(new.into()))
    }

    /// A missing book or a baseline that does not build would otherwise fail every change in turn.
    fn blame(
        &self,
        error: anyhow::Error,
        spec: &TestSpec,
        around: &Surroundings,
        control: &Control,
    ) -> Result<Prepared> {
        control.cancel.check()?;
        if is_trouble_with_the_machine(&error) {
            return Err(error);
        }
        self.launch_baseline(spec, control)?;
        let why = match around.on_top_of.as_str() {
            "" => format!("{error:#}"),
            ahead => format!("on top of {ahead}, {error:#}"),
        };
        Ok(Prepared::Found(Finding::Failed(why)))
    }

    fn launch_baseline<'a>(&self, spec: &'a TestSpec, control: &Control) -> Result<Launch<'a>> {
        Launch::of_games(&spec.run, &spec.games, std::slice::from_ref(&spec.baseline), control)
            .with_context(|| {
                format!("stage {} cannot be played even by the baseline", self.stage.name)
            })
    }
}

/// An earlier engine that no longer builds is not the same.
fn builds_as_before(
    now: &[EngineSpec],
    before: &[Tokens; 2],
    spec: &TestSpec,
    control: &Control,
) -> bool {
    now.iter().zip(before).rev().all(|(now, tokens)| {
        let launch =
            Launch::of_games(&spec.run, &spec.games, std::slice::from_ref(tokens), control);
        launch.is_ok_and(|mut launch| {
            let both = [now.clone(), launch.setup.engines.remove(0)];
            both[0].commit() == both[1].commit()
                || engines::is_same_build(&both, control).is_ok_and(|is_same| is_same)
        })
    })
}
