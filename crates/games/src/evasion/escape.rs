//! Where the roads lead from a red car.

use std::iter;

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::{
    Alert,
    deck::{CARDS, CARS},
    roads::{PORTS, facing},
    table::{Spot, Table},
};

/// One road of one card on the table, by its lowest port.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Place {
    pub x: i8,
    pub y: i8,
    pub port: u8,
}

/// What became of the fugitive on one road.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Route {
    pub x: i8,
    pub y: i8,
    pub port: u8,
    pub escaped: bool,
    /// A shortest way out, from the car's own road. Empty if there is none.
    pub path: Vec<Place>,
    /// The port by which the last road of `path` leaves the table.
    pub exit: Option<u8>,
}

/// A road by its card's place on the table and its lowest port.
#[derive(Clone, Copy)]
struct Leg {
    card: u8,
    road: u8,
}

/// A breadth-first search along the open roads.
struct Search {
    /// The roads reached, each with the place in this list of the one that led to it.
    reached: ArrayVec<(Leg, u16), { CARDS * PORTS as usize }>,
}

impl Search {
    const fn new() -> Self {
        Self { reached: ArrayVec::new_const() }
    }

    /// Returns the last road of a way out and its port. Until it finds one, it tells `loose_end`
    /// of each road that leads to a spot with no card.
    fn run(
        &mut self,
        table: &Table,
        car: Leg,
        mut loose_end: impl FnMut(Spot),
    ) -> Option<(u16, u8)> {
        let mut seen = [0_u8; CARDS];
        seen[usize::from(car.card)] = 1 << car.road;
        self.reached.clear();
        self.reached.push((car, 0));
        for index in 0.. {
            let &(leg, _) = self.reached.get(usize::from(index))?;
            let laid = &table.cards()[usize::from(leg.card)];
            for port in laid.roads.at(leg.road).ports() {
                let spot = laid.spot().beyond(port);
                if !table.within_reach(spot) {
                    return Some((index, port));
                }
                let Some(card) = table.find(spot) else {
                    loose_end(spot);
                    continue;
                };
                let next = &table.cards()[card];
                let road = next.roads.at(facing(port)).name();
                let closed = next.alert == Some(Alert::Blue) && next.car == Some(road);
                if !closed && seen[card] >> road & 1 == 0 {
                    seen[card] |= 1 << road;
                    self.reached.push((Leg { card: card as u8, road }, index));
                }
            }
        }
        None
    }
}

fn fugitives(table: &Table) -> impl Iterator<Item = Leg> {
    let red = table.cards().iter().zip(0..).filter(|(laid, _)| laid.alert == Some(Alert::Red));
    red.filter_map(|(laid, card)| Some(Leg { card, road: laid.car? }))
}

/// How many fugitives get out of a full table.
pub(super) fn escaped(table: &Table) -> usize {
    let mut search = Search::new();
    fugitives(table).filter(|&car| search.run(table, car, |_| ()).is_some()).count()
}

/// Every fugitive's fate on a full table, in laying order.
pub(super) fn routes(table: &Table) -> Vec<Route> {
    let place = |leg: Leg| {
        let Spot { x, y } = table.cards()[usize::from(leg.card)].spot();
        Place { x, y, port: leg.road }
    };
    let mut search = Search::new();
    let route = |car| {
        let (last, exit) = search.run(table, car, |_| ()).unzip();
        let entry = |index: u16| search.reached[usize::from(index)];
        let back = iter::successors(last, |&index| (index > 0).then(|| entry(index).1));
        let mut path: Vec<_> = back.map(|index| place(entry(index).0)).collect();
        path.reverse();
        let Place { x, y, port } = place(car);
        Route { x, y, port, escaped: exit.is_some(), path, exit }
    };
    fugitives(table).map(route).collect()
}

/// A guess at how many fugitives will get out, from how near the rim their roads' loose ends are.
pub(super) fn expected(table: &Table) -> f32 {
    let (low, high) = table.reach();
    let mut search = Search::new();
    let (mut placed, mut sum) = (0, 0.0);
    for car in fugitives(table) {
        let mut caught = 1.0;
        let out = search.run(table, car, |Spot { x, y }| {
            let depth = (x - low.x).min(high.x - x).min(y - low.y).min(high.y - y);
            caught *= 1.0 - 0.7 / (1.0 + 1.5 * f32::from(depth));
        });
        sum += if out.is_some() { 1.0 } else { 1.0 - caught };
        placed += 1;
    }
    sum + 0.5 * (CARS - placed) as f32
}
