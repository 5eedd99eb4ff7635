//! Job objects and the shell on Windows.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::{from_ref, null};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    BELOW_NORMAL_PRIORITY_CLASS, CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, SetPriorityClass,
};

use super::CpuTime;

/// A command that runs `line` in the platform's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    // With /S, cmd strips the outer quotes and leaves the rest as the user wrote it.
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{line}\""));
    command
}

/// A job that kills its processes when its only handle closes, as it does however plylab ends.
pub struct Container {
    job: OwnedHandle,
}

impl Container {
    /// The child is suspended until it has joined the job, so that it can start nothing outside.
    pub fn spawn(command: &mut Command, _grace_seconds: u32) -> io::Result<(Self, Child)> {
        let job = job_that_kills_on_close()?;
        let mut child =
            command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_SUSPENDED).spawn()?;
        if let Err(error) = resume_in(&job, &child) {
            let _ = child.kill();
            return Err(error);
        }
        Ok((Self { job }, child))
    }

    pub fn ask_to_end(&self) {}

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
    }

    /// Windows counts CPU time in steps of 16 ms, which is too coarse to time a search.
    pub fn cpu_time(&self) -> Option<CpuTime> {
        None
    }
}

pub fn thread_cpu_time() -> Option<CpuTime> {
    None
}

/// Its later children inherit the priority. A failure only leaves it as it was.
pub fn lower_priority(child: &Child) {
    // SAFETY: the handle is open.
    unsafe { SetPriorityClass(child.as_raw_handle(), BELOW_NORMAL_PRIORITY_CLASS) };
}

fn resume_in(job: &OwnedHandle, child: &Child) -> io::Result<()> {
    // `ResumeThread` would need the first thread's handle, which `std` keeps to itself.
    #[link(name = "ntdll", kind = "raw-dylib")]
    unsafe extern "system" {
        fn NtResumeProcess(process: RawHandle) -> i32;
    }

    // SAFETY: both handles are open.
    if unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) } == 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the handle is open.
    match unsafe { NtResumeProcess(child.as_raw_handle()) } {
        0.. => Ok(()),
        status => Err(io::Error::other(format!("cannot resume it: status {status:#x}"))),
    }
}

fn job_that_kills_on_close() -> io::Result<OwnedHandle> {
    // SAFETY: both arguments may be null.
    let handle = unsafe { CreateJobObjectW(null(), null()) };
    if handle.is_null() {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the handle is new, and nothing else owns it.
    let job = unsafe { OwnedHandle::from_raw_handle(handle) };
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    // Without the second, an engine that crashes may wait for a click, and seem to hang.
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: `limits` has the type and the size that this class of information takes.
    match unsafe { SetInformationJobObject(handle, class, from_ref(&limits).cast(), size) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(job),
    }
}
