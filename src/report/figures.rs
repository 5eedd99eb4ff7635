//! The figures of a set of pairs, as JSON and as the block for a commit.
