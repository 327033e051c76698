//! `palestra schema`

use std::io::{self, Write};

use anyhow::Result;

use super::Exit;

/// Generated from the types in `league::file::shape`, whose tests hold it to them.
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
        write!(io::stdout(), "{SCHEMA}")?;
        Ok(Exit::Done)
    }
}
