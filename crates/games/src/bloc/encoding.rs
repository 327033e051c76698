//! Bloc's observations and actions.

use super::{AnyBoard, Bloc, Move, with_board};
use crate::{
    encoding::{Encoding, Layout, write_planes},
    prelude::*,
};

impl Bloc {
    fn size(&self) -> Size {
        with_board!(&self.0, board => board.size)
    }
}

/// Each step has an action for a marker on each cell, and then one for no marker.
impl Encoding for Bloc {
    fn layout(&self) -> Layout {
        let cells = self.size().area();
        Layout::of_board(self.size(), 5, 4 * cells * (cells + 1))
    }

    fn observe(&self, seat: usize, out: &mut [u8]) {
        with_board!(&self.0, board => {
            let (own, enemy, marked) = (board.stones[seat], board.stones[1 - seat], board.marked);
            let pieces = [own - marked, enemy - marked, own & marked, enemy & marked];
            write_planes(board.size, pieces, [self.to_move() == Some(seat)], out);
        });
    }

    #[inline]
    fn action(&self, Move { step, marker }: Move) -> usize {
        let size = self.size();
        let marker = marker.map_or(size.area(), |cell| size.cell_number(cell));
        size.step_number(step) * (size.area() + 1) + marker
    }

    fn move_of(&self, action: usize) -> Option<Move> {
        let size = self.size();
        let (step, marker) = (action / (size.area() + 1), action % (size.area() + 1));
        let marker = (marker < size.area()).then(|| size.cell_of(marker));
        Some(Move { step: size.step_of(step)?, marker })
    }
}
