//! What a seat sees of Evasión, and a match made from that.

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::{Card, Evasion, Hand, Laid, Options, Route, deck::CARDS, escape, table::Table};
use crate::{
    Game,
    notation::{write_number, write_signed},
    seed::Rng,
};

/// The table, and one seat's hand.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct View {
    /// In laying order.
    pub(crate) table: Vec<Laid>,
    pub(crate) hand: Vec<Card>,
    pub(crate) hand_sizes: [u8; 2],
    /// How many cards are still to be drawn.
    pub(crate) stock: u8,
    /// Both hands, by seat. Only replays have this, and then `hand` is empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) hands: Option<[Vec<Card>; 2]>,
    /// Each red car's fate, in laying order. Only a finished game has this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) routes: Option<Vec<Route>>,
}

impl Evasion {
    fn cards_of(&self, hand: &Hand) -> Vec<Card> {
        hand.iter().map(|&card| self.deck.card(card)).collect()
    }

    fn view_with(&self, hand: Vec<Card>, hands: Option<[Vec<Card>; 2]>) -> View {
        View {
            table: self.table.cards().to_vec(),
            hand,
            hand_sizes: self.hands.each_ref().map(|hand| hand.len() as u8),
            stock: self.stock.len() as u8,
            hands,
            routes: self.to_move().is_none().then(|| escape::routes(&self.table)),
        }
    }

    pub(super) fn view_for(&self, seat: usize) -> View {
        let hand = self.hands.get(seat).map(|hand| self.cards_of(hand));
        self.view_with(hand.unwrap_or_default(), None)
    }

    pub(super) fn view_for_all(&self) -> View {
        self.view_with(Vec::new(), Some(self.hands.each_ref().map(|hand| self.cards_of(hand))))
    }

    /// Writes what serde would for a seat of an unfinished game, several times faster.
    pub(super) fn write_view_for(&self, seat: usize, out: &mut Vec<u8>) {
        out.extend_from_slice(br#"{"table":["#);
        for laid in self.table.cards() {
            out.extend_from_slice(br#"{"card":"#);
            write_number(laid.card, out);
            out.extend_from_slice(br#","x":"#);
            write_signed(laid.x, out);
            out.extend_from_slice(br#","y":"#);
            write_signed(laid.y, out);
            out.extend_from_slice(if laid.turned {
                br#","turned":true,"#
            } else {
                br#","turned":false,"#
            });
            out.extend_from_slice(self.deck.face(laid.card, laid.turned));
            out.extend_from_slice(br#","car":"#);
            match laid.car {
                Some(port) => write_number(port, out),
                None => out.extend_from_slice(b"null"),
            }
            out.extend_from_slice(b"},");
        }
        out.pop();
        out.extend_from_slice(br#"],"hand":["#);
        for &card in self.hands.get(seat).into_iter().flatten() {
            out.extend_from_slice(br#"{"card":"#);
            write_number(card, out);
            out.push(b',');
            out.extend_from_slice(self.deck.face(card, false));
            out.extend_from_slice(b"},");
        }
        out.pop_if(|last| *last == b',');
        out.extend_from_slice(br#"],"hand_sizes":["#);
        write_number(self.hands[0].len() as u8, out);
        out.push(b',');
        write_number(self.hands[1].len() as u8, out);
        out.extend_from_slice(br#"],"stock":"#);
        write_number(self.stock.len() as u8, out);
        out.push(b'}');
    }
}

impl View {
    /// Deals the cards that `seat` has not seen into the other hand and the stock.
    pub(super) fn imagine(&self, options: &Options, seat: usize, rng: &mut Rng) -> Option<Evasion> {
        let deck = options.deck.clone();
        let mut unseen = [true; CARDS];
        let mut see = |card: u8| {
            let first_time = std::mem::take(unseen.get_mut(usize::from(card))?);
            first_time.then_some(card)
        };
        let mut table = Table::new(deck.card(see(0)?));
        for laid in self.table.get(1..)? {
            if table.awaited_car().is_some() || table.check(laid.spot()).is_err() {
                return None;
            }
            table.lay(deck.card(see(laid.card)?), laid.turned, laid.spot());
            if let Some(port) = laid.car {
                table.check_car(port).ok()?;
                table.place_car(port);
            }
        }
        let mut hands = [Hand::new(), Hand::new()];
        for held in &self.hand {
            hands.get_mut(seat)?.try_push(see(held.card)?).ok()?;
        }
        let mut stock: ArrayVec<u8, CARDS> =
            (0..).zip(unseen).filter_map(|(card, unseen)| unseen.then_some(card)).collect();
        rng.shuffle(&mut stock);
        for (owner, hand) in hands.iter_mut().enumerate() {
            let size = hand_size(owner, table.cards().len());
            for _ in 0..size.checked_sub(hand.len())? {
                hand.push(stock.pop()?);
            }
            hand.sort_unstable();
        }
        Some(Evasion { deck, table, hands, stock })
    }
}

/// How many cards `seat` holds when the table has `laid`, the prison included.
fn hand_size(seat: usize, laid: usize) -> usize {
    let played = (laid - seat) / 2;
    (super::HAND - played % super::HAND).min(CARDS / 2 - played)
}
