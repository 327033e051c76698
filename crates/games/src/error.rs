//! The errors for moves and setups that a game refuses.

/// Text that is not a move in a game's notation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a move is written like {examples}")]
pub struct UnreadableMove {
    pub(super) examples: &'static str,
}

/// A move that the rules forbid here. It prints as the rule that it breaks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct IllegalMove(pub(super) &'static str);

impl IllegalMove {
    pub(super) const GAME_OVER: Self = Self("the game is over");
}

/// Returns an error that quotes `rule`, unless the rule `holds`.
pub(super) fn require(holds: bool, rule: &'static str) -> Result<(), IllegalMove> {
    if holds { Ok(()) } else { Err(IllegalMove(rule)) }
}

/// A game, option or number of players that cannot be played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(pub(super) String);
