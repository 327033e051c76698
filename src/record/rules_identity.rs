//! What a log says about the rules program that a match was played with.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RulesIdentity {
    /// The user named the game like this. It is only ever shown, and never run.
    pub command: String,
    /// The program gave this version in its description.
    #[serde(default)]
    pub version: Option<Value>,
    /// This is a hash of the command and of all the program's files.
    pub fingerprint: String,
    /// This is a hash of the files that the command names and that those import. It is the same
    /// from whichever folder they are named.
    #[serde(default)]
    pub files_hash: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<RulesData>,
    /// The program gave these names to the seats.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<String>,
}

/// The further files that a tournament file lists for a rules program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RulesData {
    /// These paths start from the folder that the program runs in.
    pub files: Vec<String>,
    pub hash: String,
}

impl RulesIdentity {
    /// Says whether both are one program, started in one way.
    pub fn is_same(&self, other: &Self) -> bool {
        (&self.version, &self.fingerprint) == (&other.version, &other.fingerprint)
    }

    /// Says whether both have the same code, however their commands spell its path.
    pub fn has_same_code(&self, other: &Self) -> bool {
        (&self.version, &self.files_hash) == (&other.version, &other.files_hash)
    }
}
