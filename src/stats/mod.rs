//! Statistics of game pairs: Elo, the SPRT, ratings.
