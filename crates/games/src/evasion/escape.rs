//! Follows the roads from each red car to find out whether it escapes.

use std::iter;

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::{
    Alert,
    deck::{CARDS, CARS},
    roads::{PORTS, facing},
    table::{Spot, Table},
};

/// One road of one card on the table. A road is named by its lowest port.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Place {
    pub x: i8,
    pub y: i8,
    pub port: u8,
}

/// What happened to the fugitive whose car stands on the road that `x`, `y` and `port` name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Route {
    pub x: i8,
    pub y: i8,
    pub port: u8,
    pub escaped: bool,
    /// A shortest way out, beginning with the car's own road. It is empty if there is no way out.
    pub path: Vec<Place>,
    /// The port by which the last road of `path` leaves the table.
    pub exit: Option<u8>,
}

/// A road, named by the index of its card on the table and by its lowest port.
#[derive(Clone, Copy)]
struct RoadId {
    card: u8,
    road: u8,
}

/// A breadth-first search along the open roads.
#[derive(Default)]
struct Search {
    /// The roads reached so far. Each comes with the index in this list of the road that led to it.
    reached: ArrayVec<(RoadId, u16), { CARDS * PORTS as usize }>,
}

impl Search {
    /// Looks for a way out, and returns its last road and port. On the way, it calls `loose_end`
    /// for each road that leads to a spot with no card.
    fn run(
        &mut self,
        table: &Table,
        car: RoadId,
        mut loose_end: impl FnMut(Spot),
    ) -> Option<(u16, u8)> {
        let mut seen = [0_u8; CARDS];
        seen[usize::from(car.card)] = 1 << car.road;
        self.reached.clear();
        self.reached.push((car, 0));
        for index in 0.. {
            let &(id, _) = self.reached.get(usize::from(index))?;
            let laid = &table.cards[usize::from(id.card)];
            for port in laid.roads.at(id.road).ports() {
                let spot = laid.spot().beyond(port);
                if !table.within_reach(spot) {
                    return Some((index, port));
                }
                let Some(card) = table.find(spot) else {
                    loose_end(spot);
                    continue;
                };
                let next = &table.cards[card];
                let road = next.roads.at(facing(port)).name();
                let closed = next.alert == Some(Alert::Blue) && next.car == Some(road);
                if !closed && seen[card] >> road & 1 == 0 {
                    seen[card] |= 1 << road;
                    self.reached.push((RoadId { card: card as u8, road }, index));
                }
            }
        }
        None
    }
}

fn fugitives(table: &Table) -> impl Iterator<Item = RoadId> {
    let red = table.cards.iter().zip(0..).filter(|(laid, _)| laid.alert == Some(Alert::Red));
    red.filter_map(|(laid, card)| Some(RoadId { card, road: laid.car? }))
}

/// Counts the fugitives that get out of a full table.
pub(super) fn escaped(table: &Table) -> usize {
    let mut search = Search::default();
    fugitives(table).filter(|&car| search.run(table, car, |_| ()).is_some()).count()
}

/// Returns what happened to each fugitive on a full table, in the order in which the cards were
/// laid.
pub(super) fn routes(table: &Table) -> Vec<Route> {
    let place = |id: RoadId| {
        let Spot { x, y } = table.cards[usize::from(id.card)].spot();
        Place { x, y, port: id.road }
    };
    let mut search = Search::default();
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

/// Guesses how many fugitives will get out, from how near the open ends of their roads are to the
/// edge.
pub(super) fn expected(table: &Table) -> f32 {
    let (low, high) = table.reach();
    let mut search = Search::default();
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
