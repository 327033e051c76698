//! Starts a program in the exit_description of `vfork`: the child borrows this process's memory until its
//! `exec`. To run code in a child, std would `fork`, which adds a third to a small bot's start.

#![expect(unsafe_code, reason = "neither std nor rustix has vfork")]

use std::{
    convert::Infallible,
    ffi::{CString, c_char, c_int, c_void},
    io,
    mem::MaybeUninit,
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::ffi::OsStrExt,
    },
    ptr,
};

use rustix::process::{Pid, Signal, WaitOptions, chdir, set_parent_process_death_signal, waitpid};

use crate::process::{Program, program::Variables};

const STACK_BYTES: usize = 64 << 10;

/// A command in the form that `execve` takes.
pub(in crate::process) struct Exec {
    /// The program comes first.
    words: Vec<CString>,
    variables: Vec<CString>,
    dir: CString,
}

impl Exec {
    pub fn new(program: &Program, variables: Variables) -> io::Result<Self> {
        let arguments = program.arguments.iter().map(String::as_bytes);
        let words = [program.path.as_os_str().as_bytes()].into_iter().chain(arguments);
        let variables =
            variables.iter().map(|(name, value)| [name.as_bytes(), value.as_bytes()].join(&b'='));
        Ok(Self {
            words: words.map(CString::new).collect::<Result<_, _>>()?,
            variables: variables.map(CString::new).collect::<Result<_, _>>()?,
            dir: CString::new(program.dir.as_os_str().as_bytes())?,
        })
    }

    /// Returns once the program runs. It is killed if the calling thread ends.
    ///
    /// # Safety
    ///
    /// `prepare` runs in the child, which can be killed at any point. So it must not allocate, lock
    /// or panic.
    pub unsafe fn spawn(
        &self,
        streams: [OwnedFd; 3],
        prepare: impl Fn() -> io::Result<()>,
    ) -> io::Result<Pid> {
        let (words, variables) = (pointers(&self.words), pointers(&self.variables));
        let exec = || -> io::Result<Infallible> {
            for (number, stream) in (0..).zip(&streams) {
                // SAFETY: the child has descriptors of its own, and `streams` are none of the three.
                succeeded(unsafe { libc::dup2(stream.as_raw_fd(), number) })?;
            }
            chdir(&*self.dir)?;
            set_parent_process_death_signal(Some(Signal::KILL))?;
            prepare()?;
            // SAFETY: the child has handlers of its own, and both lists end in a null.
            unsafe {
                // Rust ignores this signal, which the program would inherit.
                libc::signal(libc::SIGPIPE, libc::SIG_DFL);
                libc::execve(words[0], words.as_ptr(), variables.as_ptr());
            }
            Err(io::Error::last_os_error())
        };
        let mut failure = None;
        // SAFETY: `exec` makes only system calls, and the caller answers for `prepare`.
        let pid = unsafe { vfork(&mut || failure = exec().err()) }?;
        let Some(error) = failure else { return Ok(pid) };
        waitpid(Some(pid), WaitOptions::empty())?;
        Err(error)
    }
}

/// Runs `work` in a child that shares this memory, and waits until that has called `exec` or ended.
///
/// # Safety
///
/// `work` must not allocate, lock or panic.
unsafe fn vfork(mut work: &mut dyn FnMut()) -> io::Result<Pid> {
    extern "C" fn run(work: *mut c_void) -> c_int {
        // SAFETY: this is the pointer below, and its thread is suspended.
        unsafe { (*work.cast::<&mut dyn FnMut()>())() };
        1
    }
    // A stack is aligned to 16 bytes, and grows down.
    let mut stack = [MaybeUninit::<u128>::uninit(); STACK_BYTES / 16];
    let top = stack.as_mut_ptr_range().end;
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: `stack` and `work` outlive the child's use of them.
    let pid = unsafe { libc::clone(run, top.cast(), flags, (&raw mut work).cast()) };
    Ok(Pid::from_raw(succeeded(pid)?).expect("a parent is told its child's id"))
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect()
}

/// The result of a C call that fails with −1.
pub(super) fn succeeded<T: PartialEq + From<i8>>(result: T) -> io::Result<T> {
    if result == T::from(-1) { Err(io::Error::last_os_error()) } else { Ok(result) }
}
