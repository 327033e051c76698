//! What to start, and within which limits.

use std::{collections::BTreeMap, ffi::OsString, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::Sandbox;
use crate::record::Limits;

/// An environment, as names and values.
pub(super) type Variables = Vec<(OsString, OsString)>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Program {
    /// Absolute, so that neither `dir` nor `PATH` can change which file it is.
    pub path: PathBuf,
    pub arguments: Vec<String>,
    pub dir: PathBuf,
    /// These variables are set on top of the ones that the program inherits.
    pub env: BTreeMap<String, String>,
    pub limits: Limits,
    pub sandbox: Option<Sandbox>,
}
