//! Draws a view as text for the terminal. Each game's drawing is in `palestra-games`.

pub(crate) use palestra_games::unstable::draw_view as text;
