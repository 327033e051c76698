//! What a bot may use of the machine.

use serde::{Deserialize, Serialize};

/// For a bot with all of its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Limits {
    /// Resident bytes.
    pub memory: Option<u64>,
    /// Each thread counts as one.
    pub processes: usize,
    /// Bytes in the scratch folder of a sandboxed bot.
    pub scratch: u64,
    pub cores: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory: None, processes: 512, scratch: 64 << 20, cores: 1 }
    }
}
