//! Counts an engine's mates as `vondele/matetrack` does.

use serde::Serialize;

use super::experiment::SuiteRun;

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Mates<'a> {
    /// The positions that ask for a mate.
    pub total: u64,
    /// Those in which its last score was an exact mate for the right side, and in which that had
    /// the file's distance.
    pub found: u64,
    pub best: u64,
    /// All positions in which it gave a mate to the wrong side, or ended with one that is refuted.
    pub wrong: u64,
    #[serde(skip)]
    pub wrong_ids: Vec<&'a str>,
    /// Either the file or the engine has the distance of these wrong.
    #[serde(skip)]
    pub shorter_ids: Vec<&'a str>,
}

impl SuiteRun {
    pub fn mates(&self, engine: usize) -> Mates<'_> {
        let mut mates = Mates::default();
        for (problem, attempts) in self.rows() {
            let claims = attempts[engine].mates;
            let mut is_wrong = claims.is_refuted;
            if let Some(known) = problem.mate {
                let found = claims.last.filter(|it| it.signum() == known.signum() && !is_wrong);
                mates.total += 1;
                mates.found += u64::from(found.is_some());
                mates.best += u64::from(found == Some(known));
                if found.is_some_and(|it| it.abs() < known.abs()) {
                    mates.shorter_ids.push(&problem.id);
                }
                is_wrong |= if known > 0 { claims.any_against } else { claims.any_for };
            }
            mates.wrong += u64::from(is_wrong);
            mates.wrong_ids.extend(is_wrong.then_some(problem.id.as_str()));
        }
        mates
    }
}
