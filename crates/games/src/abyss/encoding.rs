//! Abyss's observations and actions.

use super::{Abyss, Action, Color, Move, Phase, SIZE};
use crate::{
    encoding::{Encoding, Layout, write_planes},
    prelude::*,
};

const CELLS: usize = SIZE.columns as usize * SIZE.rows as usize;
/// The actions are the placements, then the choices of a color, then `first`, and then the pushes.
const TAKE: usize = 2 * CELLS;
const FIRST: usize = TAKE + 2;
const PUSH: usize = FIRST + 1;

impl Encoding for Abyss {
    fn layout(&self) -> Layout {
        Layout::of_board(SIZE, 7, PUSH + CELLS * CELLS)
    }

    fn observe(&self, seat: usize, out: &mut [u8]) {
        let own = self.colors.map_or(Color::White, |colors| colors[seat]);
        let pieces = [own, own.other()].map(|color| self.stones.0[color as usize]);
        let [place, choose, color, push] =
            [Phase::Place, Phase::Choose, Phase::Color, Phase::Push].map(|it| it == self.phase);
        write_planes(SIZE, pieces, [place, choose, color, push, self.to_move() == Some(seat)], out);
    }

    fn action(&self, Move(action): Move) -> usize {
        match action {
            Action::Place(color, cell) => color as usize * CELLS + SIZE.cell_number(cell),
            Action::Take(color) => TAKE + color as usize,
            Action::First => FIRST,
            Action::Push(Step { from, to }) => {
                PUSH + SIZE.cell_number(from) * CELLS + SIZE.cell_number(to)
            }
        }
    }

    fn move_of(&self, action: usize) -> Option<Move> {
        Some(Move(match action {
            0..TAKE => Action::Place(Color::BOTH[action / CELLS], SIZE.cell_of(action % CELLS)),
            TAKE..FIRST => Action::Take(Color::BOTH[action - TAKE]),
            FIRST => Action::First,
            _ => {
                let push = action - PUSH;
                let [from, to] = [push / CELLS, push % CELLS].map(|cell| SIZE.cell_of(cell));
                Action::Push(Step { from, to })
            }
        }))
    }
}
