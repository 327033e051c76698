//! Positions as arrays and moves as numbers, for the Python package.
//!
//! Users train networks on these encodings and store pickled games, so they must never change.
//! docs/learning.md describes them.

mod position;

pub use self::position::{EncodedPosition, Snapshot};
use crate::prelude::*;

/// The sizes of a game's encodings. They depend only on its options and its number of players.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// The dimensions of an observation.
    pub shape: Vec<usize>,
    /// No entry of an observation is higher than this.
    pub highest: u8,
    /// Every action is a number below this.
    pub actions: usize,
}

impl Layout {
    /// Returns the layout of a board on which each cell has a 0 or a 1 in each plane.
    pub(crate) fn of_board(size: Size, planes: usize, actions: usize) -> Self {
        Self { shape: vec![size.rows.into(), size.columns.into(), planes], highest: 1, actions }
    }
}

/// One game's encodings.
pub(crate) trait Encoding: Engine {
    fn layout(&self) -> Layout;

    /// Writes what `seat` sees into `out`, which holds only zeros.
    fn observe(&self, seat: usize, out: &mut [u8]);

    /// Returns the action of a legal move.
    fn action(&self, choice: Self::Move) -> usize;

    /// Returns the move, legal or not, that an action of the layout stands for, if there is one.
    fn move_of(&self, action: usize) -> Option<Self::Move>;

    /// Returns a small number that stands for the same legal move in every position of a layout.
    fn move_number(&self, choice: Self::Move) -> usize {
        self.action(choice)
    }

    fn players(&self) -> usize {
        2
    }

    /// Returns the part of the state that [`Engine::from_view`] has to guess, even from the view
    /// of [`Viewer::All`].
    fn hidden(&self) -> Vec<u8> {
        Vec::new()
    }

    /// Replaces the guess with what [`Self::hidden`] returned. Returns `None` if that does not fit.
    fn with_hidden(self, hidden: &[u8]) -> Option<Self> {
        hidden.is_empty().then_some(self)
    }
}

/// Cells are numbered row by row, from `a1`.
impl Size {
    #[inline]
    pub(crate) fn cell_number(self, cell: Cell) -> usize {
        usize::from(cell.row) * usize::from(self.columns) + usize::from(cell.column)
    }

    #[inline]
    pub(crate) fn cell_of(self, number: usize) -> Cell {
        let (number, columns) = (number as u32, u32::from(self.columns));
        Cell { column: (number % columns) as u8, row: (number / columns) as u8 }
    }

    /// Numbers a step to an adjacent cell by where it starts and by its direction.
    #[inline]
    pub(crate) fn step_number(self, Step { from, to }: Step) -> usize {
        let is_sideways = to.row == from.row;
        let is_backward = to.row < from.row || to.column < from.column;
        4 * self.cell_number(from) + 2 * usize::from(is_backward) + usize::from(is_sideways)
    }

    /// Returns `None` for a step off the board.
    #[inline]
    pub(crate) fn step_of(self, number: usize) -> Option<Step> {
        let from = self.cell_of(number / 4);
        let to = from.toward(Direction::ALL[number % 4]);
        self.holds(to).then_some(Step { from, to })
    }
}

/// Writes the observation of a board. Each of `pieces` gets a plane. After those, each of `flags`
/// gets a plane that is the same in all cells.
#[inline]
pub(crate) fn write_planes<const WORDS: usize, const PIECES: usize, const FLAGS: usize>(
    size: Size,
    pieces: [Cells<WORDS>; PIECES],
    flags: [bool; FLAGS],
    out: &mut [u8],
) {
    for entries in out.chunks_exact_mut(PIECES + FLAGS) {
        entries[PIECES..].copy_from_slice(&flags.map(u8::from));
    }
    for (plane, cells) in pieces.into_iter().enumerate() {
        cells.iter().for_each(|cell| out[size.cell_number(cell) * (PIECES + FLAGS) + plane] = 1);
    }
}

/// Returns whether two piles hold the same cards.
pub(crate) fn are_same_cards(mut a: Vec<u8>, mut b: Vec<u8>) -> bool {
    a.sort_unstable();
    b.sort_unstable();
    a == b
}
