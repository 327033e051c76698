//! What a bot may use of the machine.

use serde::{Deserialize, Serialize};

/// These limits hold for a bot together with all of its child processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Limits {
    /// This is counted in bytes of resident memory.
    pub memory: Option<u64>,
    /// Each thread counts as one.
    pub processes: usize,
    /// A sandboxed bot may keep this many bytes in its scratch folder.
    pub scratch: u64,
    pub cores: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory: None, processes: 512, scratch: 64 << 20, cores: 1 }
    }
}
