//! Bloc's rules, on bitboards of any size.

use super::Move;
use crate::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Board<const WORDS: usize> {
    /// Each seat's stones.
    pub stones: [Cells<WORDS>; 2],
    pub marked: Cells<WORDS>,
    pub size: Size,
    black_to_move: bool,
}

impl<const WORDS: usize> Board<WORDS> {
    pub(super) fn new(size: Size, grid: &Grid) -> Self {
        let [white, black, marked] = ["wW", "bB", "WB"].map(|pieces| grid.find(pieces).collect());
        // Every move empties one cell.
        let black_to_move = grid.find(".").count() % 2 == 1;
        Self { stones: [white, black], marked, size, black_to_move }
    }

    #[inline]
    pub(super) fn piece(&self, cell: Cell) -> u8 {
        let has = |cells: &Cells<WORDS>| usize::from(cells.contains(cell));
        b".wb..WB."[has(&self.stones[0]) + 2 * has(&self.stones[1]) + 4 * has(&self.marked)]
    }

    pub(super) fn turn(&self) -> usize {
        self.black_to_move.into()
    }

    fn unmarked(&self, seat: usize) -> Cells<WORDS> {
        self.stones[seat] - self.marked
    }

    /// Returns whether any capture is left. If one side has a capture, then so has the other.
    pub(super) fn can_move(&self) -> bool {
        !(self.unmarked(0).neighbors() & self.unmarked(1)).is_empty()
    }

    /// Counts the stones that can capture, for the seat to move and for the other.
    pub(super) fn movable_stones(&self) -> [usize; 2] {
        let (own, enemy) = (self.unmarked(self.turn()), self.unmarked(1 - self.turn()));
        [own & enemy.neighbors(), enemy & own.neighbors()].map(Cells::len)
    }

    /// Guesses how well the seat to move stands. A player wants the last move, but that can be
    /// foreseen only near the end. Until then, it wants more movable stones than the other player
    /// has.
    pub(super) fn lead(&self) -> f32 {
        let [own, enemy] = self.movable_stones();
        match (own + enemy <= 8).then(|| self.forced(3)).flatten() {
            Some(true) => 100.0,
            Some(false) => -100.0,
            None => (own as f32 - enemy as f32) / 3.0,
        }
    }

    /// Returns whether the seat to move wins, if best play decides that within `plies`.
    fn forced(&self, plies: u8) -> Option<bool> {
        if !self.can_move() {
            return Some(false);
        }
        let plies = plies.checked_sub(1)?;
        let mut verdict = Some(false);
        self.each_move(|choice| {
            if verdict != Some(true) {
                let mut next = self.clone();
                next.apply(choice);
                match next.forced(plies) {
                    Some(false) => verdict = Some(true),
                    Some(true) => {}
                    None => verdict = None,
                }
            }
        });
        verdict
    }

    /// Returns the moved stone and all that it is connected to, after `step`.
    fn group_after(&self, step: Step) -> Cells<WORDS> {
        (self.stones[self.turn()] - Cells::only(step.from)).group(step.to)
    }

    pub(super) fn each_move(&self, mut visit: impl FnMut(Move)) {
        self.unmarked(self.turn()).each_step(self.unmarked(1 - self.turn()), |step| {
            let group = self.group_after(step);
            let has_marker = group != Cells::only(step.to);
            group
                .iter()
                .for_each(|stone| visit(Move { step, marker: has_marker.then_some(stone) }));
        });
    }

    /// Draws a capture and a place in its group, again and again until the group has such a place.
    /// This makes all moves equally likely but finds only a few groups, while listing the moves
    /// would find them all.
    pub(super) fn random_move(&self, rng: &mut Rng) -> Move {
        let (own, seat) = (self.stones[self.turn()], self.turn());
        let targets =
            Direction::ALL.map(|way| self.unmarked(seat).shifted(way) & self.unmarked(1 - seat));
        let counts = targets.map(Cells::len);
        // The moved stone joins at most three lone stones, and those that are in groups already.
        let largest_group = own.len().min((own & own.neighbors()).len() + 4);
        loop {
            let (mut capture, mut way) = (rng.below(counts.iter().sum()), 0);
            while capture >= counts[way] {
                capture -= counts[way];
                way += 1;
            }
            let to = targets[way].iter().nth(capture).expect("it was counted");
            let step = Step { from: to.toward(Direction::ALL[way].opposite()), to };
            let group = self.group_after(step);
            let place = rng.below(largest_group);
            if place < group.len() {
                let marker = group.iter().nth(place).filter(|_| group.len() > 1);
                return Move { step, marker };
            }
        }
    }

    pub(super) fn check(&self, Move { step, marker }: Move) -> Result<(), IllegalMove> {
        let Step { from, to } = step;
        let on_board = [from, to].into_iter().chain(marker).all(|cell| self.size.holds(cell));
        require(on_board, "a move stays on the board")?;
        require(self.stones[self.turn()].contains(from), "a player moves one of their own stones")?;
        require(!self.marked.contains(from), "a marked stone cannot move")?;
        require(from.distance(to) == 1, "a stone moves one cell along a row or a column")?;
        require(self.stones[1 - self.turn()].contains(to), "a stone moves onto an enemy stone")?;
        require(!self.marked.contains(to), "a marked stone cannot be taken")?;
        let group = self.group_after(step);
        let alone = group == Cells::only(to);
        match marker {
            None => require(alone, "a move into a group marks one of its stones, as in `a2-a1:b1`"),
            Some(stone) => {
                require(!alone, "a stone that ends up in no group places no marker")?;
                require(group.contains(stone), "the marker goes on the moved stone's group")
            }
        }
    }

    pub(super) fn apply(&mut self, Move { step, marker }: Move) {
        if let Some(stone) = marker {
            self.marked = (self.marked - self.group_after(step)) | Cells::only(stone);
        }
        let (seat, to) = (self.turn(), Cells::only(step.to));
        self.stones[seat] = (self.stones[seat] - Cells::only(step.from)) | to;
        self.stones[1 - seat] = self.stones[1 - seat] - to;
        self.black_to_move = !self.black_to_move;
    }
}
