//! Turns Ctrl-C, SIGTERM and a closed terminal into a request to stop in good order.

use std::sync::LazyLock;

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag::register;

use super::output;
use crate::control::{Cancel, Control};

static INTERRUPTED: LazyLock<Cancel> = LazyLock::new(Cancel::default);

/// As [`output::control`], but from now on a signal cancels the work and no longer ends the process.
pub fn control(quiet: bool) -> Result<Control> {
    register(SIGINT, INTERRUPTED.flag().clone())?;
    register(SIGTERM, INTERRUPTED.flag().clone())?;
    #[cfg(unix)]
    {
        if !is_ignored(libc::SIGHUP) {
            register(libc::SIGHUP, INTERRUPTED.flag().clone())?;
        }
        // Past a file size limit the write then fails as on a full disk, where it would kill us.
        register(libc::SIGXFSZ, std::sync::Arc::default())?;
    }
    let mut control = output::control(quiet);
    control.cancel = INTERRUPTED.clone();
    Ok(control)
}

pub fn interrupted() -> bool {
    INTERRUPTED.is_set()
}

/// `nohup` asks for a run to outlive its terminal by ignoring the signal; a handler would undo it.
#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
