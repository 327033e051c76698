//! The cards on the table, and where the next may go.

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::{
    Alert, Roads,
    deck::{CARDS, Card},
};
use crate::prelude::*;

pub(super) const COLUMNS: i8 = 8;
pub(super) const ROWS: i8 = 7;

/// A card on the table.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Laid {
    pub card: u8,
    /// The card's column, which grows to the right.
    pub x: i8,
    /// The card's row, which grows upward.
    pub y: i8,
    pub turned: bool,
    /// The card's roads as it was laid, upright or turned.
    pub roads: Roads,
    pub alert: Option<Alert>,
    /// The lowest port of the road that has a car. The car has the color of the alert.
    pub car: Option<u8>,
}

impl Laid {
    pub(super) fn spot(&self) -> Spot {
        Spot { x: self.x, y: self.y }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Spot {
    pub x: i8,
    pub y: i8,
}

impl Spot {
    const PRISON: Self = Self { x: 0, y: 0 };

    /// Returns the spot that `port` leads to.
    pub(super) fn beyond(self, port: u8) -> Self {
        let (right, up) = [(0, 1), (1, 0), (0, -1), (-1, 0)][usize::from(port / 2)];
        Self { x: self.x + right, y: self.y + up }
    }

    /// Returns an index that is unique among the spots of one table, which all lie within 7 steps
    /// of the prison.
    pub(super) fn index(self) -> usize {
        (self.y as usize % 16) * 16 + self.x as usize % 16
    }
}

/// A slot with no card holds `LISTED` if its spot has been put on the frontier, and `VACANT` if
/// not.
const VACANT: u8 = u8::MAX;
const LISTED: u8 = u8::MAX - 1;

#[derive(Clone, Debug)]
pub(super) struct Table {
    /// The cards in the order in which they were laid.
    pub cards: ArrayVec<Laid, CARDS>,
    /// The index in `cards` of the card at each spot.
    slots: [u8; 256],
    /// The spots where a card may be laid. They lie in the table's rectangle or in a ring around
    /// it.
    pub frontier: ArrayVec<Spot, 86>,
    /// The corners of the rectangle that the cards span.
    low: Spot,
    high: Spot,
}

impl Table {
    pub(super) fn new(prison: Card) -> Self {
        let mut table = Self {
            cards: ArrayVec::new(),
            slots: [VACANT; 256],
            frontier: ArrayVec::new(),
            low: Spot::PRISON,
            high: Spot::PRISON,
        };
        table.lay(prison, false, Spot::PRISON);
        table
    }

    /// Returns the index in [`Self::cards`] of the card at `spot`, which must be within reach.
    pub(super) fn find(&self, spot: Spot) -> Option<usize> {
        Some(self.slots[spot.index()]).filter(|&slot| slot < LISTED).map(usize::from)
    }

    /// Returns the lowest and the highest corner of the area in which a card would keep the table
    /// within 8 columns and 7 rows.
    pub(super) fn reach(&self) -> (Spot, Spot) {
        let Self { low, high, .. } = self;
        let lowest = Spot { x: high.x - (COLUMNS - 1), y: high.y - (ROWS - 1) };
        (lowest, Spot { x: low.x + (COLUMNS - 1), y: low.y + (ROWS - 1) })
    }

    pub(super) fn within_reach(&self, spot: Spot) -> bool {
        within(self.reach(), spot)
    }

    pub(super) fn check(&self, spot: Spot) -> Result<(), IllegalMove> {
        require(self.within_reach(spot), "the table spans at most 8 columns and 7 rows")?;
        require(self.find(spot).is_none(), "a card is laid on an empty place")?;
        require(self.slots[spot.index()] == LISTED, "a card is laid side to side with another")
    }

    pub(super) fn lay(&mut self, Card { card, roads, alert }: Card, turned: bool, spot: Spot) {
        let Spot { x, y } = spot;
        let roads = if turned { roads.turned() } else { roads };
        self.slots[spot.index()] = self.cards.len() as u8;
        self.cards.push(Laid { card, x, y, turned, roads, alert, car: None });
        if let Some(place) = self.frontier.iter().position(|&open| open == spot) {
            self.frontier.swap_remove(place);
        }
        if !within((self.low, self.high), spot) {
            self.low = Spot { x: self.low.x.min(x), y: self.low.y.min(y) };
            self.high = Spot { x: self.high.x.max(x), y: self.high.y.max(y) };
            let reach = self.reach();
            self.frontier.retain(|open| within(reach, *open));
        }
        for next in [0, 2, 4, 6].map(|port| spot.beyond(port)) {
            if self.within_reach(next) && self.slots[next.index()] == VACANT {
                self.slots[next.index()] = LISTED;
                self.frontier.push(next);
            }
        }
    }

    pub(super) fn last(&self) -> &Laid {
        self.cards.last().expect("the prison is always there")
    }

    /// Returns the color of the car that the last card is waiting for, if any.
    pub(super) fn awaited_car(&self) -> Option<Alert> {
        self.last().alert.filter(|_| self.last().car.is_none())
    }

    pub(super) fn check_car(&self, port: u8) -> Result<(), IllegalMove> {
        require(self.awaited_car().is_some(), "a car is placed only on an alert card just laid")?;
        let named = self.last().roads.iter().any(|road| road.name() == port);
        require(named, "a car's road is named by its lowest port, as laid")
    }

    pub(super) fn place_car(&mut self, port: u8) {
        self.cards.last_mut().expect("the prison is always there").car = Some(port);
    }
}

fn within((low, high): (Spot, Spot), spot: Spot) -> bool {
    (low.x..=high.x).contains(&spot.x) && (low.y..=high.y).contains(&spot.y)
}
