//! Turns Ctrl-C, SIGTERM and a closed terminal into a request to stop in good order.

use std::sync::LazyLock;

use anyhow::Result;

use super::output;
use crate::control::{Cancel, Control};

static INTERRUPTED: LazyLock<Cancel> = LazyLock::new(Cancel::default);

/// As [`output::control`], but from now on a signal cancels the work and no longer ends the process.
pub fn control(quiet: bool) -> Result<Control> {
    catch_signals()?;
    let mut control = output::control(quiet);
    control.cancel = INTERRUPTED.clone();
    Ok(control)
}

pub fn interrupted() -> bool {
    INTERRUPTED.is_set()
}

#[cfg(unix)]
fn catch_signals() -> std::io::Result<()> {
    use signal_hook::flag::register;

    register(libc::SIGINT, INTERRUPTED.flag().clone())?;
    register(libc::SIGTERM, INTERRUPTED.flag().clone())?;
    if !is_ignored(libc::SIGHUP) {
        register(libc::SIGHUP, INTERRUPTED.flag().clone())?;
    }
    // Past a file size limit the write then fails as on a full disk, where it would kill us.
    register(libc::SIGXFSZ, std::sync::Arc::default()).map(drop)
}

#[cfg(windows)]
fn catch_signals() -> std::io::Result<()> {
    use windows_sys::Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};

    /// It has a thread of its own. When the window is closed, Windows ends the process as soon as
    /// this returns, or else after some seconds.
    extern "system" fn handle(event: u32) -> i32 {
        INTERRUPTED.flag().store(true, std::sync::atomic::Ordering::SeqCst);
        if event >= CTRL_CLOSE_EVENT {
            std::thread::sleep(std::time::Duration::from_secs(60));
        }
        1
    }

    // SAFETY: the handler has the signature that Windows calls, and lives as long as the process.
    match unsafe { SetConsoleCtrlHandler(Some(handle), 1) } {
        0 => Err(std::io::Error::last_os_error()),
        _ => Ok(()),
    }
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
