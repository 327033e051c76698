//! A moment of a match of any game. It ends the match as a draw once `max_plies` is reached.

use super::{Checked, Refusal, RulesError, State};
use crate::{games::Viewer, protocol::Score, seed::Rng, text::count};

pub(crate) struct Position {
    state: Box<dyn State>,
    players: usize,
    plies: usize,
    max_plies: Option<usize>,
}

impl Position {
    pub(super) fn new(state: Box<dyn State>, players: usize, max_plies: Option<usize>) -> Self {
        Self { state, players, plies: 0, max_plies }
    }

    /// Says whether `max_plies` has ended a game that would have gone on.
    pub fn is_cut_short(&self) -> bool {
        self.max_plies == Some(self.plies) && self.state.to_move().is_some()
    }

    /// Returns the seat that moves next, or `None` once the match is over.
    pub fn to_move(&self) -> Option<usize> {
        self.state.to_move().filter(|_| self.max_plies != Some(self.plies))
    }

    /// Returns each seat's score, once the match is over.
    pub fn scores(&self) -> Option<Vec<Score>> {
        if self.is_cut_short() { Some(vec![0.into(); self.players]) } else { self.state.scores() }
    }

    /// Returns the legal moves, in the order of the protocol's `legal`.
    pub fn legal_moves(&self) -> Vec<String> {
        if self.is_cut_short() { Vec::new() } else { self.state.legal_moves() }
    }

    /// Appends the protocol's `legal`.
    pub fn write_legal(&self, out: &mut Vec<u8>) {
        if self.is_cut_short() { out.extend(b"[]") } else { self.state.write_legal(out) }
    }

    /// Appends the protocol's `state`.
    pub fn write_view(&self, viewer: Viewer, out: &mut Vec<u8>) {
        self.state.write_view(viewer, out);
    }

    /// Says whether the last move is known only to the seat that made it.
    pub fn follows_secret_move(&self) -> bool {
        self.state.follows_secret_move()
    }

    /// Returns a sentence that says why the match ended, if there is one.
    pub fn ending(&self) -> Option<String> {
        if self.is_cut_short() {
            let plies = count(self.plies, "ply", "plies");
            return Some(format!("The game was stopped at its limit of {plies} (`max_plies`)."));
        }
        self.state.ending()
    }

    /// Plays a move for the seat to move. A refused move changes nothing.
    pub fn play(&mut self, text: &str) -> Checked<()> {
        if self.is_cut_short() {
            return Ok(Err(Refusal::GameOver));
        }
        Ok(self.state.play(text)?.map(|()| self.plies += 1))
    }

    /// Plays one of the legal moves, each equally likely. The match must not be over.
    pub fn play_random(&mut self, rng: &mut Rng) -> Result<String, RulesError> {
        self.plies += 1;
        self.state.play_random(rng)
    }

    /// Returns a match that looks the same to `seat`, which must be the seat to move. Its hidden
    /// cards and all its later chance follow from `sample`, so it tells nothing of the real ones.
    pub fn imagine(&self, seat: usize, sample: u64) -> Checked<Self> {
        Ok(self.state.imagine(seat, sample)?.map(|state| Self { state, ..*self }))
    }

    /// Says how well each seat stands, if the match is not over and the game can tell.
    pub fn estimate(&self) -> Result<Option<Vec<f64>>, RulesError> {
        if self.to_move().is_some() { self.state.estimate() } else { Ok(None) }
    }

    /// Counts the move sequences of exactly `depth` plies, whatever `max_plies` is.
    pub fn perft(&self, depth: u8) -> Result<u64, RulesError> {
        self.state.perft(depth)
    }

    /// Draws what `viewer` sees, as text that is safe for a terminal.
    pub fn draw_text(&self, viewer: Viewer) -> Result<String, RulesError> {
        self.state.draw_text(viewer)
    }

    /// Appends the compact JSON from which the report's viewer draws what `viewer` sees.
    pub fn write_frame(&self, viewer: Viewer, out: &mut Vec<u8>) -> Result<(), RulesError> {
        self.state.write_frame(viewer, out)
    }
}

impl Clone for Position {
    fn clone(&self) -> Self {
        Self { state: self.state.copy(), ..*self }
    }
}
