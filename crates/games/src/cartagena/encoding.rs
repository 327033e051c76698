//! Cartagena's observations and actions.

use super::{Action, Cards, Cartagena, Move, Symbol, cards::ROW};
use crate::{
    encoding::{Encoding, Layout, are_same_cards},
    prelude::*,
};

const SYMBOLS: usize = Symbol::ALL.len();
/// After `end` and `pass`, each position has an action for each card, and then one for `back`.
const FIRST_PIRATE_ACTION: usize = 2;
const ACTIONS_PER_POSITION: usize = SYMBOLS + 1;

/// Hands out an observation's entries, part after part.
struct Parts<'a>(&'a mut [u8]);

impl<'a> Parts<'a> {
    fn next(&mut self, entries: usize) -> &'a mut [u8] {
        self.0.split_off_mut(..entries).expect("the layout has room for every part")
    }

    fn write_numbers(&mut self, numbers: &[u8]) {
        self.next(numbers.len()).copy_from_slice(numbers);
    }

    fn write_counts(&mut self, cards: Cards) {
        self.write_numbers(&Symbol::ALL.map(|symbol| cards[symbol]));
    }

    /// Gives each of `places` an entry for each symbol.
    fn write_symbols(&mut self, symbols: &[Symbol], places: usize) {
        for (entries, &symbol) in self.next(places * SYMBOLS).chunks_mut(SYMBOLS).zip(symbols) {
            entries[symbol as usize] = 1;
        }
    }
}

impl Cartagena {
    /// Counts the start, the spaces and the boat.
    fn positions(&self) -> usize {
        usize::from(self.tunnel.boat) + 1
    }

    fn stock_numbers(&self) -> Vec<u8> {
        self.supply.stock.iter().map(|&card| card as u8).collect()
    }
}

impl Encoding for Cartagena {
    fn layout(&self) -> Layout {
        let seats = self.players.len() * (self.positions() + SYMBOLS + 2);
        let entries = (self.tunnel.track.len() + ROW + 1) * SYMBOLS + seats + 3;
        let actions = FIRST_PIRATE_ACTION + self.positions() * ACTIONS_PER_POSITION;
        Layout { shape: vec![entries], highest: u8::MAX, actions }
    }

    /// All cards are read from the seat's view, so that no hidden one can get in.
    fn observe(&self, seat: usize, out: &mut [u8]) {
        let (view, mut parts) = (self.view(seat), Parts(out));
        parts.write_symbols(&view.track, view.track.len());
        for owner in (seat..self.players.len()).chain(0..seat) {
            let pirates = parts.next(self.positions());
            view.pirates[owner].iter().for_each(|&at| pirates[usize::from(at)] += 1);
            parts.write_counts(view.hands[owner].unwrap_or_default());
            parts.write_numbers(&[view.hand_sizes[owner], (self.to_move == Some(owner)).into()]);
        }
        parts.write_symbols(&view.row, ROW);
        parts.write_counts(view.discard);
        let turns_left = self.max_turns.saturating_sub(view.turns).try_into().unwrap_or(u8::MAX);
        parts.write_numbers(&[view.stock, view.actions_left, turns_left]);
    }

    fn action(&self, Move(action): Move) -> usize {
        let (from, way) = match action {
            Action::End => return 0,
            Action::Pass => return 1,
            Action::Forward { card, from } => (from, card as usize),
            Action::Back { from } => (from, SYMBOLS),
        };
        FIRST_PIRATE_ACTION + usize::from(from) * ACTIONS_PER_POSITION + way
    }

    fn move_of(&self, action: usize) -> Option<Move> {
        let Some(number) = action.checked_sub(FIRST_PIRATE_ACTION) else {
            return Some(Move([Action::End, Action::Pass][action]));
        };
        let from = (number / ACTIONS_PER_POSITION) as u8;
        let card = Symbol::ALL.get(number % ACTIONS_PER_POSITION);
        Some(Move(card.map_or(Action::Back { from }, |&card| Action::Forward { card, from })))
    }

    fn players(&self) -> usize {
        self.players.len()
    }

    fn hidden(&self) -> Vec<u8> {
        [&self.supply.shuffle.bits().to_le_bytes()[..], &self.stock_numbers()].concat()
    }

    fn with_hidden(mut self, hidden: &[u8]) -> Option<Self> {
        let (shuffle, stock) = hidden.split_first_chunk()?;
        are_same_cards(stock.to_vec(), self.stock_numbers()).then(|| {
            self.supply.shuffle = u128::from_le_bytes(*shuffle).into();
            self.supply.stock = stock.iter().map(|&card| Symbol::ALL[usize::from(card)]).collect();
            self
        })
    }
}
