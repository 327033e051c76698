//! Safe forms of the Windows calls about single processes and threads.
#![expect(unsafe_code, reason = "the standard library has none of these calls")]

use std::{
    ffi::OsString,
    io,
    os::windows::{
        ffi::OsStringExt,
        io::{AsRawHandle, FromRawHandle, OwnedHandle},
    },
    path::PathBuf,
    process::Child,
    time::Duration,
};

use windows_sys::Win32::{
    Foundation::{FILETIME, HANDLE, MAX_PATH, NTSTATUS, RtlNtStatusToDosError},
    Media::timeBeginPeriod,
    System::{
        Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode},
        ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS},
        Threading::{
            GetCurrentProcess, GetCurrentThread, GetThreadTimes, OpenProcess,
            PROCESS_POWER_THROTTLING_CURRENT_VERSION,
            PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION, PROCESS_POWER_THROTTLING_STATE,
            PROCESS_QUERY_LIMITED_INFORMATION, ProcessPowerThrottling, QueryFullProcessImageNameW,
            SetProcessInformation,
        },
    },
};

#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// The memory of one process, in bytes.
pub(super) struct Memory {
    /// This is the most that it ever had resident.
    pub peak: u64,
    /// At most this much is resident and not shared with other processes.
    pub private: u64,
}

/// A process that is opened to be measured.
pub(super) struct Process(OwnedHandle);

impl Process {
    /// Returns `None` if the process is gone.
    pub fn open(id: u32) -> Option<Self> {
        // SAFETY: The call takes no pointer, and nothing else owns the handle that it returns.
        unsafe { own(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, id)) }.ok().map(Self)
    }

    /// Says whether this is the helper that Windows starts for each console.
    pub fn is_console_host(&self) -> bool {
        let (mut path, mut length) = ([0; MAX_PATH as usize], MAX_PATH);
        let handle = self.0.as_raw_handle();
        // SAFETY: The call writes at most `length` characters to `path`.
        let found =
            unsafe { QueryFullProcessImageNameW(handle, 0, path.as_mut_ptr(), &mut length) };
        let path = PathBuf::from(OsString::from_wide(&path[..length as usize]));
        found != 0 && path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("conhost.exe"))
    }

    pub fn memory(&self) -> Option<Memory> {
        let mut counters = PROCESS_MEMORY_COUNTERS::default();
        let size = size_of_val(&counters) as u32;
        // SAFETY: The call writes at most `size` bytes to `counters`.
        check(unsafe { K32GetProcessMemoryInfo(self.0.as_raw_handle(), &mut counters, size) })
            .ok()?;
        let private = counters.WorkingSetSize.min(counters.PagefileUsage) as u64;
        Some(Memory { peak: counters.PeakWorkingSetSize as u64, private })
    }
}

/// Lets a process run that was created suspended. The standard library does not hand out its first
/// thread, which `ResumeThread` would need.
pub(super) fn resume(process: &Child) -> io::Result<()> {
    // SAFETY: The handle is open, and neither call takes a pointer.
    match unsafe { RtlNtStatusToDosError(NtResumeProcess(process.as_raw_handle())) } {
        0 => Ok(()),
        code => Err(io::Error::from_raw_os_error(code as i32)),
    }
}

/// Returns the processor time of the calling thread.
pub(in crate::process) fn own_cpu() -> Duration {
    let [mut created, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: The call writes to these four alone.
    unsafe { GetThreadTimes(GetCurrentThread(), &mut created, &mut ended, &mut kernel, &mut user) };
    let count =
        |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    ticks(count(kernel) + count(user))
}

/// Windows counts time in steps of 100 ns.
pub(super) fn ticks(count: u64) -> Duration {
    Duration::from_nanos(count * 100)
}

/// Makes a program that crashes or lacks a DLL exit, and not wait for a click. Bots inherit this.
pub(super) fn hide_error_dialogs() {
    // SAFETY: The call takes no pointer.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
}

/// Makes this process's timers exact to 1 ms. By default they are up to 16 ms late, which the
/// referee would take for a frozen machine.
pub(super) fn use_exact_timers() {
    // Without this, Windows 11 ignores the request while Palestra's window is hidden.
    let throttling = PROCESS_POWER_THROTTLING_STATE {
        Version: PROCESS_POWER_THROTTLING_CURRENT_VERSION,
        ControlMask: PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION,
        StateMask: 0,
    };
    let (state, size) = ((&raw const throttling).cast(), size_of_val(&throttling) as u32);
    // SAFETY: The first call reads `size` bytes of `throttling`, and the second takes no pointer.
    unsafe {
        SetProcessInformation(GetCurrentProcess(), ProcessPowerThrottling, state, size);
        timeBeginPeriod(1);
    }
}

/// Turns the result of a call that returns zero on failure into an error.
pub(super) fn check(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Takes over the result of a call that returns a new handle, or null on failure.
///
/// # Safety
/// Nothing else may own the handle.
pub(super) unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    check((!handle.is_null()).into())?;
    // SAFETY: The handle is open, and the caller vouches that it has no other owner.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
