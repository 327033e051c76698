//! Seeds and the random number generator, which `palestra-games` defines, and fresh seeds.

pub use palestra_games::Seed;
pub(crate) use palestra_games::unstable::Rng;

/// Draws a seed from the operating system's source of randomness.
pub(crate) fn random_seed() -> std::io::Result<Seed> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| std::io::Error::other(error.to_string()))?;
    Ok(u128::from_le_bytes(bytes).into())
}
