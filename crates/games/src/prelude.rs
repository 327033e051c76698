//! Everything that the module of a game is built from. Each game imports all of it.

pub(crate) use crate::{
    Game, IllegalMove, NoOptions, Seed, SetupError,
    cells::Cells,
    engine::{Engine, Facts, Seats, chance, shared_game_methods, win_for},
    error::require,
    grid::{Cell, Direction, Grid, Size, Step, write_grid},
    notation::{Notation, impl_display_and_from_str, read_number, read_signed},
    options::{Given, ReadOptions, impl_default_and_deserialize},
    position::Viewer,
    seed::Rng,
    writing::{ShortText, write_field, write_json, write_list, write_short},
};
