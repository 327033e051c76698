//! The observations and actions of The Three Musketeers.

use super::{GUARDS, Move, Musketeers, SIZE};
use crate::{
    encoding::{Encoding, Layout, write_planes},
    prelude::*,
};

impl Encoding for Musketeers {
    fn layout(&self) -> Layout {
        Layout::of_board(SIZE, 4, 4 * SIZE.area())
    }

    fn observe(&self, seat: usize, out: &mut [u8]) {
        let flags = [seat == GUARDS, self.to_move() == Some(seat)];
        write_planes(SIZE, [self.musketeers, self.guards], flags, out);
    }

    fn action(&self, Move(step): Move) -> usize {
        SIZE.step_number(step)
    }

    fn move_of(&self, action: usize) -> Option<Move> {
        SIZE.step_of(action).map(Move)
    }
}
