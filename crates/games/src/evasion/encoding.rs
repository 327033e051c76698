//! Evasión's observations and actions.

use super::{
    Action, Alert, CARDS, Evasion, HAND, Move, Roads,
    roads::PORTS,
    table::{COLUMNS, ROWS, Spot},
};
use crate::{
    encoding::{Encoding, Layout, are_same_cards},
    prelude::*,
};

/// The table can grow in any direction from the prison, which is in the middle of this many spots.
const WIDTH: usize = 2 * COLUMNS as usize - 1;
const SPOTS: usize = WIDTH * (2 * ROWS as usize - 1);
/// The actions are those of the cars, and then those that lay a card.
const FIRST_LAY: usize = PORTS as usize;

/// A card has an entry that says that it is there, two for its alert, and one for each two ports.
const CARD_ENTRIES: usize = 3 + 28;
/// A spot has the entries of its card, and one for each port of the road that has a car.
const SPOT_ENTRIES: usize = CARD_ENTRIES + PORTS as usize;

fn spot_number(Spot { x, y }: Spot) -> usize {
    (y + ROWS - 1) as usize * WIDTH + (x + COLUMNS - 1) as usize
}

/// Numbers a move. `index` gives the number that stands for its card.
fn number(Move(action): Move, index: impl FnOnce(u8) -> usize) -> usize {
    match action {
        Action::Car { port } => port.into(),
        Action::Lay { card, turned, x, y } => {
            FIRST_LAY + (2 * index(card) + usize::from(turned)) * SPOTS + spot_number(Spot { x, y })
        }
    }
}

fn write_card(roads: Roads, alert: Option<Alert>, out: &mut [u8]) {
    out[0] = 1;
    if let Some(alert) = alert {
        out[1 + alert as usize] = 1;
    }
    for high in 1..PORTS {
        let pairs = &mut out[3 + usize::from(high * (high - 1) / 2)..];
        let lower_ports = roads.at(high).ports().take_while(|&low| low < high);
        lower_ports.for_each(|low| pairs[usize::from(low)] = 1);
    }
}

impl Encoding for Evasion {
    fn layout(&self) -> Layout {
        let entries = SPOTS * SPOT_ENTRIES + HAND * CARD_ENTRIES + CARDS + 2;
        Layout { shape: vec![entries], highest: 1, actions: FIRST_LAY + 2 * HAND * SPOTS }
    }

    /// All cards are read from the seat's view, so that no hidden one can get in.
    fn observe(&self, seat: usize, out: &mut [u8]) {
        let view = self.view(seat);
        let (table, rest) = out.split_at_mut(SPOTS * SPOT_ENTRIES);
        let (hand, rest) = rest.split_at_mut(HAND * CARD_ENTRIES);
        let (seen, flags) = rest.split_at_mut(CARDS);
        for laid in &view.table {
            let entries = &mut table[spot_number(laid.spot()) * SPOT_ENTRIES..];
            write_card(laid.roads, laid.alert, entries);
            for port in laid.car.into_iter().flat_map(|road| laid.roads.at(road).ports()) {
                entries[CARD_ENTRIES + usize::from(port)] = 1;
            }
            seen[usize::from(laid.card)] = 1;
        }
        for (held, entries) in view.hand.iter().zip(hand.chunks_mut(CARD_ENTRIES)) {
            write_card(held.roads, held.alert, entries);
            seen[usize::from(held.card)] = 1;
        }
        let is_police = seat == Alert::Blue.seat();
        flags.copy_from_slice(&[is_police, self.to_move() == Some(seat)].map(u8::from));
    }

    /// An action names a card by its place in the hand.
    fn action(&self, choice: Move) -> usize {
        let hand = &self.hands[self.seat_to_lay()];
        number(choice, |card| hand.binary_search(&card).expect("the move is legal"))
    }

    fn move_of(&self, action: usize) -> Option<Move> {
        let Some(lay) = action.checked_sub(FIRST_LAY) else {
            return Some(Move(Action::Car { port: action as u8 }));
        };
        let (face, spot) = (lay / SPOTS, lay % SPOTS);
        Some(Move(Action::Lay {
            card: *self.hands[self.seat_to_lay()].get(face / 2)?,
            turned: face % 2 == 1,
            x: (spot % WIDTH) as i8 - (COLUMNS - 1),
            y: (spot / WIDTH) as i8 - (ROWS - 1),
        }))
    }

    fn move_number(&self, choice: Move) -> usize {
        number(choice, usize::from)
    }

    fn hidden(&self) -> Vec<u8> {
        [&self.hands[0][..], &self.hands[1], &self.stock].concat()
    }

    fn with_hidden(mut self, hidden: &[u8]) -> Option<Self> {
        are_same_cards(hidden.to_vec(), self.hidden()).then(|| {
            let places = self.hands.iter_mut().flatten().chain(&mut self.stock);
            places.zip(hidden).for_each(|(place, &card)| *place = card);
            self.hands.iter_mut().for_each(|hand| hand.sort_unstable());
            self
        })
    }
}
