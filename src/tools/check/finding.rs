//! What a check can find, and which of it fails the engine.

use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct EngineFinding {
    /// What is wrong.
    pub kind: FindingKind,
    /// How often it was seen, a sentence on the first case, and that case's lines as in a transcript.
    pub count: u64,
    pub detail: String,
    pub lines: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[strum(serialize_all = "snake_case")]
pub enum FindingKind {
    Crash,
    NoReply,
    NoId,
    NoDefault,
    IllegalMove,
    CastlingNotation,
    ExtraBestmove,
    NoScore,
    MalformedInfo,
    IllegalPv,
    OverlongPv,
    FalseMate,
    IgnoresStop,
    IgnoresClock,
    IgnoresMovetime,
    IgnoresDepth,
    IgnoresNodes,
    KeepsState,
    UnstableBench,
    WrongBench,

    MalformedOption,
    ShortMatePv,
    BestmoveNotPv,
    EndsInfiniteSearch,
    BusyWhileSearching,
    OvershootsNodes,
    IgnoresQuit,
    SeveralThreads,
    NoBench,
    NoNodes,
    IllegalPonder,
}

impl FindingKind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The others are warnings: they cost no game and falsify no result.
    pub fn is_fault(self) -> bool {
        !matches!(
            self,
            Self::MalformedOption
                | Self::ShortMatePv
                | Self::BestmoveNotPv
                | Self::EndsInfiniteSearch
                | Self::BusyWhileSearching
                | Self::OvershootsNodes
                | Self::IgnoresQuit
                | Self::SeveralThreads
                | Self::NoBench
                | Self::NoNodes
                | Self::IllegalPonder
        )
    }
}

/// Keeps the first case of each kind, and counts the rest.
#[derive(Default)]
pub struct Findings(pub Vec<EngineFinding>);

impl Findings {
    pub fn add(&mut self, kind: FindingKind, detail: String, lines: Vec<String>) {
        match self.0.iter_mut().find(|finding| finding.kind == kind) {
            Some(finding) => finding.count += 1,
            None => self.0.push(EngineFinding { kind, detail, lines, count: 1 }),
        }
    }
}
