//! A job object is a group of processes that none of them can leave, and that their children join.
#![expect(unsafe_code, reason = "the standard library has no job objects")]

use std::{
    io,
    mem::offset_of,
    os::windows::io::{AsRawHandle, OwnedHandle},
    process::Child,
    ptr,
    time::Duration,
};

use windows_sys::Win32::System::{
    JobObjects::{
        AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_ACTIVE_PROCESS,
        JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
        JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_BASIC_PROCESS_ID_LIST,
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JOBOBJECTINFOCLASS,
        JobObjectBasicAccountingInformation, JobObjectBasicProcessIdList,
        JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
        TerminateJobObject,
    },
    Threading::GetCurrentProcess,
};

use super::system::{check, own, ticks};

/// Windows kills the job's processes when this is dropped, or when Palestra ends.
pub(super) struct Job(OwnedHandle);

impl Job {
    /// Once the job has `max_processes`, Windows refuses to start another in it.
    pub fn new(max_processes: Option<u32>) -> io::Result<Self> {
        // SAFETY: Both pointers may be null, and nothing else owns the new handle.
        let job = Self(unsafe { own(CreateJobObjectW(ptr::null(), ptr::null())) }?);
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        let basic = &mut limits.BasicLimitInformation;
        basic.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
            | max_processes.map_or(0, |_| JOB_OBJECT_LIMIT_ACTIVE_PROCESS);
        basic.ActiveProcessLimit = max_processes.unwrap_or(0);
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        let limits = (&raw const limits).cast();
        // SAFETY: The call reads `size` bytes of `limits`.
        check(unsafe { SetInformationJobObject(job.0.as_raw_handle(), class, limits, size) })?;
        Ok(job)
    }

    pub fn add(&self, process: &Child) -> io::Result<()> {
        // SAFETY: Both handles are open.
        check(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process.as_raw_handle()) })
    }

    pub fn add_this_process(&self) -> io::Result<()> {
        // SAFETY: Both handles are open.
        check(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), GetCurrentProcess()) })
    }

    /// Kills every process in the job. They may take a moment to go.
    pub fn kill(&self) {
        // SAFETY: The handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }

    /// Returns the processor time of all its processes, living and ended.
    pub fn cpu(&self) -> Duration {
        let totals = self.totals();
        ticks((totals.TotalUserTime + totals.TotalKernelTime) as u64)
    }

    pub fn is_empty(&self) -> bool {
        self.totals().ActiveProcesses == 0
    }

    /// Lists the ids of its processes. If many start at this very moment, some may be missing.
    pub fn process_ids(&self) -> Vec<u32> {
        const HEADER: usize =
            offset_of!(JOBOBJECT_BASIC_PROCESS_ID_LIST, ProcessIdList) / size_of::<usize>();
        let mut list = vec![0_usize; HEADER + 2 * self.totals().ActiveProcesses as usize + 16];
        // SAFETY: Any bytes are a valid `usize`.
        unsafe { self.query(JobObjectBasicProcessIdList, &mut list[..]) };
        // No process in a job has the id 0.
        list[HEADER..].iter().map(|&id| id as u32).take_while(|&id| id != 0).collect()
    }

    fn totals(&self) -> JOBOBJECT_BASIC_ACCOUNTING_INFORMATION {
        let mut totals = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: This is the structure of that class.
        unsafe { self.query(JobObjectBasicAccountingInformation, &mut totals) };
        totals
    }

    /// Fills as much of `answer` as Windows can.
    ///
    /// # Safety
    /// What Windows writes for `class` must be a valid `T`.
    unsafe fn query<T: ?Sized>(&self, class: JOBOBJECTINFOCLASS, answer: &mut T) {
        let (size, answer) = (size_of_val(answer) as u32, ptr::from_mut(answer).cast());
        let job = self.0.as_raw_handle();
        // SAFETY: The call writes at most `size` bytes to `answer`.
        unsafe { QueryInformationJobObject(job, class, answer, size, ptr::null_mut()) };
    }
}
