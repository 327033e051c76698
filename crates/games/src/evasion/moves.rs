//! Evasión's moves and their notation.

use crate::prelude::*;

/// A card to lay (`17@1:0`, or turned, `17r@-1:0`) or a car to place (`car@3`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move(pub(super) Action);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Action {
    Lay { card: u8, turned: bool, x: i8, y: i8 },
    Car { port: u8 },
}

impl Notation for Move {
    const EXAMPLES: &str = "`17@1:0`, `17r@-1:0` or `car@3`";

    fn read(text: &str) -> Option<Self> {
        let (what, place) = text.split_once('@')?;
        if what == "car" {
            return Some(Self(Action::Car { port: read_number(place)? }));
        }
        let (card, turned) = what.strip_suffix('r').map_or((what, false), |card| (card, true));
        let (x, y) = place.split_once(':')?;
        let (card, x, y) = (read_number(card)?, read_signed(x)?, read_signed(y)?);
        Some(Self(Action::Lay { card, turned, x, y }))
    }

    #[inline(always)]
    fn write(self, out: &mut ShortText) {
        match self.0 {
            Action::Lay { card, turned, x, y } => {
                out.push_number(card);
                if turned {
                    out.push(b'r');
                }
                out.push(b'@');
                out.push_signed(x);
                out.push(b':');
                out.push_signed(y);
            }
            Action::Car { port } => {
                out.push_str("car@");
                out.push_number(port);
            }
        }
    }
}

impl_display_and_from_str!(Move);
