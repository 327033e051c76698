//! Plays random matches to find the bugs in a game's rules.

use std::{
    collections::{BTreeSet, HashSet},
    time::Duration,
};

use super::{Position, RulesError, RulesProgram, Setup};
use crate::{
    games::Viewer,
    seed::{Rng, Seed},
    text::{printable, shortened},
};

/// The optional requests are tried at this many plies of each match, and at its end.
const EXPLORED_PLIES: usize = 100;

/// This many matches are each asked of a fresh process again, and the later ones of the last such
/// process. Python orders a set anew in each process, and two orders may agree by chance.
const FRESH_PROCESSES: usize = 6;

/// What the matches so far have shown. A bug ends the check as an error.
#[derive(Default)]
pub(crate) struct GameCheck {
    pub matches: usize,
    pub plies: usize,
    pub longest: usize,
    /// This many matches reached `max_plies`.
    pub cut_short: usize,
    pub warnings: BTreeSet<String>,
}

impl GameCheck {
    /// Plays one random match, and then makes all of its requests again.
    pub fn play(&mut self, setup: &Setup, seed: Seed) -> Result<(), RulesError> {
        let program = setup.rules.program();
        program.inspect(|program| program.keep_whole_history());
        let mut rng = Rng::new(seed.derive("moves", &[]));
        let (mut position, mut plies) = (setup.deal(seed)?, 0);
        while let Some(seat) = position.to_move() {
            self.check_legal_moves(&position);
            if plies < EXPLORED_PLIES {
                explore(&position, seat, &mut rng)?;
            }
            position.play_random(&mut rng)?;
            plies += 1;
            if position.follows_secret_move() && !program.is_some_and(RulesProgram::is_hidden) {
                let warning = "a move is `secret`, but every bot gets the whole `state`, which may \
                               show it; say \"hidden\":true in `describe`, and give `views`";
                self.warnings.insert(warning.into());
            }
        }
        position.write_frame(Viewer::All, &mut Vec::new())?;
        if let Some(program) = program {
            program.check_repeatable(self.matches < FRESH_PROCESSES, Duration::MAX)?;
        }
        self.matches += 1;
        self.plies += plies;
        self.longest = self.longest.max(plies);
        self.cut_short += usize::from(position.is_cut_short());
        Ok(())
    }

    fn check_legal_moves(&mut self, position: &Position) {
        const DOUBLED: &str = "`legal` lists a move twice, so random play prefers it";
        let (legal, mut seen) = (position.legal_moves(), HashSet::new());
        if let Some(text) = legal.iter().find(|&text| !seen.insert(text))
            && !self.warnings.iter().any(|warning| warning.starts_with(DOUBLED))
        {
            let text = printable(&shortened(text, 40));
            self.warnings.insert(format!("{DOUBLED}; list `{text}` only once"));
        }
    }
}

/// Makes the requests that a searching bot and a report would cause.
fn explore(position: &Position, seat: usize, rng: &mut Rng) -> Result<(), RulesError> {
    position.estimate()?;
    position.write_frame(Viewer::Seat(seat), &mut Vec::new())?;
    if let Ok(mut imagined) = position.imagine(seat, rng.seed().bits() as u64)? {
        imagined.play_random(rng)?;
    }
    Ok(())
}
