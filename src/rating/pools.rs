//! Which ratings the matches can compare at all, and which they leave without a bound.

use super::Results;

/// Bots with a chain of matches between any two.
pub(crate) struct Pool {
    pub bots: Vec<usize>,
    /// By entry of `bots`: whether only the prior keeps it at a finite distance from the bulk of
    /// the pool, as when it won or lost every match.
    pub unbounded: Vec<bool>,
}

pub(crate) fn pools(results: &Results) -> Vec<Pool> {
    let size = results.bot_count();
    let (mut met, mut scored) = (Reach::new(size), Reach::new(size));
    results.for_each_meeting(|[i, j], score| {
        for (from, to, score) in [(i, j, score), (j, i, 1.0 - score)] {
            met.link(from, to);
            if score > 0.0 {
                scored.link(from, to);
            }
        }
    });
    met.close();
    scored.close();
    // A gap is bounded when a chain of points taken runs across it both ways.
    let pool = |bots: Vec<usize>| {
        let mut groups = scored.groups(bots.clone());
        groups.sort_by_key(Vec::len);
        let bulk = groups.pop().filter(|bulk| groups.iter().all(|rest| rest.len() < bulk.len()));
        let bulk = bulk.unwrap_or_default();
        Pool { unbounded: bots.iter().map(|bot| bulk.binary_search(bot).is_err()).collect(), bots }
    };
    met.groups((0..size).collect()).into_iter().map(pool).collect()
}

/// A directed graph, as a row of bits for each node.
struct Reach(Vec<Vec<u64>>);

impl Reach {
    fn new(size: usize) -> Self {
        Self(vec![vec![0; size.div_ceil(64)]; size])
    }

    fn link(&mut self, from: usize, to: usize) {
        self.0[from][to / 64] |= 1 << (to % 64);
    }

    fn linked(&self, from: usize, to: usize) -> bool {
        from == to || self.0[from][to / 64] & (1 << (to % 64)) != 0
    }

    /// Links each node to all that a path leads to, by Warshall's algorithm.
    fn close(&mut self) {
        for via in 0..self.0.len() {
            let onward = self.0[via].clone();
            for from in 0..self.0.len() {
                if self.linked(from, via) {
                    self.0[from].iter_mut().zip(&onward).for_each(|(word, more)| *word |= more);
                }
            }
        }
    }

    /// Splits `nodes` into the sets that are linked both ways, each in its first order.
    fn groups(&self, mut nodes: Vec<usize>) -> Vec<Vec<usize>> {
        let mut groups = Vec::new();
        while let Some(&first) = nodes.first() {
            let mutual = |node: &mut usize| self.linked(first, *node) && self.linked(*node, first);
            groups.push(nodes.extract_if(.., mutual).collect());
        }
        groups
    }
}
