//! Reads and checks the options that users give to a game.

use std::ops::RangeInclusive;

use serde::Serialize;
use serde_json::{Map, Value};

use super::SetupError;
use crate::text::{printable, shortened, suggestion};

pub(crate) trait ReadOptions: Sized {
    const NAMES: &[&str];

    /// Checks the values, and fills in defaults.
    fn read_values(given: &Given) -> Result<Self, SetupError>;

    fn read(given: &Map<String, Value>) -> Result<Self, SetupError> {
        check_option_names(given, Self::NAMES)?;
        Self::read_values(&Given(given))
    }
}

/// Refuses an option that is not one of `names`.
pub fn check_option_names(given: &Map<String, Value>, names: &[&str]) -> Result<(), SetupError> {
    let Some(unknown) = given.keys().find(|name| !names.contains(&name.as_str())) else {
        return Ok(());
    };
    let known = if names.is_empty() { "none".to_owned() } else { printable(&names.join(", ")) };
    Err(SetupError(format!(
        "there is no option `{}` (this game has {known}){}",
        printable(&shortened(unknown, 40)),
        suggestion(unknown, names.iter().copied())
    )))
}

/// Implements `Default` and `Deserialize` by calling [`ReadOptions`], so that options are always
/// checked.
macro_rules! impl_default_and_deserialize {
    ($options:ty) => {
        impl Default for $options {
            fn default() -> Self {
                Self::read(&Default::default()).expect("every option has a default")
            }
        }

        impl<'de> serde::Deserialize<'de> for $options {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                Self::read(&serde::Deserialize::deserialize(from)?)
                    .map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use impl_default_and_deserialize;

/// The options that a user has set.
pub(crate) struct Given<'a>(pub &'a Map<String, Value>);

impl Given<'_> {
    /// Reads one option with `read`. If that fails, the error says that the value must be `wanted`.
    pub(super) fn get<T>(
        &self,
        name: &str,
        wanted: &str,
        read: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<Option<T>, SetupError> {
        let refuse = |value| SetupError(format!("`{name}` must be {wanted}, not {}", shown(value)));
        self.0.get(name).map(|value| read(value).ok_or_else(|| refuse(value))).transpose()
    }

    pub(super) fn number<T: TryFrom<u64>>(
        &self,
        name: &str,
        range: RangeInclusive<u64>,
    ) -> Result<Option<T>, SetupError> {
        let wanted = format!("a whole number from {} to {}", range.start(), range.end());
        self.get(name, &wanted, |value| {
            value.as_u64().filter(|number| range.contains(number))?.try_into().ok()
        })
    }
}

/// Returns a user's value in a form that is short and safe enough for a message.
pub(super) fn shown(value: &Value) -> String {
    printable(&shortened(&value.to_string(), 40))
}

/// The options of a game that has none.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NoOptions {}

impl ReadOptions for NoOptions {
    const NAMES: &[&str] = &[];

    fn read_values(_: &Given) -> Result<Self, SetupError> {
        Ok(Self {})
    }
}

impl_default_and_deserialize!(NoOptions);
