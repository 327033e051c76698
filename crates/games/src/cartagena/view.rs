//! What a seat sees of Cartagena, and how a whole match is guessed from that.

use serde::{Deserialize, Serialize};

use super::{
    ACTIONS, Cards, Cartagena, Options, Player, Symbol, cards::Supply, options::Mode,
    tunnel::Tunnel,
};
use crate::prelude::*;

/// The tunnel, the pirates and the cards that one seat can see.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct View {
    /// The symbol of each space, beginning with space 1.
    pub(crate) track: Vec<Symbol>,
    /// The positions of each seat's pirates, in rising order. The start is 0, and the boat follows
    /// the last space.
    pub(crate) pirates: Vec<Vec<u8>>,
    /// Each seat's cards. A hidden hand is null.
    pub(crate) hands: Vec<Option<Cards>>,
    pub(crate) hand_sizes: Vec<u8>,
    /// Tortuga's face-up cards. The first is drawn next.
    pub(crate) row: Vec<Symbol>,
    /// How many cards are in the stock.
    pub(crate) stock: u8,
    pub(crate) discard: Cards,
    /// How many actions are left in this turn.
    pub(crate) actions_left: u8,
    /// How many turns are finished. The turns of all players are counted together.
    pub(crate) turns: u32,
}

impl Cartagena {
    /// Returns each seat's hand, or `None` where it is hidden from `viewer`.
    fn hands(&self, viewer: Viewer) -> impl Iterator<Item = Option<Cards>> {
        let all_are_open = viewer == Viewer::All || self.supply.mode == Mode::Tortuga;
        let is_open = move |seat| all_are_open || viewer == Viewer::Seat(seat);
        self.players.iter().zip(0..).map(move |(player, seat)| is_open(seat).then_some(player.hand))
    }

    pub(super) fn view_for(&self, seat: usize) -> View {
        let Self { players, supply, .. } = self;
        View {
            track: self.tunnel.track.to_vec(),
            pirates: players.iter().map(|player| player.pirates.to_vec()).collect(),
            hands: self.hands(Viewer::Seat(seat)).collect(),
            hand_sizes: players.iter().map(|player| player.hand.len()).collect(),
            row: supply.row.to_vec(),
            stock: supply.stock.len() as u8,
            discard: supply.discard,
            actions_left: self.actions_left,
            turns: self.turns,
        }
    }

    pub(super) fn write_view_for(&self, viewer: Viewer, out: &mut Vec<u8>) {
        let Self { players, supply, .. } = self;
        write_list(out, r#"{"track":"#, &self.tunnel.track, |symbol, out| symbol.write(out));
        write_list(out, r#","pirates":"#, players, |player, out| {
            write_list(out, "", &player.pirates, write_json);
        });
        write_list(out, r#","hands":"#, self.hands(viewer), |hand, out| write_json(&hand, out));
        let sizes = players.iter().map(|player| player.hand.len());
        write_list(out, r#","hand_sizes":"#, sizes, |size, out| write_json(&size, out));
        write_list(out, r#","row":"#, &supply.row, |card, out| card.write(out));
        write_field(out, r#","stock":"#, &(supply.stock.len() as u8));
        write_field(out, r#","discard":"#, &supply.discard);
        write_field(out, r#","actions_left":"#, &self.actions_left);
        write_field(out, r#","turns":"#, &self.turns);
        out.push(b'}');
    }
}

impl View {
    /// Deals the cards that are not in sight into the hidden hands and the stock.
    pub(super) fn imagine(&self, options: &Options, rng: &mut Rng) -> Option<Cartagena> {
        if !self.fits(options) {
            return None;
        }
        let mut stock = self.unseen()?.shuffled(rng);
        let mut tunnel = Tunnel::new(&self.track);
        let mut players = arrayvec::ArrayVec::new();
        for ((pirates, hand), &size) in self.pirates.iter().zip(&self.hands).zip(&self.hand_sizes) {
            let mut hand = hand.unwrap_or_default();
            let hidden = size.checked_sub(hand.len())?;
            hand.extend(stock.drain(stock.len().checked_sub(hidden.into())?..));
            pirates.iter().for_each(|&position| tunnel.enter(position));
            players.push(Player { pirates: pirates.as_slice().try_into().ok()?, hand });
        }
        let row = self.row.as_slice().try_into().ok()?;
        let supply =
            Supply { mode: options.mode, stock, row, discard: self.discard, shuffle: rng.seed() };
        let Self { actions_left, turns, .. } = *self;
        let max_turns = options.max_turns;
        let mut game =
            Cartagena { tunnel, players, supply, actions_left, turns, max_turns, to_move: None };
        if game.winner().is_none() {
            game.give_turn();
        }
        Some(game)
    }

    fn fits(&self, options: &Options) -> bool {
        let seats = self.pirates.len();
        let is_crew = |crew: &Vec<u8>| {
            crew.len() == usize::from(options.pirates)
                && crew.is_sorted()
                && crew.iter().all(|&position| usize::from(position) <= self.track.len() + 1)
        };
        Cartagena::FACTS.players.contains(&seats)
            && [self.hands.len(), self.hand_sizes.len()] == [seats; 2]
            && self.track.len() == usize::from(options.segments) * Symbol::ALL.len()
            && self.pirates.iter().all(is_crew)
            && self.actions_left <= ACTIONS
            && (self.actions_left > 0 || self.someone_is_aboard())
            && (options.mode == Mode::Tortuga || self.row.is_empty())
    }

    fn someone_is_aboard(&self) -> bool {
        self.pirates.iter().any(|crew| usize::from(crew[0]) > self.track.len())
    }

    fn unseen(&self) -> Option<Cards> {
        let mut unseen = Cards::DECK;
        for cards in self.hands.iter().flatten().chain([&self.discard]) {
            for symbol in Symbol::ALL {
                unseen[symbol] = unseen[symbol].checked_sub(cards[symbol])?;
            }
        }
        for &symbol in &self.row {
            unseen[symbol] = unseen[symbol].checked_sub(1)?;
        }
        Some(unseen)
    }
}
