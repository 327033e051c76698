//! Draws one of Evasión's cards with box-drawing characters.
//!
//! A deck may join its ports in any way, so the roads are routed like wires on a circuit board.
//! Each road in turn takes its cheapest way, and crosses the others only at right angles.

use std::{array::from_fn, cmp::Reverse, collections::BinaryHeap};

use crate::{evasion::Roads, seed::Rng};

pub(super) const WIDTH: usize = 9;
pub(super) const HEIGHT: usize = 5;

/// A line and a column of the picture, counted from the top left.
type Point = (usize, usize);

/// The point of each port. Port `p` opens toward heading `p / 2`.
const PORTS: [Point; 8] = [(0, 2), (0, 6), (1, 8), (3, 8), (4, 6), (4, 2), (3, 0), (1, 0)];
/// The character for each set of links, where 1 is up, 2 is right, 4 is down and 8 is left.
const GLYPHS: [char; 16] =
    [' ', '╵', '╶', '└', '╷', '│', '┌', '├', '╴', '┘', '─', '┴', '┐', '┤', '┬', '┼'];

/// The cost for a road to pass each point.
type Costs = [[usize; WIDTH]; HEIGHT];

pub(super) struct Picture([[char; WIDTH]; HEIGHT]);

impl Picture {
    pub(super) const BLANK: Self = Self([[' '; WIDTH]; HEIGHT]);

    pub(super) fn new(number: u8, roads: Roads) -> Self {
        let wiring = Wiring::of(roads);
        let mut glyphs = wiring.0.map(|line| line.map(|point| GLYPHS[usize::from(point.links)]));
        for (glyph, digit) in glyphs[0].iter_mut().zip(number.to_string().chars()) {
            *glyph = digit;
        }
        Self(glyphs)
    }

    pub(super) fn mark(&mut self, port: u8, letter: char) {
        let (line, column) = PORTS[usize::from(port)];
        self.0[line][column] = letter;
    }

    pub(super) fn line(&self, line: usize) -> String {
        self.0[line].iter().collect()
    }
}

#[derive(Clone, Copy, Default)]
struct Wire {
    /// The headings in which this point is linked, with one bit for each.
    links: u8,
    /// The lowest port of the road that passes through this point.
    road: Option<u8>,
}

#[derive(Clone, Default)]
struct Wiring([[Wire; WIDTH]; HEIGHT]);

impl Wiring {
    /// Routes all the roads. One road can block another, so this tries other orders and costs until
    /// they all fit.
    fn of(roads: Roads) -> Self {
        let mut roads: Vec<Vec<u8>> = roads.into();
        let mut rng = Rng::new(0.into());
        // A road along the edge costs more, because a reader could take it for a road of the next
        // card.
        let is_edge = |line, column| line % (HEIGHT - 1) == 0 || column % (WIDTH - 1) == 0;
        let mut costs =
            from_fn(|line| from_fn(|column| 1 + 6 * usize::from(is_edge(line, column))));
        loop {
            if let Some(wiring) = Self::routed(&roads, &costs) {
                return wiring;
            }
            rng.shuffle(&mut roads);
            costs = from_fn(|line| from_fn(|at| usize::from(is_edge(line, at)) * 2 + rng.below(4)));
        }
    }

    fn routed(roads: &[Vec<u8>], costs: &Costs) -> Option<Self> {
        let mut wiring = Self::default();
        for (port, point) in PORTS.into_iter().enumerate() {
            wiring.at(point).links = 1 << (port / 2);
        }
        for ports in roads {
            let (&road, others) = ports.split_first()?;
            wiring.at(PORTS[usize::from(road)]).road = Some(road);
            others.iter().try_for_each(|&port| wiring.connect(port, road, costs))?;
        }
        Some(wiring)
    }

    fn at(&mut self, (line, column): Point) -> &mut Wire {
        &mut self.0[line][column]
    }

    fn connect(&mut self, port: u8, road: u8, costs: &Costs) -> Option<()> {
        let mut point = PORTS[usize::from(port)];
        for heading in self.cheapest_way(port, road, costs)? {
            self.at(point).links |= 1 << heading;
            self.at(point).road.get_or_insert(road);
            point = step(point, heading)?;
            self.at(point).links |= 1 << (heading ^ 2);
        }
        Some(())
    }

    /// Finds the headings that lead from `port` to the part of `road` that is already drawn. It
    /// uses Dijkstra's algorithm.
    fn cheapest_way(&self, port: u8, road: u8, costs: &Costs) -> Option<Vec<u8>> {
        let start = (0, PORTS[usize::from(port)], (port / 2) ^ 2, Vec::new());
        let mut queue = BinaryHeap::from([Reverse(start)]);
        let mut settled = [[[false; 4]; WIDTH]; HEIGHT];
        while let Some(Reverse((cost, point, heading, way))) = queue.pop() {
            if std::mem::replace(&mut settled[point.0][point.1][usize::from(heading)], true) {
                continue;
            }
            let wire = self.0[point.0][point.1];
            let across = if heading % 2 == 0 { 0b1010 } else { 0b0101 };
            let turns: &[u8] = match wire {
                // A fourth link would look like a crossing.
                Wire { road: Some(own), links } if own == road && links.count_ones() < 3 => {
                    return Some(way);
                }
                Wire { links, .. } if links == 0 || way.is_empty() => &[0, 1, 3],
                Wire { links, .. } if links == across && !PORTS.contains(&point) => &[0],
                _ => &[],
            };
            for turn in turns {
                let heading = (heading + turn) % 4;
                let Some(next) = step(point, heading) else { continue };
                let cost = cost + costs[next.0][next.1] + 3 * usize::from(turn % 2);
                queue.push(Reverse((cost, next, heading, [&way[..], &[heading]].concat())));
            }
        }
        None
    }
}

/// Returns the next point, unless it is off the card or in the corner that holds the card's number.
fn step((line, column): Point, heading: u8) -> Option<Point> {
    let (down, right) = [(-1, 0), (0, 1), (1, 0), (0, -1)][usize::from(heading)];
    let (line, column) = (line.checked_add_signed(down)?, column.checked_add_signed(right)?);
    (line < HEIGHT && column < WIDTH && (line > 0 || column > 1)).then_some((line, column))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lists every way to split the ports below `ports` into roads.
    fn splits(ports: u8) -> Vec<Vec<Vec<u8>>> {
        let Some(port) = ports.checked_sub(1) else { return vec![Vec::new()] };
        let mut all = Vec::new();
        for roads in splits(port) {
            for road in 0..roads.len() {
                all.push(roads.clone());
                all.last_mut().unwrap()[road].push(port);
            }
            all.push([roads, vec![vec![port]]].concat());
        }
        all
    }

    /// Returns the ports that a reader reaches by following the drawn lines from `port`.
    fn follow(picture: &Picture, port: usize) -> Vec<u8> {
        let mut seen = vec![(PORTS[port], (port as u8 / 2) ^ 2)];
        let mut next = 0;
        while let Some(&(point, heading)) = seen.get(next) {
            let glyph = picture.0[point.0][point.1];
            let links = GLYPHS.iter().position(|&known| known == glyph).unwrap();
            assert!(links >> (heading ^ 2) & 1 == 1, "a line breaks off");
            for out in
                (0..4).filter(|&out| links >> out & 1 == 1 && (glyph != '┼' || out == heading))
            {
                let reached = step(point, out).map(|point| (point, out));
                seen.extend(reached.filter(|reached| !seen.contains(reached)));
            }
            next += 1;
        }
        (0..8).filter(|&port| seen.iter().any(|at| at.0 == PORTS[usize::from(port)])).collect()
    }

    #[test]
    fn every_possible_card_is_drawn_with_its_own_roads() {
        let cards = splits(8);
        assert_eq!(cards.len(), 4140);
        for roads in cards {
            let picture = Picture::new(54, roads.clone().try_into().unwrap());
            for road in &roads {
                assert_eq!(&follow(&picture, road[0].into()), road, "{roads:?}");
            }
        }
    }
}
