//! `plylab suite` as an experiment.
