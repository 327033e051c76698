//! The rules of the games. They come from the crate [`palestra_games`], which has examples.
//!
//! A bot that needs only the rules builds faster if it depends on that crate instead.

pub(crate) use palestra_games::unstable::{GameKind, Viewer, write_json};
pub use palestra_games::{
    Abyss, Bloc, Cartagena, Evasion, Game, IllegalMove, Musketeers, NoOptions, SetupError,
    UnreadableMove, abyss, bloc, cartagena, evasion, musketeers,
};
