//! Cartagena, by Leo Colovini.

mod cards;
#[cfg(feature = "unstable-encoding")]
mod encoding;
mod moves;
mod options;
mod tunnel;
mod view;

use std::iter;

use arrayvec::ArrayVec;

pub(crate) use self::cards::{Cards, Symbol};
use self::{cards::Supply, moves::Action, tunnel::Tunnel};
pub use self::{moves::Move, options::Options, view::View};
use crate::prelude::*;

/// A turn has at most this many actions.
const ACTIONS: u8 = 3;
const FIRST_HAND: usize = 6;

/// A match of Cartagena.
#[derive(Clone, Debug)]
pub struct Cartagena {
    tunnel: Tunnel,
    players: ArrayVec<Player, 5>,
    supply: Supply,
    actions_left: u8,
    turns: u32,
    max_turns: u32,
    to_move: Option<usize>,
}

#[derive(Clone, Debug)]
struct Player {
    /// The positions of the player's pirates, in rising order.
    pirates: ArrayVec<u8, 8>,
    hand: Cards,
}

impl Cartagena {
    fn winner(&self) -> Option<usize> {
        self.players.iter().position(|player| player.pirates[0] == self.tunnel.boat)
    }

    fn give_turn(&mut self) {
        let seat = self.turns as usize % self.players.len();
        self.to_move = (self.turns < self.max_turns).then_some(seat);
    }

    /// A player who has not won has a pirate outside the boat, so any card can be played.
    fn has_action(&self, player: &Player) -> bool {
        player.hand.len() > 0 || player.pirates.iter().any(|&at| self.tunnel.back(at).is_some())
    }

    fn move_pirate(&mut self, seat: usize, from: u8, to: u8) {
        let pirates = &mut self.players[seat].pirates;
        let pirate = pirates.iter_mut().find(|position| **position == from);
        *pirate.expect("the move is legal") = to;
        pirates.sort_unstable();
        self.tunnel.leave(from);
        self.tunnel.enter(to);
    }

    fn draw(&mut self, seat: usize, cards: u8) {
        self.players[seat].hand.extend((0..cards).map_while(|_| self.supply.draw()));
    }

    /// Values a seat's cards and actions, minus the way that it still has to go. The unit is one
    /// space, and the weights were tuned in play.
    fn standing(&self, seat: usize) -> f32 {
        let (player, boat) = (&self.players[seat], self.tunnel.boat);
        let ways = player.pirates.iter().filter(|&&at| at < boat).map(|&at| f32::from(boat - at));
        // A pirate far behind has nobody to leap over. This counts for more with every round.
        // Otherwise, players who are short of cards could move their leading pirates back and forth
        // for ever.
        let rounds = self.turns as f32 / self.players.len() as f32;
        let straggling = 0.005 + 0.00002 * rounds * rounds;
        // Entering the boat takes a card, however short the way is.
        let to_go: f32 = ways.map(|way| 5.0 + way + straggling * way * way).sum();
        // Each card is worth less than the one before, or a player would only ever collect them.
        let cards = f32::from(player.hand.len());
        let hand = 13.0 * cards / (1.0 + cards / 12.0);
        let actions_left_in_round = match self.to_move {
            Some(mover) if seat == mover => self.actions_left,
            Some(mover) if seat > mover => ACTIONS,
            _ => 0,
        };
        hand + 4.0 * f32::from(actions_left_in_round) - to_go
    }
}

impl Game for Cartagena {
    type Options = Options;
    type Move = Move;
    type View = View;

    shared_game_methods!();

    fn new(options: &Options, players: usize, seed: Seed) -> Result<Self, SetupError> {
        Self::FACTS.check_players(players)?;
        let mut rng = Rng::new(seed);
        let mut track = Symbol::ALL.repeat(options.segments.into());
        track.chunks_mut(Symbol::ALL.len()).for_each(|segment| rng.shuffle(segment));
        let mut supply = Supply {
            mode: options.mode,
            stock: Cards::DECK.shuffled(&mut rng),
            row: ArrayVec::new(),
            discard: Cards::default(),
            shuffle: rng.seed(),
        };
        let deal = |_| {
            let mut hand = Cards::default();
            hand.extend(iter::from_fn(|| supply.take_from_stock()).take(FIRST_HAND));
            Player { pirates: iter::repeat_n(0, options.pirates.into()).collect(), hand }
        };
        let players = (0..players).map(deal).collect();
        supply.top_up_row();
        Ok(Self {
            tunnel: Tunnel::new(&track),
            players,
            supply,
            actions_left: ACTIONS,
            turns: 0,
            max_turns: options.max_turns,
            to_move: Some(0),
        })
    }

    fn to_move(&self) -> Option<usize> {
        self.to_move
    }

    fn scores(&self) -> Option<Vec<u32>> {
        let boat = u32::from(self.tunnel.boat);
        let progress = |p: &Player| p.pirates.iter().copied().map(u32::from).sum::<u32>();
        let score = |p: &Player| 1000 * progress(p) / (p.pirates.len() as u32 * boat);
        self.to_move.is_none().then(|| self.players.iter().map(score).collect())
    }

    fn view(&self, seat: usize) -> View {
        self.view_for(seat)
    }
}

impl Engine for Cartagena {
    const FACTS: &Facts = &Facts {
        name: "cartagena",
        title: "Cartagena",
        players: 2..=5,
        roles: &[],
        suggested_opening_plies: 0,
        hides_cards: true,
        playout_plies: 0,
        exploration: 0.05,
    };

    fn from_view(options: &Options, view: &View, _: Seats, rng: &mut Rng) -> Option<Self> {
        view.imagine(options, rng)
    }

    fn each_move(&self, mut visit: impl FnMut(Move)) {
        let Some(player) = self.to_move.map(|seat| &self.players[seat]) else { return };
        for from in player.pirates.chunk_by(u8::eq).map(|together| together[0]) {
            if from != self.tunnel.boat {
                let held = Symbol::ALL.into_iter().filter(|&card| player.hand[card] > 0);
                held.for_each(|card| visit(Move(Action::Forward { card, from })));
            }
            if self.tunnel.back(from).is_some() {
                visit(Move(Action::Back { from }));
            }
        }
        if self.actions_left < ACTIONS {
            visit(Move(Action::End));
        } else if !self.has_action(player) {
            visit(Move(Action::Pass));
        }
    }

    fn check(&self, Move(action): Move) -> Result<(), IllegalMove> {
        let player = &self.players[self.to_move.ok_or(IllegalMove::GAME_OVER)?];
        let own = |from| require(player.pirates.contains(&from), "a player moves their own pirate");
        match action {
            Action::Forward { card, from } => {
                own(from)?;
                require(from != self.tunnel.boat, "a pirate in the boat cannot move forward")?;
                require(player.hand[card] > 0, "a player discards a card from their hand")
            }
            Action::Back { from } => {
                own(from)?;
                let rule = "a pirate moves back only to a space with one or two pirates";
                require(self.tunnel.back(from).is_some(), rule)
            }
            Action::End => require(self.actions_left < ACTIONS, "a turn has at least one action"),
            Action::Pass => require(
                self.actions_left == ACTIONS && !self.has_action(player),
                "a player passes only with no action at the start of a turn",
            ),
        }
    }

    fn apply(&mut self, Move(action): Move) {
        let seat = self.to_move.expect("the move is legal");
        self.actions_left -= 1;
        match action {
            Action::Forward { card, from } => {
                self.players[seat].hand[card] -= 1;
                self.supply.discard[card] += 1;
                self.move_pirate(seat, from, self.tunnel.forward(from, card));
            }
            Action::Back { from } => {
                let to = self.tunnel.back(from).expect("the move is legal");
                self.draw(seat, self.tunnel.crowd(to));
                self.move_pirate(seat, from, to);
            }
            Action::End => self.actions_left = 0,
            Action::Pass => {
                self.draw(seat, 1);
                self.actions_left = 0;
            }
        }
        self.supply.top_up_row();
        if self.players[seat].pirates[0] == self.tunnel.boat {
            self.to_move = None;
        } else if self.actions_left == 0 {
            (self.actions_left, self.turns) = (ACTIONS, self.turns + 1);
            self.give_turn();
        }
    }

    /// A player wants to be further on than the best of the others.
    fn estimate(&self, seat: usize) -> f32 {
        let others = (0..self.players.len()).filter(|&other| other != seat);
        let best = others.map(|other| self.standing(other)).fold(f32::MIN, f32::max);
        chance((self.standing(seat) - best) / 80.0)
    }

    fn ending(&self) -> String {
        match self.winner() {
            Some(seat) => format!("Seat {seat} has every pirate in the boat."),
            None => format!("The game reached its limit of turns, {}.", self.max_turns),
        }
    }

    fn write_view(&self, viewer: Viewer, out: &mut Vec<u8>) {
        self.write_view_for(viewer, out);
    }
}
