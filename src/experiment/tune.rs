//! `plylab tune` as an experiment.
