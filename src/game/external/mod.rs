//! A UCI program as a player.
