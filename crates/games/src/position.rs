//! One interface to a match of any game, with moves as text and views as JSON.

use crate::{UnreadableMove, prelude::*};

/// The reader of a view, which decides what the view hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    /// The player in this seat sees only what the rules allow.
    Seat(usize),
    /// The reader of a replay sees every hand.
    All,
}

/// The reason why a move was not played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// The text is not a move in the game's notation.
    #[error(transparent)]
    Unreadable(#[from] UnreadableMove),
    /// The move breaks a rule.
    #[error(transparent)]
    Illegal(#[from] IllegalMove),
}

/// The state of a match of any game, as the referee and replays use it.
pub trait Position: Send {
    /// Returns the seat that moves next, or `None` once the game is over.
    fn to_move(&self) -> Option<usize>;

    /// Returns each seat's score, once the game is over.
    fn scores(&self) -> Option<Vec<u32>>;

    /// Plays a move for the seat to move. A refused move changes nothing.
    fn play(&mut self, text: &str) -> Result<(), Refusal>;

    /// Plays one of the legal moves, each equally likely. The game must not be over.
    fn play_random(&mut self, rng: &mut Rng) -> String;

    /// Returns the legal moves, in the order of the protocol's `legal`.
    fn legal_moves(&self) -> Vec<String>;

    /// Guesses how well `seat` stands in a game that is not over, from 0 (lost) to 1 (won).
    fn estimate(&self, seat: usize) -> f32;

    /// Returns a copy that can be played on without changing this position.
    fn copy(&self) -> Box<dyn Position>;

    /// Appends the protocol's `state`.
    fn write_view(&self, viewer: Viewer, out: &mut Vec<u8>);

    /// Appends the protocol's `legal`.
    fn write_legal(&self, out: &mut Vec<u8>);

    /// Returns a match that looks the same to `seat`. It is made from the seat's view and `seed`
    /// alone, so it tells nothing about the hidden cards.
    fn imagine(&self, seat: usize, seed: Seed) -> Box<dyn Position>;

    /// Returns a sentence that says why the game ended, once it has.
    fn ending(&self) -> Option<String>;

    /// Counts the move sequences of exactly `depth` plies.
    fn perft(&self, depth: u8) -> u64;
}

pub(super) struct GamePosition<G: Engine> {
    pub game: G,
    pub options: G::Options,
}

pub(super) fn boxed<G: Engine>(game: G, options: G::Options) -> Box<dyn Position> {
    Box::new(GamePosition { game, options })
}

impl<G: Engine> GamePosition<G> {
    pub(super) fn imagined(&self, seat: usize, seed: Seed) -> G {
        let view = self.game.view(seat);
        let seats = Seats { viewer: seat, to_move: self.to_move() };
        let game = G::from_view(&self.options, &view, seats, &mut Rng::new(seed));
        game.expect("the view is of a real match")
    }
}

impl<G: Engine> Position for GamePosition<G> {
    fn to_move(&self) -> Option<usize> {
        self.game.to_move()
    }

    fn scores(&self) -> Option<Vec<u32>> {
        self.game.scores()
    }

    fn play(&mut self, text: &str) -> Result<(), Refusal> {
        Ok(self.game.play(text.parse()?)?)
    }

    fn play_random(&mut self, rng: &mut Rng) -> String {
        assert!(self.to_move().is_some(), "the game is over");
        let choice = self.game.random_move(rng);
        self.game.apply(choice);
        choice.to_string()
    }

    fn legal_moves(&self) -> Vec<String> {
        let mut moves = Vec::new();
        self.game.each_move(|choice| moves.push(choice.to_string()));
        moves
    }

    fn estimate(&self, seat: usize) -> f32 {
        self.game.estimate(seat)
    }

    fn copy(&self) -> Box<dyn Position> {
        boxed(self.game.clone(), self.options.clone())
    }

    fn write_view(&self, viewer: Viewer, out: &mut Vec<u8>) {
        self.game.write_view(viewer, out);
    }

    fn write_legal(&self, out: &mut Vec<u8>) {
        out.push(b'[');
        self.game.each_move(|choice| {
            write_short(out, |text| {
                text.push(b'"');
                choice.write(text);
                text.push_str("\",");
            });
        });
        out.pop_if(|last| *last == b',');
        out.push(b']');
    }

    fn imagine(&self, seat: usize, seed: Seed) -> Box<dyn Position> {
        boxed(self.imagined(seat, seed), self.options.clone())
    }

    fn ending(&self) -> Option<String> {
        self.to_move().is_none().then(|| self.game.ending())
    }

    fn perft(&self, depth: u8) -> u64 {
        perft(&self.game, depth)
    }
}

fn perft<G: Engine>(game: &G, depth: u8) -> u64 {
    let mut count = 0;
    match depth {
        0 => count = 1,
        1 => game.each_move(|_| count += 1),
        _ => game.each_move(|choice| {
            let mut next = game.clone();
            next.apply(choice);
            count += perft(&next, depth - 1);
        }),
    }
    count
}
