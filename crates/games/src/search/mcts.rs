//! Monte Carlo tree search over information sets.
//!
//! Each iteration takes one guess at the hidden cards, and follows it down a tree that all guesses
//! share. A node stands for the moves so far together with the legal moves, so guesses share a node
//! as long as they give its seat the same choice. Each seat chooses what is best for itself, by the
//! UCB1 formula.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
};

use super::{Guess, IsDone, Searchable, Tuning, value};
use crate::seed::Rng;

/// Iterations take turns among this many guesses, so that other seats' nodes are met again.
const GUESSES: usize = 64;
/// The tree stops growing at this many edges, which is under 100 MiB.
const MAX_EDGES: usize = 1 << 21;
/// An edge gets a node only after this many visits, because most edges are hardly tried, and a node
/// costs more than a playout.
const VISITS_TO_EXPAND: u32 = 2;

pub(super) fn choose<G: Searchable>(
    guess: Guess<G>,
    is_done: IsDone,
    rng: &mut Rng,
) -> Option<G::Move> {
    let mut guesses = vec![guess(rng)?];
    let wanted = if guesses[0].tuning().has_chance { GUESSES } else { 1 };
    let mut tree = Tree::new(&guesses[0], rng);
    let forced = tree.edges.len() == 1;
    for done in (0..).take_while(|&done| !forced && !is_done(done)) {
        let index = done as usize % wanted;
        if index == guesses.len() {
            guesses.push(guess(rng)?);
        }
        if tree.iterate(guesses[index].clone(), rng).is_none() {
            break;
        }
    }
    tree.best_move()
}

struct Node {
    seat: usize,
    visits: u32,
    /// The node's edges. They are shuffled, and each is tried once in that order.
    edges: Range<usize>,
}

struct Edge<Move> {
    choice: Move,
    visits: u32,
    /// The mean value of this move to the seat that chooses it.
    mean: f32,
    /// This is 1/√visits. It is stored because selection reads it far more often than it changes.
    uncertainty: f32,
}

struct Tree<G: Searchable> {
    tuning: Tuning,
    /// The first node is the root.
    nodes: Vec<Node>,
    edges: Vec<Edge<G::Move>>,
    /// The index of each node, by the edge that leads to it and a hash of its legal moves.
    children: HashMap<(usize, u64), usize>,
    /// The nodes and edges of the current iteration.
    path: Vec<(usize, usize)>,
    moves: Vec<G::Move>,
}

impl<G: Searchable> Tree<G> {
    fn new(root: &G, rng: &mut Rng) -> Self {
        let (nodes, edges, children, path, moves) = Default::default();
        let mut tree = Self { tuning: root.tuning(), nodes, edges, children, path, moves };
        tree.add_node(root, rng);
        tree
    }

    fn add_node(&mut self, game: &G, rng: &mut Rng) -> Option<usize> {
        let seat = game.to_move()?;
        let first = self.edges.len();
        game.legal_moves(&mut self.moves);
        let untried = |choice| Edge { choice, visits: 0, mean: 0.0, uncertainty: 1.0 };
        self.edges.extend(self.moves.drain(..).map(untried));
        rng.shuffle(&mut self.edges[first..]);
        self.nodes.push(Node { seat, visits: 0, edges: first..self.edges.len() });
        Some(self.nodes.len() - 1)
    }

    /// Returns `None`, and changes no count, if a move could not be made.
    fn iterate(&mut self, mut game: G, rng: &mut Rng) -> Option<()> {
        self.path.clear();
        let mut next = Some(0);
        while let Some(node) = next {
            let edge = self.select(&self.nodes[node]);
            game.apply(&self.edges[edge].choice)?;
            self.path.push((node, edge));
            next = self.follow(edge, &game, rng);
        }
        for _ in 0..self.tuning.playout_plies {
            if game.to_move().is_none() {
                break;
            }
            game.apply(&game.random_move(rng))?;
        }
        let value_to = value(&game);
        for &(node, edge) in &self.path {
            let (node, edge) = (&mut self.nodes[node], &mut self.edges[edge]);
            node.visits += 1;
            edge.visits += 1;
            edge.mean += (value_to(node.seat) - edge.mean) / edge.visits as f32;
            edge.uncertainty = (edge.visits as f32).sqrt().recip();
        }
        Some(())
    }

    fn select(&self, node: &Node) -> usize {
        if (node.visits as usize) < node.edges.len() {
            return node.edges.start + node.visits as usize;
        }
        // libm's logarithm is the same on every platform, which keeps a search repeatable.
        let exploration = self.tuning.exploration * libm::logf(node.visits as f32).sqrt();
        let (mut best, mut highest) = (0, f32::MIN);
        for (index, edge) in self.edges[node.edges.clone()].iter().enumerate() {
            let bound = edge.mean + exploration * edge.uncertainty;
            if bound > highest {
                (best, highest) = (index, bound);
            }
        }
        node.edges.start + best
    }

    /// Finds or adds the node for `game`, which `edge` has led to. Returns `None` where the tree
    /// ends.
    fn follow(&mut self, edge: usize, game: &G, rng: &mut Rng) -> Option<usize> {
        if self.edges[edge].visits < VISITS_TO_EXPAND || game.to_move().is_none() {
            return None;
        }
        let key = (edge, self.hash_of_legal_moves(game));
        if let Some(&node) = self.children.get(&key) {
            return Some(node);
        }
        if self.edges.len() >= MAX_EDGES {
            return None;
        }
        let node = self.add_node(game, rng)?;
        self.children.insert(key, node);
        Some(node)
    }

    /// Hashes the legal moves. When cards are hidden, the same moves can lead to different choices.
    fn hash_of_legal_moves(&mut self, game: &G) -> u64 {
        if !self.tuning.has_chance {
            return 0;
        }
        let mut hasher = DefaultHasher::new();
        game.legal_moves(&mut self.moves);
        self.moves.hash(&mut hasher);
        hasher.finish()
    }

    fn best_move(&self) -> Option<G::Move> {
        let edges = self.edges[self.nodes[0].edges.clone()].iter();
        let best = edges.max_by(|a, b| a.visits.cmp(&b.visits).then(a.mean.total_cmp(&b.mean)));
        best.map(|edge| edge.choice.clone())
    }
}
