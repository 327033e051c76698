//! Cartagena's cards, and the piles of those that are in nobody's hand.

use std::{
    iter,
    ops::{Index, IndexMut},
};

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::options::Mode;
use crate::prelude::*;

const COPIES: u8 = 17;
const DECK: usize = Symbol::ALL.len() * COPIES as usize;
pub(super) const ROW: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Symbol {
    Bottle,
    Dagger,
    Hat,
    Key,
    Pistol,
    Skull,
}

impl Symbol {
    pub(crate) const ALL: [Self; 6] =
        [Self::Bottle, Self::Dagger, Self::Hat, Self::Key, Self::Pistol, Self::Skull];

    pub(crate) fn name(self) -> &'static str {
        ["bottle", "dagger", "hat", "key", "pistol", "skull"][self as usize]
    }

    /// Appends the symbol as JSON. The names are padded because a fixed length is faster to copy.
    #[inline]
    pub(super) fn write(self, out: &mut Vec<u8>) {
        let padded = br#""bottle""dagger""hat"   "key"   "pistol""skull" "#.as_chunks::<8>().0;
        out.extend_from_slice(&padded[self as usize]);
        out.truncate(out.len() - (6 - self.name().len()));
    }
}

/// How many cards there are of each symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(from = "Counts", into = "Counts")]
pub(crate) struct Cards([u8; 6]);

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Counts {
    bottle: u8,
    dagger: u8,
    hat: u8,
    key: u8,
    pistol: u8,
    skull: u8,
}

impl From<Counts> for Cards {
    fn from(Counts { bottle, dagger, hat, key, pistol, skull }: Counts) -> Self {
        Self([bottle, dagger, hat, key, pistol, skull])
    }
}

impl From<Cards> for Counts {
    fn from(Cards([bottle, dagger, hat, key, pistol, skull]): Cards) -> Self {
        Self { bottle, dagger, hat, key, pistol, skull }
    }
}

impl Cards {
    pub(super) const DECK: Self = Self([COPIES; 6]);

    pub(super) fn len(self) -> u8 {
        self.0.iter().sum()
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Symbol> {
        Symbol::ALL.into_iter().flat_map(move |symbol| iter::repeat_n(symbol, self[symbol].into()))
    }

    pub(super) fn shuffled(self, rng: &mut Rng) -> ArrayVec<Symbol, DECK> {
        let mut pile: ArrayVec<_, DECK> = self.iter().collect();
        rng.shuffle(&mut pile);
        pile
    }
}

impl Index<Symbol> for Cards {
    type Output = u8;

    fn index(&self, symbol: Symbol) -> &u8 {
        &self.0[symbol as usize]
    }
}

impl IndexMut<Symbol> for Cards {
    fn index_mut(&mut self, symbol: Symbol) -> &mut u8 {
        &mut self.0[symbol as usize]
    }
}

impl Extend<Symbol> for Cards {
    fn extend<I: IntoIterator<Item = Symbol>>(&mut self, cards: I) {
        cards.into_iter().for_each(|symbol| self[symbol] += 1);
    }
}

/// The piles that cards are drawn from and discarded to.
#[derive(Clone, Debug)]
pub(super) struct Supply {
    pub mode: Mode,
    /// The face-down cards. The last one is on top.
    pub stock: ArrayVec<Symbol, DECK>,
    /// The face-up cards, of which the first is drawn next. The row is empty in Jamaica.
    pub row: ArrayVec<Symbol, ROW>,
    pub discard: Cards,
    /// The seed of the next shuffle. It is kept instead of a generator because it is far smaller.
    pub shuffle: Seed,
}

impl Supply {
    /// Takes the next card for a player, if any is left.
    pub(super) fn draw(&mut self) -> Option<Symbol> {
        match self.mode {
            Mode::Jamaica => self.take_from_stock(),
            Mode::Tortuga => self.row.pop_at(0),
        }
    }

    pub(super) fn top_up_row(&mut self) {
        while self.mode == Mode::Tortuga
            && !self.row.is_full()
            && let Some(card) = self.take_from_stock()
        {
            self.row.push(card);
        }
    }

    pub(super) fn take_from_stock(&mut self) -> Option<Symbol> {
        if self.stock.is_empty() && self.discard.len() > 0 {
            let mut rng = Rng::new(self.shuffle);
            self.stock = std::mem::take(&mut self.discard).shuffled(&mut rng);
            self.shuffle = rng.seed();
        }
        self.stock.pop()
    }
}
