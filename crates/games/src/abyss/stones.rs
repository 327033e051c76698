//! The stones on Abyss's board, and how they push each other.

use std::{cmp::Ordering, iter};

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use crate::prelude::*;

pub(super) const SIZE: Size = Size { columns: 5, rows: 5 };

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Color {
    White,
    Black,
}

impl Color {
    pub(super) const BOTH: [Self; 2] = [Self::White, Self::Black];

    pub(super) fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }

    pub(crate) fn name(self) -> &'static str {
        ["white", "black"][self as usize]
    }

    pub(super) fn letter(self) -> u8 {
        self.name().as_bytes()[0]
    }
}

/// The cells of the white stones and of the black stones.
#[derive(Clone, Debug)]
pub(super) struct Stones(pub [Cells; 2]);

impl Stones {
    pub(super) const NONE: Self = Self([Cells::NONE; 2]);

    pub(super) fn from_grid(grid: &Grid) -> Option<Self> {
        grid.is_board(SIZE, "wb").then(|| Self(["w", "b"].map(|c| grid.find(c).collect())))
    }

    pub(super) fn piece(&self, cell: Cell) -> u8 {
        self.at(cell).map_or(b'.', Color::letter)
    }

    pub(super) fn at(&self, cell: Cell) -> Option<Color> {
        Color::BOTH.into_iter().find(|&color| self.0[color as usize].contains(cell))
    }

    pub(super) fn count(&self, color: Color) -> usize {
        self.0[color as usize].len()
    }

    pub(super) fn put(&mut self, color: Color, cell: Cell) {
        self.0[color as usize] = self.0[color as usize] | Cells::only(cell);
    }

    /// Either color can push exactly if some row or column holds both.
    pub(super) fn can_push(&self) -> bool {
        let lines = |stones: Cells| {
            stones.iter().fold(0_u16, |lines, cell| lines | 1 << cell.column | 0x100 << cell.row)
        };
        lines(self.0[0]) & lines(self.0[1]) != 0
    }

    pub(super) fn each_push(&self, color: Color, mut visit: impl FnMut(Step)) {
        for from in self.0[color as usize].iter() {
            for direction in Direction::ALL {
                self.each_stop(color, from, direction, |to| visit(Step { from, to }));
            }
        }
    }

    /// Visits the cells at which a slide makes an enemy stone fall. Gaps close first, so as a
    /// stone falls, those between it and the slider fill the last cells of the line.
    fn each_stop(&self, own: Color, from: Cell, way: Direction, mut visit: impl FnMut(Cell)) {
        let Some(mut stop) = ahead(from, way).last() else { return };
        for color in ahead(from, way).filter_map(|cell| self.at(cell)) {
            if color != own {
                visit(stop);
            }
            stop = stop.toward(way.opposite());
        }
    }

    pub(super) fn check_push(&self, own: Color, step: Step) -> Result<(), IllegalMove> {
        require(SIZE.holds(step.from) && SIZE.holds(step.to), "a slide stays on the board")?;
        require(self.at(step.from) == Some(own), "a player slides one of their own stones")?;
        let way = heading(step).ok_or(IllegalMove("a stone slides along its row or column"))?;
        let mut fells = false;
        self.each_stop(own, step.from, way, |stop| fells |= stop == step.to);
        require(fells, "a slide ends on a step at which an enemy stone falls")
    }

    pub(super) fn push(&mut self, step: Step) {
        let way = heading(step).expect("a push is straight");
        let line = |from| iter::once(from).chain(ahead(from, way));
        let train: ArrayVec<Color, 5> = line(step.from).filter_map(|cell| self.at(cell)).collect();
        let swept: Cells = line(step.from).collect();
        self.0 = self.0.map(|stones| stones - swept);
        for (cell, color) in line(step.to).zip(train) {
            self.put(color, cell);
        }
    }
}

/// Lists the cells after `from`, up to the edge of the board.
fn ahead(from: Cell, way: Direction) -> impl Iterator<Item = Cell> {
    let next = move |cell: &Cell| Some(cell.toward(way)).filter(|&cell| SIZE.holds(cell));
    iter::successors(next(&from), next)
}

fn heading(Step { from, to }: Step) -> Option<Direction> {
    match (to.column.cmp(&from.column), to.row.cmp(&from.row)) {
        (Ordering::Equal, Ordering::Greater) => Some(Direction::Up),
        (Ordering::Greater, Ordering::Equal) => Some(Direction::Right),
        (Ordering::Equal, Ordering::Less) => Some(Direction::Down),
        (Ordering::Less, Ordering::Equal) => Some(Direction::Left),
        _ => None,
    }
}
