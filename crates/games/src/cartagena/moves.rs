//! Cartagena's moves and their notation.

use super::Symbol;
use crate::prelude::*;

/// One action of a turn (`skull@3`, `back@17`), its `end`, or a `pass`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move(pub(super) Action);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Action {
    Forward { card: Symbol, from: u8 },
    Back { from: u8 },
    End,
    Pass,
}

impl Notation for Move {
    const EXAMPLES: &str = "`skull@3`, `back@17`, `end` or `pass`";

    fn read(text: &str) -> Option<Self> {
        Some(Self(match (text, text.split_once('@')) {
            ("end", _) => Action::End,
            ("pass", _) => Action::Pass,
            (_, Some(("back", from))) => Action::Back { from: read_number(from)? },
            (_, Some((card, from))) => Action::Forward {
                card: Symbol::ALL.into_iter().find(|symbol| symbol.name() == card)?,
                from: read_number(from)?,
            },
            _ => return None,
        }))
    }

    #[inline(always)]
    fn write(self, out: &mut ShortText) {
        let (word, from) = match self.0 {
            Action::Forward { card, from } => (card.name(), Some(from)),
            Action::Back { from } => ("back", Some(from)),
            Action::End => ("end", None),
            Action::Pass => ("pass", None),
        };
        out.push_str(word);
        if let Some(from) = from {
            out.push(b'@');
            out.push_number(from);
        }
    }
}

impl_display_and_from_str!(Move);
