//! The tunnel, and where a pirate lands in it.

use arrayvec::ArrayVec;

use super::Symbol;

/// The positions are the start, the 48 spaces of the longest tunnel, and the boat.
const POSITIONS: usize = 50;

/// The tunnel and the pirates in it. Each `u64` is a set of spaces, with one bit for each position.
#[derive(Clone, Debug)]
pub(super) struct Tunnel {
    pub track: ArrayVec<Symbol, { POSITIONS - 2 }>,
    /// The spaces of each symbol.
    spaces: [u64; 6],
    crowds: [u8; POSITIONS],
    occupied: u64,
    /// The spaces with one or two pirates.
    back_stops: u64,
    pub boat: u8,
}

impl Tunnel {
    /// Makes an empty tunnel. `track` must have at most 48 spaces.
    pub(super) fn new(track: &[Symbol]) -> Self {
        let mut spaces = [0; 6];
        for (&symbol, space) in track.iter().zip(1..) {
            spaces[symbol as usize] |= 1 << space;
        }
        let boat = track.len() as u8 + 1;
        let track = track.iter().copied().collect();
        Self { track, spaces, crowds: [0; POSITIONS], occupied: 0, back_stops: 0, boat }
    }

    /// Returns the next empty space with `symbol`, or else the boat. `from` must not be the boat.
    pub(super) fn forward(&self, from: u8, symbol: Symbol) -> u8 {
        let stops = self.spaces[symbol as usize] & !self.occupied | 1 << self.boat;
        from + 1 + (stops >> (from + 1)).trailing_zeros() as u8
    }

    /// Returns the nearest space behind `from` that holds one or two pirates.
    pub(super) fn back(&self, from: u8) -> Option<u8> {
        (self.back_stops & ((1 << from) - 1)).checked_ilog2().map(|space| space as u8)
    }

    pub(super) fn crowd(&self, space: u8) -> u8 {
        self.crowds[usize::from(space)]
    }

    pub(super) fn enter(&mut self, position: u8) {
        self.recount(position, 1);
    }

    pub(super) fn leave(&mut self, position: u8) {
        self.recount(position, -1);
    }

    fn recount(&mut self, position: u8, change: i8) {
        if position == 0 || position == self.boat {
            return;
        }
        let crowd = self.crowd(position).wrapping_add_signed(change);
        self.crowds[usize::from(position)] = crowd;
        let with = |set: u64, member| set & !(1 << position) | u64::from(member) << position;
        self.occupied = with(self.occupied, crowd > 0);
        self.back_stops = with(self.back_stops, matches!(crowd, 1 | 2));
    }
}
