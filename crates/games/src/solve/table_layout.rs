//! Says where the table of Three Musketeers keeps each position, and looks positions up.
//!
//! The table has a block for each placement of the musketeers, up to symmetry, that is not in a
//! line. A block has a bit for each set of guards on the other 22 cells. The bit is set if the
//! musketeers are to move and lose. Cells are numbered row by row, and a set has a bit for each.

use std::sync::LazyLock;

use super::{IsLate, Outcome, Prover, children};
use crate::{Musketeers, prelude::*};

pub(super) const CELLS: usize = 25;
pub(super) const FREE_CELLS: usize = CELLS - 3;
pub(super) const BLOCK_BITS: usize = 1 << FREE_CELLS;
const BLOCKS: usize = 301;

/// The size of the table.
pub const MUSKETEERS_TABLE_BYTES: usize = BLOCKS * BLOCK_BITS / 8;

/// Returns the table's byte at an offset, or `None` if it cannot be read.
pub type ReadByte = Box<dyn Fn(usize) -> Option<u8>>;

/// These are the placements that have a block, in the order of the blocks.
pub(super) static PLACEMENTS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let pairs = (0..CELLS).flat_map(|a| (0..a).map(move |b| (a, b)));
    let all = pairs.flat_map(|(a, b)| (0..b).map(move |c| 1 << a | 1 << b | 1 << c));
    let is_smallest = |set| (0..8).all(|symmetry| mirrored_set(set, symmetry) >= set);
    all.filter(|&set| is_smallest(set) && !is_in_line(set)).collect()
});

pub(super) fn cells(set: u32) -> impl Iterator<Item = usize> + Clone {
    (0..CELLS).filter(move |cell| set >> cell & 1 == 1)
}

pub(super) fn are_adjacent(a: usize, b: usize) -> bool {
    (a % 5).abs_diff(b % 5) + (a / 5).abs_diff(b / 5) == 1
}

fn is_in_line(set: u32) -> bool {
    (0..5).any(|line| set & !(0b11111 << (5 * line)) == 0 || set & !(0x10_8421 << line) == 0)
}

/// Each of the three bits of `symmetry` asks for one reflection.
fn mirrored(cell: usize, symmetry: u8) -> usize {
    let flip = |line, bit: u8| if symmetry & bit == 0 { line } else { 4 - line };
    let (column, row) = (flip(cell % 5, 1), flip(cell / 5, 2));
    if symmetry & 4 == 0 { 5 * row + column } else { 5 * column + row }
}

fn mirrored_set(set: u32, symmetry: u8) -> u32 {
    cells(set).map(|cell| 1 << mirrored(cell, symmetry)).sum()
}

/// The block of one placement, with the symmetry that turns the placement into the block's own.
pub(super) struct Block {
    pub number: usize,
    symmetry: u8,
}

impl Block {
    /// Returns `None` if the musketeers stand in a line.
    pub fn of(musketeers: u32) -> Option<Self> {
        let symmetry = (0..8).min_by_key(|&symmetry| mirrored_set(musketeers, symmetry))?;
        let number = PLACEMENTS.binary_search(&mirrored_set(musketeers, symmetry)).ok()?;
        Some(Self { number, symmetry })
    }

    /// Returns what a guard on `cell` adds to the number of a bit in the block.
    pub fn offset_of_guard(&self, cell: usize) -> usize {
        let cell = mirrored(cell, self.symmetry);
        1 << (cell - (PLACEMENTS[self.number] & ((1 << cell) - 1)).count_ones() as usize)
    }
}

pub(super) struct Table(ReadByte);

impl Table {
    pub fn new(read: ReadByte) -> Self {
        Self(read)
    }

    fn musketeers_win(&self, game: &Musketeers) -> Option<bool> {
        match game.to_move() {
            None => Some(Outcome::of(game, 0)? == Outcome::Win),
            Some(0) => {
                let [musketeers, guards] = game.cell_numbers();
                let block = Block::of(musketeers)?;
                let offsets = cells(guards).map(|cell| block.offset_of_guard(cell));
                let bit = block.number * BLOCK_BITS + offsets.sum::<usize>();
                Some((self.0)(bit / 8)? >> (bit % 8) & 1 == 0)
            }
            Some(_) => {
                let mut wins = children(game).into_iter().map(|(_, it)| self.musketeers_win(&it));
                wins.find(|&wins| wins != Some(true)).unwrap_or(Some(true))
            }
        }
    }
}

impl Prover<Musketeers> for Table {
    fn reaches(&self, _: &Musketeers) -> bool {
        true
    }

    fn first_seat_forces(&mut self, game: &Musketeers, _: Outcome, _: IsLate) -> Option<bool> {
        self.musketeers_win(game)
    }
}
