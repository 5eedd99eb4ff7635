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

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, strum::Display)]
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

    // From here on they are warnings: they cost no game and falsify no result.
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
    pub fn is_fault(self) -> bool {
        self < Self::MalformedOption
    }
}
