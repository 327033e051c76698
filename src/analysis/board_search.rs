//! A tree search for the board games, which settles a position once it has seen every line end.
//!
//! Random playouts miss a win that takes exact play, and a mean over them hides it for long. So here
//! a position is won as soon as one move wins, a move that loses no longer counts in the mean, and
//! all ways to a position share one node. That needs two seats, no chance, nothing hidden and no
//! position that comes again. A search starts afresh for each ply.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Once,
};

use anyhow::{Context, Result};

use super::{Effort, judge::shares, searched::tuning};
use crate::{
    games::Viewer,
    rules::{Position, Setup},
    seed::Rng,
};

/// The searches of one ply hold at most this many moves together. Each may add half of what is left.
const MAX_EDGES: usize = 1 << 21;

/// One visit looks at the positions after at most this many moves, so that wide boards stay quick.
const LINKS_PER_VISIT: usize = 32;

/// If one of two compared moves is settled, the other often is just out of sight, and their
/// difference is none. So the search is repeated up to this many times, to settle both.
const MOST_REPEATS: usize = 16;

/// The best move, with what it and the played move are worth to the seat that moves.
pub(super) struct Comparison {
    pub best: String,
    pub best_value: f64,
    pub played_value: f64,
}

/// Says whether this search suits the game.
pub(super) fn suits(setup: &Setup) -> bool {
    setup.players() == 2 && !tuning(setup).has_chance
}

/// Compares `played` with the best move of a position that is not over. A difference of `least_loss`
/// or more gets a second look.
pub(super) fn compare(
    setup: &Setup,
    position: &Position,
    played: &str,
    least_loss: f64,
    effort: Effort,
    rng: &mut Rng,
) -> Result<Comparison> {
    let seat = position.to_move().context("the game is over")?;
    let (nodes, by_key, edges) = Default::default();
    let mut graph = Graph { setup, nodes, by_key, edges, rng };
    let root = graph.node_of(position, 0);
    graph.search(root, position, effort)?;
    let mut best = graph.best_move(root, position)?;
    let after_played = after(position, played)?;
    let played = graph.node_of(&after_played, 1);
    // The favorite was partly lucky, and the played move may hardly have been tried.
    graph.search(best.1, &after(position, &best.0)?, effort)?;
    if played != best.1 {
        graph.search(played, &after_played, effort)?;
    }
    for repeats in 0..MOST_REPEATS {
        let [root_node, best_node, played_node] = [root, best.1, played].map(|it| &graph.nodes[it]);
        let loss = best_node.value_to(seat) - played_node.value_to(seat);
        let is_clear =
            played_node.is_won_by(seat) || root_node.is_settled && played_node.is_settled;
        let is_near_end = best_node.is_settled || played_node.is_settled;
        if is_clear || !(is_near_end || repeats == 0 && loss >= least_loss) {
            break;
        }
        graph.search(root, position, effort)?;
        graph.search(played, &after_played, effort)?;
        best = graph.best_move(root, position)?;
    }
    let [best_value, played_value] = [best.1, played].map(|it| graph.nodes[it].value_to(seat));
    Ok(Comparison { best: best.0, best_value, played_value })
}

fn after(position: &Position, text: &str) -> Result<Position> {
    let mut next = position.clone();
    next.play(text)??;
    Ok(next)
}

struct Node {
    /// This counts the plies from the root.
    depth: usize,
    /// This is the value to seat 0.
    value: f64,
    /// A settled value is that of best play, and no longer changes.
    is_settled: bool,
    /// The first visit played at random to this result.
    playout: f64,
    visits: u32,
    /// These moves have no edge yet.
    unlinked: Vec<String>,
    edges: Vec<Edge>,
}

struct Edge {
    text: String,
    node: usize,
    visits: u32,
}

impl Node {
    fn value_to(&self, seat: usize) -> f64 {
        to_seat(self.value, seat)
    }

    fn is_won_by(&self, seat: usize) -> bool {
        self.is_settled && self.value_to(seat) == 1.0
    }
}

/// Turns a value to seat 0 into one to `seat`, and back.
fn to_seat(value: f64, seat: usize) -> f64 {
    if seat == 0 { value } else { 1.0 - value }
}

struct Graph<'a> {
    setup: &'a Setup,
    nodes: Vec<Node>,
    by_key: HashMap<u64, usize>,
    /// This counts the moves of all nodes.
    edges: usize,
    rng: &'a mut Rng,
}

impl Graph<'_> {
    /// Finds or adds the node of a position. Its depth is part of it, because of `max_plies`.
    fn node_of(&mut self, position: &Position, depth: usize) -> usize {
        let (mut view, mut hasher) = (Vec::with_capacity(128), DefaultHasher::new());
        position.write_view(Viewer::All, &mut view);
        (view, position.to_move(), depth).hash(&mut hasher);
        *self.by_key.entry(hasher.finish()).or_insert_with(|| {
            let result = position.scores().map(|scores| shares(&scores)[0]);
            let (value, is_settled) = (result.unwrap_or(0.5), result.is_some());
            let (visits, unlinked, edges) = Default::default();
            let playout = value;
            self.nodes.push(Node { depth, value, is_settled, playout, visits, unlinked, edges });
            self.nodes.len() - 1
        })
    }

    fn search(&mut self, node: usize, position: &Position, effort: Effort) -> Result<()> {
        let (is_done, mut done) = (effort.start(), 0);
        let most_edges = self.edges.midpoint(MAX_EDGES);
        while !is_done(done) && !self.nodes[node].is_settled && self.edges < most_edges {
            self.visit(node, position.clone())?;
            done += 1;
        }
        if self.edges >= most_edges {
            static WARNING: Once = Once::new();
            WARNING
                .call_once(|| tracing::warn!("some searches stop early, at their limit on memory"));
        }
        Ok(())
    }

    fn visit(&mut self, node: usize, mut position: Position) -> Result<()> {
        let Some(seat) = position.to_move() else { return Ok(()) };
        self.nodes[node].visits += 1;
        if self.nodes[node].visits == 1 {
            let result = loop {
                match position.scores() {
                    Some(scores) => break shares(&scores)[0],
                    None => position.play_random(self.rng)?,
                };
            };
            (self.nodes[node].playout, self.nodes[node].value) = (result, result);
            return Ok(());
        }
        self.link_moves(node, &position)?;
        self.update(node, seat);
        if let Some(index) = self.select(node, seat) {
            let edge = &mut self.nodes[node].edges[index];
            edge.visits += 1;
            position.play(&edge.text)??;
            let next = edge.node;
            self.visit(next, position)?;
            self.update(node, seat);
        }
        Ok(())
    }

    /// Gives some more of the node's moves an edge.
    fn link_moves(&mut self, node: usize, position: &Position) -> Result<()> {
        if self.nodes[node].edges.is_empty() {
            let mut moves = position.legal_moves();
            self.rng.shuffle(&mut moves);
            self.edges += moves.len();
            self.nodes[node].unlinked = moves;
        }
        for _ in 0..LINKS_PER_VISIT {
            let Some(text) = self.nodes[node].unlinked.pop() else { break };
            let next = self.node_of(&after(position, &text)?, self.nodes[node].depth + 1);
            self.nodes[node].edges.push(Edge { text, node: next, visits: 0 });
        }
        Ok(())
    }

    /// Sets the value to the mean over the visits of the open moves, or to that of the best settled
    /// move if that is more.
    fn update(&mut self, node: usize, seat: usize) {
        let own = &self.nodes[node];
        let (mut sum, mut visits) = (to_seat(own.playout, seat), 1.0);
        let (mut assured, mut is_open) = (0.0_f64, !own.unlinked.is_empty());
        for edge in &own.edges {
            let next = &self.nodes[edge.node];
            if next.is_settled {
                assured = assured.max(next.value_to(seat));
            } else {
                sum += f64::from(edge.visits) * next.value_to(seat);
                visits += f64::from(edge.visits);
                is_open = true;
            }
        }
        let own = &mut self.nodes[node];
        own.is_settled = assured == 1.0 || !is_open;
        own.value = to_seat(if is_open { assured.max(sum / visits) } else { assured }, seat);
    }

    /// Picks one of the open moves of an open node, by the UCB1 formula.
    fn select(&self, node: usize, seat: usize) -> Option<usize> {
        let own = Some(&self.nodes[node]).filter(|it| !it.is_settled)?;
        // libm's logarithm is the same on every platform, which keeps a search repeatable.
        let exploration =
            f64::from(tuning(self.setup).exploration) * libm::log(own.visits.into()).sqrt();
        let (mut best, mut highest) = (None, f64::MIN);
        for (index, edge) in own.edges.iter().enumerate() {
            let next = &self.nodes[edge.node];
            if next.is_settled {
                continue;
            }
            if edge.visits == 0 {
                return Some(index);
            }
            let bound = next.value_to(seat) + exploration / f64::from(edge.visits).sqrt();
            if bound > highest {
                (best, highest) = (Some(index), bound);
            }
        }
        best
    }

    /// Returns the open move that was tried most often, or a settled one that is worth more, with
    /// the node that it leads to.
    fn best_move(&mut self, root: usize, position: &Position) -> Result<(String, usize)> {
        let seat = position.to_move().context("the game is over")?;
        self.link_moves(root, position)?;
        let edges = self.nodes[root].edges.iter();
        let (settled, open): (Vec<_>, Vec<_>) =
            edges.partition(|it| self.nodes[it.node].is_settled);
        let favorite = open.into_iter().max_by_key(|edge| edge.visits);
        // Of equal values, a settled win beats an open one, and an open loss beats a settled one.
        let worth = |edge: &Edge| {
            let next = &self.nodes[edge.node];
            (next.value_to(seat), if next.is_settled { next.value_to(seat) } else { 0.5 })
        };
        let best = settled
            .into_iter()
            .chain(favorite)
            .reduce(|a, b| if worth(b) > worth(a) { b } else { a });
        best.map(|edge| (edge.text.clone(), edge.node)).context("there is no move")
    }
}

#[cfg(test)]
mod tests {
    use palestra_games::unstable::{GameKind, solver};
    use serde_json::json;

    use super::*;
    use crate::rules::Rules;

    #[test]
    fn near_the_end_it_agrees_with_the_solver() {
        let (mut rng, mut mistakes) = (Rng::new(1.into()), 0);
        let small = json!({"columns": 3, "rows": 4});
        for (kind, options, first_ply) in
            [(GameKind::Bloc, small, 2), (GameKind::Abyss, json!({}), 17)]
        {
            let setup = Rules::from(kind).setup(2, options.as_object().unwrap(), None).unwrap();
            let mut solver = solver(kind, setup.sent_options().get(), None).unwrap();
            for _ in 0..20 {
                let mut position = setup.deal(0.into()).unwrap();
                for ply in 0.. {
                    let (Some(seat), before) = (position.to_move(), position.clone()) else {
                        break;
                    };
                    let played = position.play_random(&mut rng).unwrap();
                    if ply < first_ply {
                        continue;
                    }
                    let mut state = Vec::new();
                    before.write_view(Viewer::Seat(seat), &mut state);
                    let (best, worse) = solver.judge(&state, seat, Some(&played)).unwrap();
                    let reached = worse.map_or(best, |(_, reached)| reached);
                    let effort = Effort::Iterations(100_000);
                    let found = compare(&setup, &before, &played, 0.1, effort, &mut rng).unwrap();
                    assert_eq!(
                        [found.best_value, found.played_value],
                        [best.share(), reached.share()]
                    );
                    mistakes += usize::from(reached != best);
                }
            }
        }
        assert!(mistakes >= 10);
    }
}
