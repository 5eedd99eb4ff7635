//! `plylab gate` as an experiment.
