//! Describes a program to start, with its limits and its sandbox.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::Sandbox;
use crate::record::Limits;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Program {
    /// The path is absolute, so that neither `dir` nor `PATH` can change which file it is.
    pub path: PathBuf,
    pub arguments: Vec<String>,
    pub dir: PathBuf,
    /// These variables are set on top of the ones that the program inherits.
    pub env: BTreeMap<String, String>,
    pub limits: Limits,
    pub sandbox: Option<Sandbox>,
}
