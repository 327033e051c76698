//! Abyss's moves and their notation.

use super::Color;
use crate::prelude::*;

/// A placement (`w@c3`), a choice (`white`, `black`, `first`) or a push (`a1-d1`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move(pub(super) Action);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Action {
    Place(Color, Cell),
    Take(Color),
    First,
    Push(Step),
}

impl Notation for Move {
    const EXAMPLES: &str = "`w@c3`, `b@a1`, `white`, `black`, `first` or `a1-d1`";

    fn read(text: &str) -> Option<Self> {
        Some(Self(match (text, text.split_once('@')) {
            ("white", _) => Action::Take(Color::White),
            ("black", _) => Action::Take(Color::Black),
            ("first", _) => Action::First,
            (_, Some(("w", cell))) => Action::Place(Color::White, Cell::read(cell)?),
            (_, Some(("b", cell))) => Action::Place(Color::Black, Cell::read(cell)?),
            _ => Action::Push(Step::read(text)?),
        }))
    }

    #[inline(always)]
    fn write(self, out: &mut ShortText) {
        match self.0 {
            Action::Place(color, cell) => {
                out.push(color.letter());
                out.push(b'@');
                cell.write(out);
            }
            Action::Take(color) => out.push_str(color.name()),
            Action::First => out.push_str("first"),
            Action::Push(step) => step.write(out),
        }
    }
}

impl_display_and_from_str!(Move);
