//! `plylab sweep` as an experiment.
