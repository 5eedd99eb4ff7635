//! What a fastchess command line asks of the output.

#[derive(Clone, Copy, Default)]
pub struct OutputStyle {
    pub cutechess: bool,
    /// In pairs, or in games under `cutechess`; 0 is only at the end.
    pub rating_interval: u64,
    pub score_interval: u64,
    /// In games; 0 is only at the end. `None` prints no tally of outcomes.
    pub outcome_interval: Option<u64>,
    pub hides_pentanomial: bool,
    /// `-debug`: every line to and from the engines is printed.
    pub shows_traffic: bool,
    /// `-show-latency`.
    pub logs_latency: bool,
    /// Play on after an engine has crashed or stalled.
    pub recover: bool,
    /// `-games 1`: each game has an opening of its own.
    pub single_games: bool,
    /// `-testEnv`: a worker of OpenBench or fishtest is calling.
    pub test_env: bool,
    pub checks_mate_pvs: bool,
}

impl OutputStyle {
    /// Whether the engines' principal variations are checked, and warned of.
    pub fn checks_lines(&self) -> bool {
        self.test_env || self.checks_mate_pvs
    }
}
