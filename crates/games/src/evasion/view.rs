//! What a seat sees of Evasión, and how a whole match is guessed from that.

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::{Card, Evasion, Hand, Laid, Options, Route, deck::CARDS, escape, table::Table};
use crate::prelude::*;

/// The table, and one seat's hand.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct View {
    /// The cards on the table, in the order in which they were laid.
    pub(crate) table: Vec<Laid>,
    pub(crate) hand: Vec<Card>,
    pub(crate) hand_sizes: [u8; 2],
    /// How many cards are still to be drawn.
    pub(crate) stock: u8,
    /// Both hands, by seat. Only replays have this, and then `hand` is empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) hands: Option<[Vec<Card>; 2]>,
    /// What happened to each red car, in the order in which their cards were laid. Only a finished
    /// game has this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) routes: Option<Vec<Route>>,
}

impl Evasion {
    /// Returns the cards of the viewer's own hand. An onlooker has none.
    fn own_hand(&self, viewer: Viewer) -> &[u8] {
        let Viewer::Seat(seat) = viewer else { return &[] };
        self.hands.get(seat).map_or(&[], |hand| hand)
    }

    fn routes(&self) -> Option<Vec<Route>> {
        self.to_move().is_none().then(|| escape::routes(&self.table))
    }

    fn hand_sizes(&self) -> [u8; 2] {
        self.hands.each_ref().map(|hand| hand.len() as u8)
    }

    pub(super) fn view_for(&self, seat: usize) -> View {
        let hand = self.own_hand(Viewer::Seat(seat));
        View {
            table: self.table.cards.to_vec(),
            hand: hand.iter().map(|&card| self.deck.card(card)).collect(),
            hand_sizes: self.hand_sizes(),
            stock: self.stock.len() as u8,
            hands: None,
            routes: self.routes(),
        }
    }

    pub(super) fn write_view_for(&self, viewer: Viewer, out: &mut Vec<u8>) {
        write_list(out, r#"{"table":"#, &self.table.cards, |laid, out| self.write_laid(laid, out));
        let write_card = |&card: &u8, out: &mut Vec<u8>| {
            out.extend_from_slice(self.deck.json(card).in_hand.as_bytes());
        };
        write_list(out, r#","hand":"#, self.own_hand(viewer), write_card);
        write_field(out, r#","hand_sizes":"#, &self.hand_sizes());
        write_field(out, r#","stock":"#, &(self.stock.len() as u8));
        if viewer == Viewer::All {
            write_list(out, r#","hands":"#, &self.hands, |hand, out| {
                write_list(out, "", hand.as_slice(), write_card);
            });
        }
        if let Some(routes) = self.routes() {
            write_field(out, r#","routes":"#, &routes);
        }
        out.push(b'}');
    }

    fn write_laid(&self, laid: &Laid, out: &mut Vec<u8>) {
        write_short(out, |text| {
            text.push_str(r#"{"card":"#);
            text.push_number(laid.card);
            text.push_str(r#","x":"#);
            text.push_signed(laid.x);
            text.push_str(r#","y":"#);
            text.push_signed(laid.y);
        });
        out.extend_from_slice(self.deck.json(laid.card).laid[usize::from(laid.turned)].as_bytes());
        match laid.car {
            Some(port) => out.extend_from_slice(&[b'0' + port, b'}']),
            None => out.extend_from_slice(b"null}"),
        }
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
            let size = hand_size(owner, table.cards.len());
            for _ in 0..size.checked_sub(hand.len())? {
                hand.push(stock.pop()?);
            }
            hand.sort_unstable();
        }
        Some(Evasion { deck, table, hands, stock })
    }
}

/// Returns how many cards `seat` holds when `laid` cards are on the table, counting the prison.
fn hand_size(seat: usize, laid: usize) -> usize {
    let played = (laid - seat) / 2;
    (super::HAND - played % super::HAND).min(CARDS / 2 - played)
}
