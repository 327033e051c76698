//! Finds which ratings the matches can compare at all, and which gaps they leave without a limit.

/// A directed graph, stored as a row of bits for each node.
#[derive(Clone)]
pub(super) struct Chains(Vec<Vec<u64>>);

impl Chains {
    pub fn new(size: usize) -> Self {
        Self(vec![vec![0; size.div_ceil(64)]; size])
    }

    pub fn link(&mut self, from: usize, to: usize) {
        self.0[from][to / 64] |= 1 << (to % 64);
    }

    pub fn unlink(&mut self, from: usize, to: usize) {
        self.0[from][to / 64] &= !(1 << (to % 64));
    }

    pub fn leads(&self, from: usize, to: usize) -> bool {
        from == to || self.0[from][to / 64] & (1 << (to % 64)) != 0
    }

    /// Links each node to every node that a chain of links leads to, by Warshall's algorithm.
    pub fn complete(&mut self) {
        for via in 0..self.0.len() {
            let onward = self.0[via].clone();
            for from in 0..self.0.len() {
                if self.leads(from, via) {
                    self.0[from].iter_mut().zip(&onward).for_each(|(word, more)| *word |= more);
                }
            }
        }
    }
}

/// Splits the nodes `0..size` into groups whose members all lead to one another.
pub(super) fn groups(size: usize, leads: &dyn Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let (mut nodes, mut groups) = (Vec::from_iter(0..size), Vec::new());
    while let Some(&first) = nodes.first() {
        let is_member = |node: &mut usize| leads(first, *node) && leads(*node, first);
        groups.push(nodes.extract_if(.., is_member).collect());
    }
    groups
}
