//! The two ways in which a move is not played: it is against the rules, or the rules fail.

use palestra_games::unstable::Refusal as EngineRefusal;

/// The outer error is the fault of the rules, and the inner one is the fault of whoever asked.
pub(crate) type Checked<T> = Result<Result<T, Refusal>, RulesError>;

/// The reason why the rules do not allow a move or a look ahead.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error(transparent)]
    Engine(#[from] EngineRefusal),
    #[error("it is not one of the `legal` moves")]
    NotLegal,
    #[error("the game is over")]
    GameOver,
    #[error(
        "this game has hidden information and its rules cannot `guess` it, so `what_if` does not work"
    )]
    NoGuess,
}

impl Refusal {
    /// Says whether the text could be a legal move in another position.
    pub fn could_be_a_move(&self) -> bool {
        !matches!(self, Self::Engine(EngineRefusal::Unreadable(_)))
    }
}

/// A failure of a rules program, for which no bot is to blame.
#[derive(Debug, thiserror::Error)]
pub(crate) enum RulesError {
    /// The program crashed, hung or answered wrongly.
    #[error("the rules failed, and no bot is blamed: {0}")]
    Bug(String),
    /// The program would not describe its game, or would not start it with these options.
    #[error("{0}")]
    Refused(String),
    #[error("cannot start the rules of {0}")]
    NotStarted(String),
}
