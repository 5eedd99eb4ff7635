//! What the tests share.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "for tests that need Linux"))]

pub mod background;
pub mod branches;
#[cfg(unix)]
pub mod built;
pub mod common;
pub mod git;
pub mod mock;
pub mod planted;
pub mod queued;
#[cfg(target_os = "linux")]
pub mod relay;
pub mod tuning;
