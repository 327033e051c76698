//! Evasión, published by Diset.

mod deck;
#[cfg(feature = "unstable-encoding")]
mod encoding;
mod escape;
mod moves;
mod roads;
mod table;
mod view;

use std::sync::Arc;

use arrayvec::ArrayVec;

pub use self::{deck::Options, moves::Move, view::View};
pub(crate) use self::{
    deck::{Alert, Card},
    escape::Route,
    roads::Roads,
    table::Laid,
};
use self::{
    deck::{CARDS, CARS, Deck, STANDARD_NAME},
    moves::Action,
    table::{Spot, Table},
};
use crate::prelude::*;

const HAND: usize = 4;

/// The numbers of a seat's cards. They are sorted, so that they tell nothing about the stock's
/// order.
type Hand = ArrayVec<u8, HAND>;

/// A match of Evasión.
#[derive(Clone, Debug)]
pub struct Evasion {
    deck: Arc<Deck>,
    table: Table,
    hands: [Hand; 2],
    /// The cards that are still to be drawn. The last one is on top.
    stock: ArrayVec<u8, CARDS>,
}

impl Evasion {
    /// Returns the seat whose turn it is to lay a card.
    fn seat_to_lay(&self) -> usize {
        (self.table.cards.len() - 1) % 2
    }

    fn draw(&mut self, seat: usize) {
        // Each seat gets three of the last six cards.
        let cards = if self.stock.len() > 6 { HAND } else { self.stock.len().min(3) };
        self.hands[seat].extend(self.stock.drain(self.stock.len() - cards..));
        self.hands[seat].sort_unstable();
    }
}

impl Game for Evasion {
    type Options = Options;
    type Move = Move;
    type View = View;

    shared_game_methods!();

    fn new(options: &Options, players: usize, seed: Seed) -> Result<Self, SetupError> {
        Self::FACTS.check_players(players)?;
        let mut game = Self {
            deck: options.deck.clone(),
            table: Table::new(options.deck.card(0)),
            hands: Default::default(),
            stock: (1..CARDS as u8).collect(),
        };
        Rng::new(seed).shuffle(&mut game.stock);
        game.draw(0);
        game.draw(1);
        Ok(game)
    }

    fn to_move(&self) -> Option<usize> {
        let next = || (self.table.cards.len() < CARDS).then(|| self.seat_to_lay());
        self.table.awaited_car().map(Alert::seat).or_else(next)
    }

    fn scores(&self) -> Option<Vec<u32>> {
        let escaped = self.to_move().is_none().then(|| escape::escaped(&self.table))?;
        Some(vec![escaped as u32, (CARS - escaped) as u32])
    }

    fn view(&self, seat: usize) -> View {
        self.view_for(seat)
    }
}

impl Engine for Evasion {
    const FACTS: &Facts = &Facts {
        name: "evasion",
        title: "Evasión",
        players: 2..=2,
        roles: &["fugitives", "police"],
        suggested_opening_plies: 0,
        hides_cards: true,
        playout_plies: 0,
        exploration: 0.05,
    };

    fn short_options(options: &Options) -> Option<String> {
        let is_standard = options.deck == Options::default().deck;
        is_standard.then(|| format!(r#"{{"deck":"{STANDARD_NAME}"}}"#))
    }

    fn from_view(options: &Options, view: &View, seats: Seats, rng: &mut Rng) -> Option<Self> {
        view.imagine(options, seats.viewer, rng)
    }

    fn each_move(&self, mut visit: impl FnMut(Move)) {
        if self.table.awaited_car().is_some() {
            let roads = self.table.last().roads.iter();
            return roads.for_each(|road| visit(Move(Action::Car { port: road.name() })));
        }
        for &card in &self.hands[self.seat_to_lay()] {
            for &Spot { x, y } in &self.table.frontier {
                visit(Move(Action::Lay { card, turned: false, x, y }));
                visit(Move(Action::Lay { card, turned: true, x, y }));
            }
        }
    }

    fn random_move(&self, rng: &mut Rng) -> Move {
        if self.table.awaited_car().is_some() {
            let roads: ArrayVec<_, 8> = self.table.last().roads.iter().collect();
            return Move(Action::Car { port: roads[rng.below(roads.len())].name() });
        }
        let (hand, frontier) = (&self.hands[self.seat_to_lay()], &self.table.frontier);
        let (face, Spot { x, y }) =
            (rng.below(2 * hand.len()), frontier[rng.below(frontier.len())]);
        Move(Action::Lay { card: hand[face / 2], turned: face % 2 == 1, x, y })
    }

    fn check(&self, Move(action): Move) -> Result<(), IllegalMove> {
        let seat = self.to_move().ok_or(IllegalMove::GAME_OVER)?;
        match action {
            Action::Lay { card, x, y, .. } => {
                let rule = "an alert card gets its car before the next card is laid";
                require(self.table.awaited_car().is_none(), rule)?;
                require(self.hands[seat].contains(&card), "a player lays a card from their hand")?;
                self.table.check(Spot { x, y })
            }
            Action::Car { port } => self.table.check_car(port),
        }
    }

    fn apply(&mut self, Move(action): Move) {
        match action {
            Action::Lay { card, turned, x, y } => {
                let seat = self.seat_to_lay();
                self.table.lay(self.deck.card(card), turned, Spot { x, y });
                self.hands[seat].retain(|held| *held != card);
                if self.hands[seat].is_empty() {
                    self.draw(seat);
                }
            }
            Action::Car { port } => self.table.place_car(port),
        }
    }

    fn estimate(&self, seat: usize) -> f32 {
        let lead = escape::expected(&self.table) - CARS as f32 / 2.0;
        chance(if seat == Alert::Red.seat() { lead } else { -lead })
    }

    fn ending(&self) -> String {
        let escaped = escape::escaped(&self.table);
        format!("All {CARDS} cards are laid, and {escaped} of the {CARS} fugitives escaped.")
    }

    fn write_view(&self, viewer: Viewer, out: &mut Vec<u8>) {
        self.write_view_for(viewer, out);
    }
}
