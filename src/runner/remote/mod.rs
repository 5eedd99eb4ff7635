//! Plays on other machines, through workers.
