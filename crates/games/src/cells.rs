//! Sets of cells, stored as bitboards.

use std::array;

use super::grid::{Cell, Direction, Size, Step};

/// A set with one bit for each cell, row after row. A row has more bits than the board has columns,
/// so a shift off one side never lands on a cell of the other side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cells<const WORDS: usize = 1>([u64; WORDS]);

impl<const WORDS: usize> Cells<WORDS> {
    pub(super) const NONE: Self = Self([0; WORDS]);

    /// The number of bits in a row.
    const STRIDE: usize = match WORDS {
        1 => 8,
        2..=4 => 16,
        _ => 32,
    };

    pub(super) fn fits(size: Size) -> bool {
        usize::from(size.columns) < Self::STRIDE
            && usize::from(size.rows) * Self::STRIDE <= 64 * WORDS
    }

    /// Returns the set that holds only `cell`. In all methods, cells must be on a board that fits.
    #[inline]
    pub(super) fn only(cell: Cell) -> Self {
        let index = Self::index(cell);
        Self(array::from_fn(|word| u64::from(word == index / 64) << (index % 64)))
    }

    #[inline]
    pub(super) fn contains(&self, cell: Cell) -> bool {
        let index = Self::index(cell);
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    #[inline]
    fn index(cell: Cell) -> usize {
        usize::from(cell.row) * Self::STRIDE + usize::from(cell.column)
    }

    #[inline]
    fn cell(word: usize, bit: u32) -> Cell {
        let index = word * 64 + bit as usize;
        Cell { column: (index % Self::STRIDE) as u8, row: (index / Self::STRIDE) as u8 }
    }

    #[inline]
    pub(super) fn is_empty(self) -> bool {
        self == Self::NONE
    }

    #[inline]
    pub(super) fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Lists the cells row by row, from the bottom.
    #[inline]
    pub(super) fn iter(mut self) -> impl Iterator<Item = Cell> {
        let mut word = 0;
        std::iter::from_fn(move || {
            while *self.0.get(word)? == 0 {
                word += 1;
            }
            let bit = self.0[word].trailing_zeros();
            self.0[word] &= self.0[word] - 1;
            Some(Self::cell(word, bit))
        })
    }

    #[inline]
    pub(super) fn shifted(self, direction: Direction) -> Self {
        let word = |index: usize| self.0.get(index).copied().unwrap_or(0);
        let raised = |by| array::from_fn(|i| word(i) << by | word(i.wrapping_sub(1)) >> (64 - by));
        let lowered = |by| array::from_fn(|i| word(i) >> by | word(i + 1) << (64 - by));
        Self(match direction {
            Direction::Up => raised(Self::STRIDE),
            Direction::Right => raised(1),
            Direction::Down => lowered(Self::STRIDE),
            Direction::Left => lowered(1),
        })
    }

    /// Returns the cells next to these. Some of them may be off the board.
    #[inline]
    pub(super) fn neighbors(self) -> Self {
        self.shifted(Direction::Up)
            | self.shifted(Direction::Right)
            | self.shifted(Direction::Down)
            | self.shifted(Direction::Left)
    }

    /// Returns `start` together with all of these cells that are connected to it.
    #[inline]
    pub(super) fn group(self, start: Cell) -> Self {
        let mut group = Self::only(start);
        loop {
            let grown = group | group.neighbors() & self;
            if grown == group {
                return group;
            }
            group = grown;
        }
    }

    /// Visits every step from one of these cells onto an adjacent one of `targets`.
    #[inline]
    pub(super) fn each_step(self, targets: Self, mut visit: impl FnMut(Step)) {
        for direction in Direction::ALL {
            for to in (self.shifted(direction) & targets).iter() {
                visit(Step { from: to.toward(direction.opposite()), to });
            }
        }
    }
}

impl<const WORDS: usize> FromIterator<Cell> for Cells<WORDS> {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        cells.into_iter().fold(Self::NONE, |set, cell| set | Self::only(cell))
    }
}

/// Implements an operator on sets by applying `$combine` to each pair of words.
macro_rules! set_operator {
    ($trait:ident, $method:ident, $combine:expr) => {
        impl<const WORDS: usize> std::ops::$trait for Cells<WORDS> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(array::from_fn(|i| $combine(self.0[i], other.0[i])))
            }
        }
    };
}

set_operator!(BitAnd, bitand, |a, b| a & b);
set_operator!(BitOr, bitor, |a, b| a | b);
set_operator!(Sub, sub, |a, b: u64| a & !b);
