//! Solves every position of Three Musketeers, from those with no guard up to those with 22.
//!
//! There are two tables with [the same layout](super::table_layout), one for each seat to move. In
//! both, a bit says that the musketeers lose. A guard's step keeps the number of guards and the
//! placement, so it is made for the 64 positions of a word at once. A capture leads to one guard
//! fewer, and usually to a mirrored block, so it is looked up for each position that is still open.

use std::{array, sync::Mutex, thread};

use super::table_layout::{BLOCK_BITS, Block, FREE_CELLS, PLACEMENTS, are_adjacent, cells};

const WORDS: usize = BLOCK_BITS / 64;

/// The first six free cells choose the bit in a word, and the others choose the word.
const CELLS_IN_WORD: usize = 6;

type Words = [u64; WORDS];

/// Returns the table of Three Musketeers, as words to be stored with their lowest byte first.
/// `report` is told the share of the work that is done.
pub fn solve_musketeers(threads: usize, report: &dyn Fn(f64)) -> Vec<u64> {
    solve_up_to(FREE_CELLS, threads, report)
}

/// Leaves out the positions that have more than `most_guards`.
pub(super) fn solve_up_to(most_guards: usize, threads: usize, report: &dyn Fn(f64)) -> Vec<u64> {
    let [mut musketeers_move, mut guards_move] =
        [(); 2].map(|()| vec![0; PLACEMENTS.len() * WORDS]);
    let mut done = 0;
    for guards in 1..=most_guards {
        let level = Level::of(guards);
        each_block(&mut musketeers_move, threads, &|number, block| {
            solve_captures(PLACEMENTS[number], &level, guards_move.as_chunks().0, block);
        });
        each_block(&mut guards_move, threads, &|number, block| {
            solve_steps(PLACEMENTS[number], &level, &musketeers_move.as_chunks().0[number], block);
        });
        done += level.0.iter().map(|(_, bits)| bits.count_ones()).sum::<u32>();
        report(f64::from(done) / BLOCK_BITS as f64);
    }
    musketeers_move
}

fn each_block(table: &mut [u64], threads: usize, work: &(dyn Fn(usize, &mut Words) + Sync)) {
    let queue = Mutex::new(table.as_chunks_mut().0.iter_mut().enumerate());
    let take_blocks = || {
        while let Some((number, block)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            work(number, block);
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // If a thread cannot start, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(scope, take_blocks);
        }
        take_blocks();
    });
}

/// The positions of a block that have a given number of guards, as words with their bits.
struct Level(Vec<(u16, u64)>);

impl Level {
    fn of(guards: usize) -> Self {
        let mut by_guards = [0; CELLS_IN_WORD + 1];
        (0..64_u32).for_each(|bit| by_guards[bit.count_ones() as usize] |= 1 << bit);
        let bits = |word: u16| by_guards.get(guards.checked_sub(word.count_ones() as usize)?);
        Self((0..=u16::MAX).filter_map(|word| Some((word, *bits(word)?))).collect())
    }
}

/// Returns the bits of `word` whose positions have a guard on free cell number `free`.
#[inline]
fn with_guard(free: usize, word: u16) -> u64 {
    const IN_WORD: [u64; CELLS_IN_WORD] = [
        0xAAAA_AAAA_AAAA_AAAA,
        0xCCCC_CCCC_CCCC_CCCC,
        0xF0F0_F0F0_F0F0_F0F0,
        0xFF00_FF00_FF00_FF00,
        0xFFFF_0000_FFFF_0000,
        0xFFFF_FFFF_0000_0000,
    ];
    match IN_WORD.get(free) {
        Some(&bits) => bits,
        None => u64::from(word >> (free - CELLS_IN_WORD) & 1).wrapping_neg(),
    }
}

/// The musketeers lose if they can capture, and every capture loses.
fn solve_captures(placement: u32, level: &Level, guards_move: &[Words], block: &mut Words) {
    let free_cells = Vec::from_iter(cells(!placement));
    let mut open = level.0.clone();
    let mut can_capture = vec![0; open.len()];
    for (free, &to) in free_cells.iter().enumerate() {
        for from in cells(placement).filter(|&from| are_adjacent(from, to)) {
            for (bits, &(word, _)) in can_capture.iter_mut().zip(&open) {
                *bits |= with_guard(free, word);
            }
            let Some(next) = Block::of(placement ^ 1 << from ^ 1 << to) else { continue };
            let offset = |&cell: &usize| if cell == to { 0 } else { next.offset_of_guard(cell) };
            let offsets = Vec::from_iter(free_cells.iter().map(offset));
            let by_bit = sums::<64>(&offsets);
            let [low, high] = [0, 8].map(|skip| sums::<256>(&offsets[CELLS_IN_WORD + skip..]));
            let next = &guards_move[next.number];
            for (word, open) in &mut open {
                let base = low[usize::from(*word % 256)] + high[usize::from(*word / 256)];
                let mut left = *open & with_guard(free, *word);
                while left != 0 {
                    let bit = left.trailing_zeros();
                    let index = base + by_bit[bit as usize];
                    *open &= !((!next[index / 64 % WORDS] >> (index % 64) & 1) << bit);
                    left &= left - 1;
                }
            }
        }
    }
    for ((word, open), can_capture) in open.into_iter().zip(can_capture) {
        block[usize::from(word)] |= open & can_capture;
    }
}

/// Returns the sum of each subset of the first offsets.
fn sums<const SUBSETS: usize>(offsets: &[usize]) -> [usize; SUBSETS] {
    array::from_fn(|subset| cells(subset as u32).map(|index| offsets[index]).sum())
}

/// The musketeers lose if the guards have a step after which they do. A word's positions with more
/// guards than the level's gain their bits later.
fn solve_steps(placement: u32, level: &Level, musketeers_move: &Words, block: &mut Words) {
    let free_cells = Vec::from_iter(cells(!placement));
    let pairs = (0..FREE_CELLS).flat_map(|high| (0..high).map(move |low| (low, high)));
    for (low, high) in pairs.filter(|&(a, b)| are_adjacent(free_cells[a], free_cells[b])) {
        // A step between the two cells flips both in the position's number.
        let [low_word, high_word] = [low, high].map(|free| (1_u32 << free >> CELLS_IN_WORD) as u16);
        let [low_bit, high_bit] = [low, high].map(|free| (1_u32 << free) % 64);
        for &(word, _) in &level.0 {
            let after = musketeers_move[usize::from(word ^ low_word ^ high_word)];
            let (on_low, on_high) = (with_guard(low, word), with_guard(high, word));
            let up = after.rotate_left(low_bit).rotate_right(high_bit) & on_low & !on_high;
            let down = after.rotate_right(low_bit).rotate_left(high_bit) & on_high & !on_low;
            block[usize::from(word)] |= up | down;
        }
    }
}
