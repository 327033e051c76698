//! Names the limit that a bot went over.

use std::fmt;

use bytesize::ByteSize;

use crate::record::ForfeitKind;

#[derive(Clone, Copy, Debug)]
pub(crate) enum ExceededLimit {
    Memory {
        used: u64,
        limit: u64,
    },
    Processes {
        limit: usize,
    },
    #[cfg_attr(windows, expect(dead_code, reason = "only the sandbox has scratch folders"))]
    Scratch {
        limit: u64,
    },
}

impl ExceededLimit {
    pub fn kind(self) -> ForfeitKind {
        match self {
            Self::Memory { .. } => ForfeitKind::Memory,
            Self::Processes { .. } => ForfeitKind::Processes,
            Self::Scratch { .. } => ForfeitKind::Scratch,
        }
    }
}

impl fmt::Display for ExceededLimit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Memory { used, limit } => {
                write!(f, "used {} of memory; `memory` allows {}", ByteSize(used), ByteSize(limit))
            }
            Self::Processes { limit } => {
                let counted = if cfg!(windows) { "processes" } else { "processes and threads" };
                write!(f, "ran more {counted} than the {limit} that `processes` allows")
            }
            Self::Scratch { limit } => {
                write!(f, "wrote more than the {} that `scratch` allows", ByteSize(limit))
            }
        }
    }
}
