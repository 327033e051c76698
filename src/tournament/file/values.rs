//! The values that people type into a tournament file or a flag. Each error says what to write.

use std::{fmt, marker::PhantomData, str::FromStr, time::Duration};

use anyhow::{Context, Error, Result, ensure};
use bytesize::ByteSize;
use serde::{
    Deserialize, Deserializer,
    de::{self, SeqAccess, Visitor, value::SeqAccessDeserializer},
};

use crate::{
    record::{Clock, Odds},
    roster::Command,
};

const MAX_TIME: Duration = Duration::from_secs(366 * 24 * 3600);

/// A time with its unit, such as "100ms", "1.5s" or "8h".
#[derive(Clone, Copy)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Time(#[cfg_attr(test, schemars(with = "String"))] pub Duration);

impl Time {
    /// Returns the clock with this `move_time`, `bank`, `increment`, `margin` and `start_time`.
    pub fn clock(
        [move_time, bank, increment, margin, start_time]: [Option<Self>; 5],
    ) -> Result<Clock> {
        let usual = Clock::default();
        let millis =
            |time: Option<Self>, usual| time.map_or(usual, |time| time.0.as_millis() as u64);
        let clock = Clock {
            move_ms: millis(move_time, usual.move_ms),
            bank_ms: millis(bank, usual.bank_ms),
            increment_ms: millis(increment, usual.increment_ms),
            margin_ms: millis(margin, usual.margin_ms),
            start_ms: millis(start_time, usual.start_ms),
        };
        ensure!(
            clock.has_time_to_move(),
            "with no `move_time`, `bank` or `increment`, a bot has no time to move"
        );
        ensure!(clock.start_ms > 0, "with no `start_time`, a bot has no time to start");
        Ok(clock)
    }

    /// Returns the odds of a bot that has its own `move_time`, `bank` or `increment`.
    pub fn odds(times: [Option<Self>; 3]) -> Odds {
        let [move_ms, bank_ms, increment_ms] = times.map(|time| Some(time?.0.as_millis() as u64));
        Odds { move_ms, bank_ms, increment_ms }
    }
}

impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let no_time = || format!("`{text}` is not a time; give a unit, as in \"100ms\" or \"2s\"");
        let time = humantime::parse_duration(&text.to_lowercase()).ok().with_context(no_time)?;
        ensure!(time <= MAX_TIME, "`{text}` is over the limit of a year");
        let is_whole = time.subsec_nanos() % 1_000_000 == 0;
        ensure!(is_whole, "`{text}` is not a whole number of milliseconds");
        Ok(Self(time))
    }
}

/// A size with its unit, such as "512MiB" or "2GB".
#[derive(Clone, Copy)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Size(#[cfg_attr(test, schemars(with = "String"))] pub u64);

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let size = text.parse::<ByteSize>().ok().filter(|_| text.ends_with(char::is_alphabetic));
        let size =
            size.with_context(|| format!("`{text}` is not a size; give a unit, as in \"512MiB\""))?;
        ensure!(size.0 > 0, "a size of `{text}` leaves a bot nothing");
        Ok(Self(size.0))
    }
}

/// Reads a string through `FromStr`. It takes a bare number too, in order to ask for its unit.
struct WithUnit<T>(PhantomData<T>);

impl<T: FromStr<Err = Error>> Visitor<'_> for WithUnit<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number with its unit, in quotes")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.trim().parse().map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WithUnit(PhantomData))
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WithUnit(PhantomData))
    }
}

/// The value of an environment variable. People often leave the quotes off a number.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "a variable's value is text in quotes, or a whole number")]
pub(super) enum VariableValue {
    Text(String),
    Number(i64),
}

impl VariableValue {
    /// Checks that a process can be given this value under `name`, and returns it as text.
    pub fn checked(&self, name: &str) -> Result<String> {
        let text = match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
        };
        let is_name = !name.is_empty() && !name.contains(['=', '\0']);
        ensure!(is_name, "`{name}` cannot name a variable in `env`");
        ensure!(!text.contains('\0'), "the variable `{name}` in `env` holds a zero byte");
        Ok(text)
    }
}

/// A command line with shell-style quoting, or a list of its words. No shell runs it.
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("type" = ["string", "array"])))]
pub(crate) struct Words(#[cfg_attr(test, schemars(with = "Vec<String>"))] pub Command);

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LineOrList).map(Self)
    }
}

struct LineOrList;

impl<'de> Visitor<'de> for LineOrList {
    type Value = Command;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a command line, or a list of its words")
    }

    fn visit_str<E: de::Error>(self, line: &str) -> Result<Self::Value, E> {
        line.parse().map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, words: A) -> Result<Self::Value, A::Error> {
        Command::deserialize(SeqAccessDeserializer::new(words))
    }
}
