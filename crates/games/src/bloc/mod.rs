//! Bloc, by Jorge Nuno Silva.

mod board;
#[cfg(feature = "unstable-encoding")]
mod encoding;

use serde::{Deserialize, Serialize};

use self::board::Board;
use crate::{prelude::*, solve::Solvable};

/// A search usually solves a position in which at most this many stones can move.
const SOLVABLE_STONES: usize = 14;

/// A match of Bloc.
#[derive(Clone, Debug)]
pub struct Bloc(AnyBoard);

/// The smallest bitboard that fits the board, so that the usual sizes are not slowed down by the
/// largest.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AnyBoard {
    Small(Board<1>),
    Medium(Box<Board<4>>),
    Large(Box<Board<13>>),
}

macro_rules! with_board {
    ($any:expr, $board:ident => $body:expr) => {
        match $any {
            AnyBoard::Small($board) => $body,
            AnyBoard::Medium($board) => $body,
            AnyBoard::Large($board) => $body,
        }
    };
}

#[cfg(feature = "unstable-encoding")]
use with_board;

/// The size of the board.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Options {
    #[cfg_attr(test, schemars(range(min = 1, max = 26)))]
    columns: u8,
    #[cfg_attr(test, schemars(range(min = 1, max = 26)))]
    rows: u8,
}

/// A capture, with the stone to mark if it forms a group: `a2-a1` or `a2-a1:b1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    step: Step,
    marker: Option<Cell>,
}

/// The board, with `w` for seat 0's stones and `b` for seat 1's. A capital is a marked stone.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct View {
    pub(crate) board: Grid,
}

impl Bloc {
    fn on(size: Size, grid: &Grid) -> Self {
        Self(if Cells::<1>::fits(size) {
            AnyBoard::Small(Board::new(size, grid))
        } else if Cells::<4>::fits(size) {
            AnyBoard::Medium(Board::new(size, grid).into())
        } else {
            AnyBoard::Large(Board::new(size, grid).into())
        })
    }

    /// Returns the seat that moves next, or that would move if it could.
    fn turn(&self) -> usize {
        with_board!(&self.0, board => board.turn())
    }
}

impl Game for Bloc {
    type Options = Options;
    type Move = Move;
    type View = View;

    shared_game_methods!();

    fn new(options: &Options, players: usize, _: Seed) -> Result<Self, SetupError> {
        Self::FACTS.check_players(players)?;
        let checkered = |cell: Cell| b"bw"[usize::from(cell.column + cell.row) % 2];
        Ok(Self::on(options.size(), &Grid::new(options.size(), checkered)))
    }

    fn to_move(&self) -> Option<usize> {
        with_board!(&self.0, board => board.can_move().then(|| board.turn()))
    }

    fn scores(&self) -> Option<Vec<u32>> {
        self.to_move().is_none().then(|| win_for(1 - self.turn()))
    }

    fn view(&self, _: usize) -> View {
        let board = with_board!(&self.0, board => Grid::new(board.size, |cell| board.piece(cell)));
        View { board }
    }
}

impl Engine for Bloc {
    const FACTS: &Facts = &Facts {
        name: "bloc",
        title: "Bloc",
        players: 2..=2,
        roles: &["white", "black"],
        suggested_opening_plies: 0,
        hides_cards: false,
        playout_plies: usize::MAX,
        exploration: 0.5,
    };

    fn from_view(options: &Options, view: &View, _: Seats, _: &mut Rng) -> Option<Self> {
        view.board.is_board(options.size(), "wWbB").then(|| Self::on(options.size(), &view.board))
    }

    fn each_move(&self, visit: impl FnMut(Move)) {
        with_board!(&self.0, board => board.each_move(visit));
    }

    fn random_move(&self, rng: &mut Rng) -> Move {
        with_board!(&self.0, board => board.random_move(rng))
    }

    fn check(&self, choice: Move) -> Result<(), IllegalMove> {
        self.to_move().ok_or(IllegalMove::GAME_OVER)?;
        with_board!(&self.0, board => board.check(choice))
    }

    fn apply(&mut self, choice: Move) {
        with_board!(&mut self.0, board => board.apply(choice));
    }

    fn estimate(&self, seat: usize) -> f32 {
        let lead = with_board!(&self.0, board => board.lead());
        chance(if seat == self.turn() { lead } else { -lead })
    }

    fn write_view(&self, _: Viewer, out: &mut Vec<u8>) {
        with_board!(&self.0, board => {
            write_grid(out, r#"{"board":"#, board.size, |cell| board.piece(cell));
        });
        out.push(b'}');
    }

    fn ending(&self) -> String {
        ["White cannot move, so black wins.", "Black cannot move, so white wins."][self.turn()]
            .to_owned()
    }
}

impl Solvable for Bloc {
    type Key = AnyBoard;

    const CAN_DRAW: bool = false;

    fn key(&self) -> AnyBoard {
        self.0.clone()
    }

    fn is_near_end(&self) -> bool {
        with_board!(&self.0, board => board.movable_stones().iter().sum::<usize>() <= SOLVABLE_STONES)
    }

    /// Each move captures a stone.
    fn longest_match(options: &Options) -> usize {
        options.size().cells().count() - 1
    }
}

impl Options {
    fn size(&self) -> Size {
        Size { columns: self.columns, rows: self.rows }
    }
}

impl ReadOptions for Options {
    const NAMES: &[&str] = &["columns", "rows"];

    fn read_values(given: &Given) -> Result<Self, SetupError> {
        let side = |name| given.number(name, 1..=Size::MAX_SIDE.into());
        let (columns, rows) = (side("columns")?.unwrap_or(6), side("rows")?.unwrap_or(7));
        let options = Self { columns, rows };
        if options.size().area() < 2 {
            return Err(SetupError("`columns` and `rows` must make at least two cells".into()));
        }
        Ok(options)
    }
}

impl_default_and_deserialize!(Options);

impl Notation for Move {
    const EXAMPLES: &str = "`a2-a1` or `a2-a1:b1`";

    fn read(text: &str) -> Option<Self> {
        let (step, marker) = match text.split_once(':') {
            Some((step, marker)) => (step, Some(Cell::read(marker)?)),
            None => (text, None),
        };
        Some(Self { step: Step::read(step)?, marker })
    }

    #[inline(always)]
    fn write(self, out: &mut ShortText) {
        self.step.write(out);
        if let Some(marker) = self.marker {
            out.push(b':');
            marker.write(out);
        }
    }
}

impl_display_and_from_str!(Move);
