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

use super::{Choice, Evaluation, Guess, IsDone, Searchable, Tuning, shares, value};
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
) -> Option<Choice<G::Move>> {
    let first = guess(rng)?;
    let mut tree = Tree::new(&first, rng);
    if tree.edges.len() > 1 {
        tree.grow(first, guess, is_done, rng, |_, _| {})?;
    }
    let edge = &tree.edges[tree.best_edge()?];
    Some(Choice {
        best: edge.choice.clone(),
        iterations: tree.nodes[0].visits,
        value: (edge.visits > 0).then_some(edge.mean),
    })
}

/// Searches as the built-in bot does, and says what each seat can expect. With `only`, it tries no
/// other first move. It returns `None` if no iteration could be finished.
pub fn evaluate<G: Searchable>(
    guess: Guess<G>,
    players: usize,
    only: Option<&G::Move>,
    is_done: IsDone,
    rng: &mut Rng,
) -> Option<Evaluation<G::Move>> {
    let first = guess(rng)?;
    let mut tree = Tree::new(&first, rng);
    tree.edges.retain(|edge| only.is_none_or(|only| *only == edge.choice));
    tree.nodes.first_mut().filter(|_| !tree.edges.is_empty())?.edges.end = tree.edges.len();
    let mut sums = vec![vec![0.0; players]; tree.edges.len()];
    tree.grow(first, guess, is_done, rng, |edge, end| {
        sums[edge].iter_mut().zip(shares(end, players)).for_each(|(sum, share)| *sum += share);
    })?;
    let best = tree.best_edge()?;
    let Edge { choice, visits, .. } = &tree.edges[best];
    let shares = sums[best].iter().map(|sum| sum / f64::from(*visits)).collect();
    (*visits > 0).then(|| Evaluation { best: choice.clone(), shares })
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

    /// Runs iterations, and shows `visit` the first edge and the last position of each. It returns
    /// `None` if a guess fails.
    fn grow(
        &mut self,
        first: G,
        guess: Guess<G>,
        is_done: IsDone,
        rng: &mut Rng,
        mut visit: impl FnMut(usize, &G),
    ) -> Option<()> {
        let mut guesses = vec![first];
        let wanted = if self.tuning.has_chance { GUESSES } else { 1 };
        for done in (0..).take_while(|&done| !is_done(done)) {
            let index = done as usize % wanted;
            if index == guesses.len() {
                guesses.push(guess(rng)?);
            }
            let mut game = guesses[index].clone();
            if self.iterate(&mut game, rng).is_none() {
                break;
            }
            visit(self.path[0].1, &game);
        }
        Some(())
    }

    /// Returns `None`, and changes no count, if a move could not be made.
    fn iterate(&mut self, game: &mut G, rng: &mut Rng) -> Option<()> {
        self.path.clear();
        let mut next = Some(0);
        while let Some(node) = next {
            let edge = self.select(&self.nodes[node]);
            game.apply(&self.edges[edge].choice)?;
            self.path.push((node, edge));
            next = self.follow(edge, game, rng);
        }
        for _ in 0..self.tuning.playout_plies {
            if game.to_move().is_none() {
                break;
            }
            game.play_random(rng)?;
        }
        let value_to = value(game);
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

    fn best_edge(&self) -> Option<usize> {
        let edges = self.edges[self.nodes[0].edges.clone()].iter().enumerate();
        let best =
            edges.max_by(|(_, a), (_, b)| a.visits.cmp(&b.visits).then(a.mean.total_cmp(&b.mean)));
        best.map(|(index, _)| index)
    }
}
