//! Reads `--anchor NAME=ELO`, which fixes the rating of one bot.

use std::str::FromStr;

#[derive(Clone, Debug)]
pub(crate) struct Anchor {
    pub name: String,
    pub elo: f64,
}

impl FromStr for Anchor {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, elo) = text.rsplit_once('=').ok_or("expected NAME=ELO, such as random=0")?;
        let elo = elo.trim().parse().ok().filter(|elo: &f64| elo.abs() <= 1e6);
        Ok(Self { name: name.to_owned(), elo: elo.ok_or("ELO must be a number within ±1000000")? })
    }
}
