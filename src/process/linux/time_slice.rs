//! Lets a bot run as soon as the referee writes to it.
//!
//! Since Linux 6.12, a thread that wakes up takes the core from one with a longer time slice. With
//! equal slices, the referee often keeps the core, finds no answer, and has to yield and read again.

use libc::{
    SCHED_FLAG_RESET_ON_FORK, SCHED_OTHER, SYS_sched_getattr, SYS_sched_setattr, sched_attr,
};

/// This is just above the kernel's default, which is at most 3 ms. A much longer slice would delay
/// the referee's alarms.
const SLICE_NANOS: u64 = 4_000_000;

/// Gives this thread a longer time slice than its children get, or the usual one again. Older
/// kernels ignore this, and a failure costs only speed.
#[expect(unsafe_code, reason = "neither std nor rustix has sched_setattr")]
pub(in crate::process) fn set_long_time_slice(is_long: bool) {
    // The flag would also take a raised priority away from the bots.
    let is_ordinary = |it: &sched_attr| it.sched_policy == SCHED_OTHER as u32 && it.sched_nice >= 0;
    let Some(mut attributes) = own_attributes().filter(is_ordinary) else { return };
    attributes.sched_runtime = if is_long { SLICE_NANOS } else { 0 };
    attributes.sched_flags = SCHED_FLAG_RESET_ON_FORK as u64;
    // SAFETY: the call only reads `attributes`, whose `size` the kernel has filled in.
    unsafe { libc::syscall(SYS_sched_setattr, 0, &raw const attributes, 0) };
}

#[expect(unsafe_code, reason = "neither std nor rustix has sched_getattr")]
fn own_attributes() -> Option<sched_attr> {
    // SAFETY: all zeros is a valid `sched_attr`, and the call writes at most its size to it.
    unsafe {
        let mut attributes = std::mem::zeroed::<sched_attr>();
        let size = size_of::<sched_attr>();
        (libc::syscall(SYS_sched_getattr, 0, &raw mut attributes, size, 0) == 0)
            .then_some(attributes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longer_slice_is_not_inherited_and_can_be_given_up() {
        let slice = || own_attributes().map_or(0, |attributes| attributes.sched_runtime);
        let usual = slice();
        set_long_time_slice(true);
        // A kernel with no such setting reports a slice of 0.
        assert_eq!(slice(), if usual == 0 { 0 } else { SLICE_NANOS });
        assert_eq!(std::thread::spawn(slice).join().unwrap(), usual);
        set_long_time_slice(false);
        assert_eq!(slice(), usual);
    }
}
