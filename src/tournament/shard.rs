//! A shard is a share of a league that one machine plays.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// One of `count` shares of a league's deals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shard {
    /// The first shard is number 1.
    pub number: u32,
    pub count: u32,
}

impl Shard {
    pub const MAX_COUNT: u32 = 10_000;

    pub fn all(count: u32) -> impl Iterator<Item = Self> {
        (1..=count).map(move |number| Self { number, count })
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts =
            text.split_once('/').and_then(|(k, n)| Some((k.parse().ok()?, n.parse().ok()?)));
        match parts {
            Some((_, count)) if count > Self::MAX_COUNT => Err("over the limit of 10000 shards"),
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err("a shard is K/N, with K from 1 to N"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
