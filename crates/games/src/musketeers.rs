//! The Three Musketeers, by Haar Hoolim.

#[cfg(feature = "unstable-encoding")]
mod encoding;

use serde::{Deserialize, Serialize};

use crate::prelude::*;

const SIZE: Size = Size { columns: 5, rows: 5 };
const MUSKETEERS: usize = 0;
const GUARDS: usize = 1;

/// A match of The Three Musketeers.
#[derive(Clone, Debug)]
pub struct Musketeers {
    musketeers: Cells,
    guards: Cells,
    empty: Cells,
    to_move: Option<usize>,
}

/// A step to an adjacent cell: `c3-c4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move(Step);

/// The board, with `M` for a musketeer and `G` for a guard.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct View {
    pub(crate) board: Grid,
}

impl Musketeers {
    /// Returns the musketeers and the guards as sets of cells that are numbered row by row.
    pub(crate) fn cell_numbers(&self) -> [u32; 2] {
        let bit = |cell: Cell| 1 << (cell.row * SIZE.columns + cell.column);
        [self.musketeers, self.guards].map(|pieces| pieces.iter().map(bit).sum())
    }

    /// Returns the pieces of `seat`, and the cells that they may step onto.
    fn sides(&self, seat: usize) -> (Cells, Cells) {
        if seat == MUSKETEERS { (self.musketeers, self.guards) } else { (self.guards, self.empty) }
    }

    fn piece(&self, cell: Cell) -> u8 {
        let [musketeer, guard] = [self.musketeers, self.guards].map(|side| side.contains(cell));
        b".GM"[2 * usize::from(musketeer) + usize::from(guard)]
    }

    fn give_turn(&mut self, seat: usize) {
        let (pieces, targets) = self.sides(seat);
        let stuck = (pieces.neighbors() & targets).is_empty();
        self.to_move = (!stuck && spread(self.musketeers) > 0).then_some(seat);
    }
}

/// Counts the steps that the musketeers are away from sharing a row or a column.
fn spread(musketeers: Cells) -> u32 {
    let (mut columns, mut rows) = (0_u32, 0_u32);
    for cell in musketeers.iter() {
        columns |= 1 << cell.column;
        rows |= 1 << cell.row;
    }
    let span = |lines: u32| lines.ilog2() - lines.trailing_zeros();
    span(columns).min(span(rows))
}

impl Game for Musketeers {
    type Options = NoOptions;
    type Move = Move;
    type View = View;

    shared_game_methods!();

    fn new(_: &NoOptions, players: usize, _: Seed) -> Result<Self, SetupError> {
        Self::FACTS.check_players(players)?;
        let musketeers = [0, 2, 4].into_iter().map(|n| Cell { column: n, row: n }).collect();
        let guards = SIZE.cells().collect::<Cells>() - musketeers;
        Ok(Self { musketeers, guards, empty: Cells::NONE, to_move: Some(MUSKETEERS) })
    }

    fn to_move(&self) -> Option<usize> {
        self.to_move
    }

    fn scores(&self) -> Option<Vec<u32>> {
        let winner = || if spread(self.musketeers) == 0 { GUARDS } else { MUSKETEERS };
        self.to_move.is_none().then(|| win_for(winner()))
    }

    fn view(&self, _: usize) -> View {
        View { board: Grid::new(SIZE, |cell| self.piece(cell)) }
    }
}

impl Engine for Musketeers {
    const FACTS: &Facts = &Facts {
        name: "musketeers",
        title: "The Three Musketeers",
        players: 2..=2,
        roles: &["musketeers", "guards"],
        suggested_opening_plies: 0,
        hides_cards: false,
        playout_plies: usize::MAX,
        exploration: 0.5,
    };

    fn from_view(_: &NoOptions, view: &View, seats: Seats, _: &mut Rng) -> Option<Self> {
        if !view.board.is_board(SIZE, "MG") || view.board.find("M").count() != 3 {
            return None;
        }
        let [musketeers, guards, empty] = ["M", "G", "."].map(|c| view.board.find(c).collect());
        let mut game = Self { musketeers, guards, empty, to_move: None };
        if let Some(seat) = seats.to_move {
            game.give_turn(seat);
        }
        Some(game)
    }

    fn each_move(&self, mut visit: impl FnMut(Move)) {
        if let Some((pieces, targets)) = self.to_move.map(|seat| self.sides(seat)) {
            pieces.each_step(targets, |step| visit(Move(step)));
        }
    }

    fn check(&self, Move(Step { from, to }): Move) -> Result<(), IllegalMove> {
        let seat = self.to_move.ok_or(IllegalMove::GAME_OVER)?;
        let (pieces, targets) = self.sides(seat);
        require(SIZE.holds(from) && SIZE.holds(to), "a move stays on the board")?;
        require(pieces.contains(from), "a player moves one of their own pieces")?;
        require(from.distance(to) == 1, "a piece moves one cell along a row or a column")?;
        let rules = ["a musketeer moves onto a guard", "a guard moves to an empty cell"];
        require(targets.contains(to), rules[seat])
    }

    fn apply(&mut self, Move(step): Move) {
        let (from, to) = (Cells::only(step.from), Cells::only(step.to));
        self.empty = (self.empty - to) | from;
        if self.to_move == Some(MUSKETEERS) {
            self.musketeers = (self.musketeers - from) | to;
            self.guards = self.guards - to;
            self.give_turn(GUARDS);
        } else {
            self.guards = (self.guards - from) | to;
            self.give_turn(MUSKETEERS);
        }
    }

    /// The musketeers want to be far from a line, even after the capture that they must make.
    fn estimate(&self, seat: usize) -> f32 {
        let safety = |musketeers| [-3.0, -0.5, 0.5, 1.5, 2.5][spread(musketeers) as usize];
        let lead = if self.to_move == Some(MUSKETEERS) {
            let (mut sum, mut captures) = (0.0, 0.0);
            self.musketeers.each_step(self.guards, |Step { from, to }| {
                sum += safety((self.musketeers - Cells::only(from)) | Cells::only(to));
                captures += 1.0;
            });
            sum / captures + 0.1 * captures
        } else {
            safety(self.musketeers)
        };
        chance(if seat == MUSKETEERS { lead } else { -lead })
    }

    fn write_view(&self, _: Viewer, out: &mut Vec<u8>) {
        write_grid(out, r#"{"board":"#, SIZE, |cell| self.piece(cell));
        out.push(b'}');
    }

    fn ending(&self) -> String {
        let sentence = if spread(self.musketeers) == 0 {
            "The musketeers stand in one line, so the guards win."
        } else if self.guards.is_empty() {
            "No guard is left, so the musketeers win."
        } else if (self.musketeers.neighbors() & self.guards).is_empty() {
            "No guard is next to a musketeer, so the musketeers win."
        } else {
            "The guards cannot move, so the musketeers win."
        };
        sentence.to_owned()
    }
}

impl Notation for Move {
    const EXAMPLES: &str = "`c3-c4`";

    fn read(text: &str) -> Option<Self> {
        Step::read(text).map(Self)
    }

    #[inline(always)]
    fn write(self, out: &mut ShortText) {
        self.0.write(out);
    }
}

impl_display_and_from_str!(Move);
