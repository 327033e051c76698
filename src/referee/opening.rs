//! The plies that the referee plays before the bots take over: given ones, and then random ones.

use super::NoResult;
use crate::{
    rules::{Position, RulesError, Setup},
    seed::{Rng, Seed},
};

/// Given moves that are not legal with a deal's cards are tried with this many other deals.
const DEALS: u64 = 100;

/// A line of a book, or the moves that a user has typed.
#[derive(Clone, Default)]
pub(crate) struct Opening {
    /// This is the number of the line in its book.
    pub line: Option<usize>,
    /// These are the cards that the moves belong to, if they suit no others.
    pub seed: Option<Seed>,
    pub moves: Vec<String>,
}

impl Opening {
    /// Plays the moves from the deal of `seed`. The inner error says why they make no opening.
    pub fn play(&self, setup: &Setup, seed: Seed) -> Result<Result<Position, String>, RulesError> {
        let mut position = setup.deal(seed)?;
        for (index, text) in self.moves.iter().enumerate() {
            if let Err(refusal) = position.play(text)? {
                let text = crate::text::shortened(text, 40);
                return Ok(Err(format!("move {}, `{text}`: {refusal}", index + 1)));
            }
        }
        let is_over = position.to_move().is_none() && !self.moves.is_empty();
        Ok(if is_over { Err("the game is over after these moves".into()) } else { Ok(position) })
    }

    /// Returns the seed of the cards, and these moves followed by `random_plies` more. Those are
    /// drawn up to `tries` times, until they do not end the game.
    pub fn draw(
        &self,
        setup: &Setup,
        deal: Seed,
        random_plies: usize,
        tries: usize,
    ) -> Result<(Seed, Vec<String>), NoResult> {
        if random_plies == 0 && self.moves.is_empty() {
            return Ok((self.seed.unwrap_or(deal), Vec::new()));
        }
        let (seed, start) = self.find_cards(setup, deal)?;
        let mut rng = Rng::new(deal.derive("opening", &[]));
        for _ in 0..tries {
            let (mut position, mut moves) = (start.clone(), self.moves.clone());
            while position.to_move().is_some() {
                if moves.len() - self.moves.len() == random_plies {
                    return Ok((seed, moves));
                }
                moves.push(position.play_random(&mut rng)?);
            }
        }
        Err(NoResult::EndlessOpening(random_plies))
    }

    fn find_cards(&self, setup: &Setup, deal: Seed) -> Result<(Seed, Position), NoResult> {
        let others = (1..DEALS).map(|number| deal.derive("cards", &[&number.to_le_bytes()]));
        let mut cause = String::new();
        for seed in
            [self.seed.unwrap_or(deal)].into_iter().chain(others.filter(|_| self.seed.is_none()))
        {
            match self.play(setup, seed)? {
                Ok(position) => return Ok((seed, position)),
                Err(refusal) => cause = refusal,
            }
        }
        Err(NoResult::IllegalOpening(cause))
    }
}
