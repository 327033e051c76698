//! Seeds, and the generator that turns them into deals.
//!
//! Stored logs replay through this file, so nothing that it computes may ever change.

use std::{fmt, str::FromStr};

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng as _, SeedableRng},
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// 128 bits that decide a deal. It prints as 32 hex digits, and parses from those or an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Seed(u128);

/// Text that is not a [`Seed`].
#[derive(Debug, thiserror::Error)]
#[error("a seed is a whole number from 0 up, or at most 32 hex digits")]
#[non_exhaustive]
pub struct BadSeed;

const HEX_DIGITS: usize = 32;

/// These methods belong to [`crate::unstable`], so any release may change them.
#[doc(hidden)]
impl Seed {
    /// Returns a seed for the purpose that `label` names. It tells nothing about this seed.
    pub fn derive(self, label: &str, parts: &[&[u8]]) -> Self {
        let mut hash = Sha256::new_with_prefix(self.0.to_le_bytes());
        for part in [label.as_bytes()].iter().chain(parts) {
            hash.update((part.len() as u32).to_le_bytes());
            hash.update(part);
        }
        let digest = hash.finalize();
        Self(u128::from_le_bytes(std::array::from_fn(|i| digest[i])))
    }

    pub fn bits(self) -> u128 {
        self.0
    }

    /// Returns the low 64 bits as 16 hex digits, which name a match, a deal or a build.
    pub fn label(self) -> String {
        format!("{:016x}", self.0 as u64)
    }

    fn from_hex(text: &str) -> Result<Self, BadSeed> {
        let digits = text.strip_prefix("0x").unwrap_or(text);
        u128::from_str_radix(digits, 16).map(Self).or(Err(BadSeed))
    }
}

impl From<u128> for Seed {
    fn from(bits: u128) -> Self {
        Self(bits)
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:0HEX_DIGITS$x}", self.0)
    }
}

impl FromStr for Seed {
    type Err = BadSeed;

    fn from_str(text: &str) -> Result<Self, BadSeed> {
        match text.parse() {
            // A printed seed is read as hex even when it happens to have no letters.
            Ok(number) if text.len() != HEX_DIGITS => Ok(Self(number)),
            _ => Self::from_hex(text),
        }
    }
}

impl Serialize for Seed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Seed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let seed = match Value::deserialize(deserializer)? {
            Value::String(text) => Self::from_hex(&text),
            other => other.as_u64().map(|number| Self(number.into())).ok_or(BadSeed),
        };
        seed.map_err(de::Error::custom)
    }
}

/// A random number generator. It makes its choices from raw ChaCha words itself, because the
/// `rand` crate changes its methods between versions.
#[derive(Clone, Debug)]
pub struct Rng(ChaCha8Rng);

impl Rng {
    /// Starts the sequence that `seed` decides.
    pub fn new(seed: Seed) -> Self {
        let mut key = [0; 32];
        key[..16].copy_from_slice(&seed.0.to_le_bytes());
        Self(ChaCha8Rng::from_seed(key))
    }

    /// Draws a number in `0..bound`, each equally likely. `bound` is from 1 to `u32::MAX`.
    pub fn below(&mut self, bound: usize) -> usize {
        let bound = bound as u32;
        loop {
            let product = u64::from(self.0.next_u32()) * u64::from(bound);
            // Dropping the lowest 2^32 mod `bound` remainders leaves every result the same share.
            let remainder = product as u32;
            if remainder >= bound || remainder >= bound.wrapping_neg() % bound {
                return (product >> 32) as usize;
            }
        }
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// Draws a new seed.
    pub fn seed(&mut self) -> Seed {
        Seed(u128::from(self.0.next_u64()) << 64 | u128::from(self.0.next_u64()))
    }
}

/// The expected values come from a separate implementation of SHA-256's use here and of ChaCha8.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derived_seeds_never_change() {
        let derived = |parts| Seed(7).derive("deal", parts).to_string();
        assert_eq!(derived(&[]), "d6607f78abbf585be7b7adaf137cf16c");
        assert_eq!(derived(&[b"ab", b"c"]), "a75e941bfa8bba7e47bbff8be8515c12");
        assert_eq!(derived(&[b"a", b"bc"]), "2573be8669370a4ab8cb699fafd8f66d");
    }

    #[test]
    fn draws_never_change() {
        let mut rng = Rng::new(Seed(7));
        assert_eq!([1, 2, 6, 1000].map(|bound| rng.below(bound)), [0, 1, 5, 465]);
        // At this bound, many words are dropped.
        let large = [3_000_000_000; 4].map(|bound| rng.below(bound));
        assert_eq!(large, [1343627335, 17023542, 175881698, 904121093]);
        let mut items = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
        rng.shuffle(&mut items);
        assert_eq!(items, [4, 5, 0, 7, 1, 9, 2, 6, 3, 8]);
        assert_eq!(rng.seed().to_string(), "8ad8cd8a9ac73dc1c25e0186f3dc8de4");
    }
}
