//! `plylab sweep` as an experiment.

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Plan {}
