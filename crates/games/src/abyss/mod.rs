//! Abyss, by Walter Joris.

#[cfg(feature = "unstable-encoding")]
mod encoding;
mod moves;
mod stones;

use serde::{Deserialize, Serialize};

pub use self::moves::Move;
use self::{
    moves::Action,
    stones::{Color, SIZE, Stones},
};
use crate::{prelude::*, solve::Solvable};

const STONES_EACH: usize = 6;

/// A match of Abyss.
#[derive(Clone, Debug)]
pub struct Abyss {
    stones: Stones,
    phase: Phase,
    /// Each seat's color, from the `push` phase on.
    colors: Option<[Color; 2]>,
    to_move: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Phase {
    Place,
    Choose,
    Color,
    Push,
}

/// The phase, the board with `w` and `b` for the stones, and each seat's color.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct View {
    pub(crate) phase: Phase,
    pub(crate) board: Grid,
    /// Each seat's color. It is null until the colors are chosen.
    pub(crate) colors: Option<[Color; 2]>,
}

impl Abyss {
    fn color_to_place(&self) -> Color {
        if self.stones.count(Color::White) < STONES_EACH { Color::White } else { Color::Black }
    }

    fn give_push(&mut self, seat: usize) {
        self.to_move = self.stones.can_push().then_some(seat);
    }
}

impl Game for Abyss {
    type Options = NoOptions;
    type Move = Move;
    type View = View;

    shared_game_methods!();

    fn new(_: &NoOptions, players: usize, _: Seed) -> Result<Self, SetupError> {
        Self::FACTS.check_players(players)?;
        Ok(Self { stones: Stones::NONE, phase: Phase::Place, colors: None, to_move: Some(0) })
    }

    fn to_move(&self) -> Option<usize> {
        self.to_move
    }

    fn scores(&self) -> Option<Vec<u32>> {
        let colors = self.colors.filter(|_| self.to_move.is_none())?;
        Some(colors.map(|color| self.stones.count(color) as u32).into())
    }

    fn view(&self, _: usize) -> View {
        let board = Grid::new(SIZE, |cell| self.stones.piece(cell));
        View { phase: self.phase, board, colors: self.colors }
    }
}

impl Engine for Abyss {
    const FACTS: &Facts = &Facts {
        name: "abyss",
        title: "Abyss",
        players: 2..=2,
        roles: &["placer", "chooser"],
        suggested_opening_plies: 2 * STONES_EACH,
        hides_cards: false,
        playout_plies: usize::MAX,
        exploration: 0.5,
    };

    fn from_view(_: &NoOptions, view: &View, seats: Seats, _: &mut Rng) -> Option<Self> {
        let View { phase, colors, .. } = *view;
        let stones = Stones::from_grid(&view.board)?;
        let mut game = Self { stones, phase, colors, to_move: None };
        match (phase, colors) {
            (Phase::Place, None) if game.stones.count(Color::Black) < STONES_EACH => {
                game.to_move = Some(0);
            }
            (Phase::Choose, None) => game.to_move = Some(1),
            (Phase::Color, None) => game.to_move = Some(0),
            (Phase::Push, Some([a, b])) if a != b => game.give_push(seats.to_move.unwrap_or(0)),
            _ => return None,
        }
        Color::BOTH.iter().all(|&color| game.stones.count(color) <= STONES_EACH).then_some(game)
    }

    fn each_move(&self, mut visit: impl FnMut(Move)) {
        let Some(seat) = self.to_move else { return };
        let mut offer = |action| visit(Move(action));
        if let Some(colors) = self.colors {
            self.stones.each_push(colors[seat], |step| offer(Action::Push(step)));
        } else if self.phase == Phase::Place {
            let color = self.color_to_place();
            let empty = SIZE.cells().filter(|&cell| self.stones.at(cell).is_none());
            empty.for_each(|cell| offer(Action::Place(color, cell)));
        } else {
            Color::BOTH.into_iter().for_each(|color| offer(Action::Take(color)));
            if self.phase == Phase::Choose {
                offer(Action::First);
            }
        }
    }

    fn check(&self, Move(action): Move) -> Result<(), IllegalMove> {
        let seat = self.to_move.ok_or(IllegalMove::GAME_OVER)?;
        match (self.phase, action, self.colors) {
            (Phase::Place, Action::Place(color, cell), _) => {
                require(color == self.color_to_place(), "six white stones come first, then black")?;
                require(SIZE.holds(cell), "a stone is placed on the board")?;
                require(self.stones.at(cell).is_none(), "a stone is placed on an empty cell")
            }
            (Phase::Place, ..) => Err(IllegalMove("all twelve stones are placed first")),
            (Phase::Choose, Action::Take(_) | Action::First, _) => Ok(()),
            (Phase::Choose, ..) => Err(IllegalMove("seat 1 now says `white`, `black` or `first`")),
            (Phase::Color, Action::Take(_), _) => Ok(()),
            (Phase::Color, ..) => Err(IllegalMove("seat 0 now says `white` or `black`")),
            (Phase::Push, Action::Push(step), Some(colors)) => {
                self.stones.check_push(colors[seat], step)
            }
            (Phase::Push, ..) => Err(IllegalMove("once the colors are chosen, a move is a push")),
        }
    }

    fn apply(&mut self, Move(action): Move) {
        let other = usize::from(self.to_move == Some(0));
        match action {
            Action::Place(color, cell) => {
                self.stones.put(color, cell);
                if self.stones.count(Color::Black) == STONES_EACH {
                    (self.phase, self.to_move) = (Phase::Choose, Some(other));
                }
            }
            Action::First => (self.phase, self.to_move) = (Phase::Color, Some(other)),
            Action::Take(color) => {
                let mut colors = [color; 2];
                colors[other] = color.other();
                (self.phase, self.colors) = (Phase::Push, Some(colors));
                self.give_push(other);
            }
            Action::Push(step) => {
                self.stones.push(step);
                self.give_push(other);
            }
        }
    }

    /// A player wants more stones than the other has. The one to push is about to gain one.
    fn estimate(&self, seat: usize) -> f32 {
        let Some(colors) = self.colors else { return 0.5 };
        let stones = |seat: usize| self.stones.count(colors[seat]) as f32;
        let tempo = if self.to_move == Some(seat) { 0.5 } else { -0.5 };
        chance(stones(seat) - stones(1 - seat) + tempo)
    }

    fn write_view(&self, _: Viewer, out: &mut Vec<u8>) {
        write_field(out, r#"{"phase":"#, &self.phase);
        write_grid(out, r#","board":"#, SIZE, |cell| self.stones.piece(cell));
        write_field(out, r#","colors":"#, &self.colors);
        out.push(b'}');
    }

    fn ending(&self) -> String {
        let [white, black] = Color::BOTH.map(|color| self.stones.count(color));
        format!("No push is left, with {white} white and {black} black on the board.")
    }
}

impl Solvable for Abyss {
    type Key = ([Cells; 2], Phase, Option<[Color; 2]>, Option<u8>);

    const CAN_DRAW: bool = true;

    fn key(&self) -> Self::Key {
        (self.stones.0, self.phase, self.colors, self.to_move.map(|seat| seat as u8))
    }

    fn is_near_end(&self) -> bool {
        self.phase != Phase::Place || self.stones.count(Color::Black) + 1 == STONES_EACH
    }

    /// The placements come first, then up to two choices, and each push takes a stone off the board.
    fn longest_match(_: &NoOptions) -> usize {
        2 * STONES_EACH + 2 + (2 * STONES_EACH - 1)
    }
}
