//! `palestra schema` prints the JSON Schema of tournament files.

use std::io::Write;

use anyhow::Result;

use super::{Exit, output};

/// The tests of `tournament::file::shape` generate this file from the types there.
const SCHEMA: &str = include_str!("../../tournaments/schema.json");

const EXAMPLES: &str = "\
Example:
  palestra schema > schema.json

Editors that use Taplo then check and complete a tournament file whose first line is
  #:schema ./schema.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args;

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        write!(output::stdout(), "{SCHEMA}")?;
        Ok(Exit::Done)
    }
}
