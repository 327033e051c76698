//! Starts a program as `vfork` does: the child borrows this process's memory until its `exec`.
//!
//! The standard library cannot do this job. A child must set its limits, its death signal and its
//! sandbox before `exec`, and to run any code there, `Command` uses `fork`. That copies the page
//! tables, and takes sandboxed restarts below their goal in docs/speed.md.

#![expect(unsafe_code, reason = "neither std nor rustix has vfork")]

use std::{
    convert::Infallible,
    ffi::{CString, c_char, c_int, c_void},
    io, mem,
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::ffi::OsStrExt,
    },
    ptr,
};

use rustix::process::{Pid, Signal, WaitOptions, chdir, set_parent_process_death_signal, waitpid};

use super::environment::Variables;
use crate::process::Program;

/// The child's stack and the guard below it each have this size, which fits every page size.
const STACK_BYTES: usize = 64 << 10;

thread_local! {
    /// This thread's children use this stack, one at a time. The pointer is to its top.
    static CHILD_STACK: Option<*mut c_void> = map_stack();
}

/// A command in the form that `execve` takes.
pub(in crate::process) struct RawCommand {
    /// The program comes first.
    words: Vec<CString>,
    variables: Vec<CString>,
    dir: CString,
}

impl RawCommand {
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

    /// Returns once the program runs. The program is killed if the calling thread ends.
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
                // SAFETY: The child has descriptors of its own, and `streams` are none of the three.
                succeeded(unsafe { libc::dup2(stream.as_raw_fd(), number) })?;
            }
            chdir(&*self.dir)?;
            set_parent_process_death_signal(Some(Signal::KILL))?;
            prepare()?;
            // SAFETY: Both lists end in a null.
            unsafe { libc::execve(words[0], words.as_ptr(), variables.as_ptr()) };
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
unsafe fn vfork(work: &mut dyn FnMut()) -> io::Result<Pid> {
    extern "C" fn run(child: *mut c_void) -> c_int {
        // SAFETY: This is the pointer to `child` below, whose thread is suspended.
        unsafe { (*child.cast::<&mut dyn FnMut()>())() };
        1
    }
    let stack = CHILD_STACK.with(|top| *top).ok_or(rustix::io::Errno::NOMEM)?;
    // A handler must never run in the child, where it would act on this process's memory.
    // SAFETY: A signal set is an array of bits, and this one has them all.
    let all: libc::sigset_t = unsafe { mem::transmute([u8::MAX; size_of::<libc::sigset_t>()]) };
    let mask = set_signal_mask(all);
    let mut child: &mut dyn FnMut() = &mut || {
        reset_signal_handlers();
        set_signal_mask(mask);
        work();
    };
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: This thread waits until the child is done with `stack` and `child`.
    let pid = succeeded(unsafe { libc::clone(run, stack, flags, (&raw mut child).cast()) });
    set_signal_mask(mask);
    Ok(Pid::from_raw(pid?).expect("a parent is told its child's id"))
}

/// Maps a stack with a guard below it, so that an overflow is a fault, and returns its top.
fn map_stack() -> Option<*mut c_void> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_STACK;
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: Nothing else uses the new mapping, and the pointer stays within it.
    unsafe {
        let guard = libc::mmap(ptr::null_mut(), 2 * STACK_BYTES, access, flags, -1, 0);
        (guard != libc::MAP_FAILED && libc::mprotect(guard, STACK_BYTES, libc::PROT_NONE) == 0)
            .then(|| guard.byte_add(2 * STACK_BYTES))
    }
}

/// Blocks exactly the signals in `mask` for this thread, and returns the earlier mask.
fn set_signal_mask(mask: libc::sigset_t) -> libc::sigset_t {
    let mut earlier = mask;
    // SAFETY: Both pointers are to valid sets.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &mask, &mut earlier) };
    earlier
}

/// Removes this process's handlers. Ignored signals stay ignored, as they do across `exec`, except
/// for SIGPIPE, which only Rust's runtime chose to ignore.
fn reset_signal_handlers() {
    for signal in 1..=libc::SIGRTMAX() {
        // SAFETY: All zeros is a valid `sigaction`, and a child has its own table of handlers.
        unsafe {
            let mut action = mem::zeroed::<libc::sigaction>();
            libc::sigaction(signal, ptr::null(), &mut action);
            let is_handled = ![libc::SIG_DFL, libc::SIG_IGN].contains(&action.sa_sigaction);
            if is_handled || signal == libc::SIGPIPE {
                libc::signal(signal, libc::SIG_DFL);
            }
        }
    }
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect()
}

/// Turns the result of a C call that fails with −1 into a `Result`.
pub(super) fn succeeded<T: PartialEq + From<i8>>(result: T) -> io::Result<T> {
    if result == T::from(-1) { Err(io::Error::last_os_error()) } else { Ok(result) }
}

#[cfg(test)]
mod tests {
    use std::{
        hint::black_box,
        sync::{
            Arc,
            atomic::{AtomicBool, Ordering},
        },
    };

    use rustix::process::{Resource, Rlimit, getpid, kill_process, setrlimit};

    use super::*;

    /// Runs `work` in a child, and returns the signal that ended it.
    fn fatal_signal(mut work: impl FnMut()) -> Option<i32> {
        // SAFETY: The tests' closures make only system calls.
        let pid = unsafe { vfork(&mut work) }.unwrap();
        waitpid(Some(pid), WaitOptions::empty()).unwrap().unwrap().1.terminating_signal()
    }

    #[test]
    fn a_handler_of_the_parent_does_not_run_in_the_child() {
        let has_run = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register(libc::SIGUSR2, Arc::clone(&has_run)).unwrap();
        let signal = fatal_signal(|| kill_process(getpid(), Signal::USR2).unwrap_or_default());
        assert_eq!((signal, has_run.load(Ordering::SeqCst)), (Some(libc::SIGUSR2), false));
    }

    #[test]
    fn a_child_that_overflows_its_stack_ends_alone() {
        #[inline(never)]
        fn overflow() {
            black_box(&mut [0_u8; STACK_BYTES + 4096]);
        }
        let signal = fatal_signal(|| {
            let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
            overflow();
        });
        assert_eq!(signal, Some(libc::SIGSEGV));
    }
}
