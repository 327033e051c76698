//! Keeps the text of a TOML file, so that an error can quote the line that is wrong.

use std::{fmt::Display, ops::Range, path::Path};

use anyhow::{Error, Result, anyhow};
use serde::de::DeserializeOwned;

use crate::{
    input,
    text::{shortened, suggestion},
};

pub(crate) struct Source<'a> {
    pub path: &'a Path,
    pub text: String,
}

impl<'a> Source<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        Ok(Self { path, text: input::read(path)? })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let explain = |error: toml::de::Error| {
            self.error(error.span().unwrap_or_default(), &with_fix(error.message()))
        };
        toml::from_str(&self.text).map_err(explain)
    }

    /// Adds the line at `span` to the error of `result`.
    pub(super) fn at<T>(&self, span: Range<usize>, result: Result<T, impl Display>) -> Result<T> {
        result.map_err(|cause| self.error(span, &cause))
    }

    fn error(&self, span: Range<usize>, cause: &dyn Display) -> Error {
        let before = &self.text.as_bytes()[..span.start.min(self.text.len())];
        let index = before.iter().filter(|&&byte| byte == b'\n').count();
        let line = shortened(self.text.lines().nth(index).unwrap_or_default().trim(), 100);
        anyhow!("{}, line {}: {cause:#}\n    {line}", self.path.display(), index + 1)
    }
}

/// Adds the nearest known word to serde's "unknown field `x`, expected one of `y`, `z`".
fn with_fix(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let fix = match quoted.next() {
        Some(typed) if message.starts_with("unknown") => suggestion(typed, quoted),
        _ => String::new(),
    };
    let short = message.split(", expected").next().filter(|_| !fix.is_empty());
    let message = shortened(short.unwrap_or(message), 600);
    message.replace("unknown field", "unknown key").replace("variant", "value") + &fix
}
