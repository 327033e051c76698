//! Ratings in Elo, with how sure they are.

use std::f64::consts::SQRT_2;

use ndarray::{Array1, Array2};

use super::Z_95;

#[derive(Clone)]
pub(crate) struct Strengths {
    elo: Array1<f64>,
    covariance: Array2<f64>,
}

impl Strengths {
    pub(super) fn new(elo: Array1<f64>, covariance: Array2<f64>) -> Self {
        Self { elo, covariance }
    }

    /// These entries alone, in this order.
    pub fn select(&self, indices: &[usize]) -> Self {
        let covariance = |(i, j): (usize, usize)| self.covariance[[indices[i], indices[j]]];
        Self {
            elo: indices.iter().map(|&index| self.elo[index]).collect(),
            covariance: Array2::from_shape_fn((indices.len(), indices.len()), covariance),
        }
    }

    /// Adds an independent estimate of as many entries.
    pub fn add(&mut self, other: &Self) {
        self.elo += &other.elo;
        self.covariance += &other.covariance;
    }

    pub fn divide(&mut self, divisor: f64) {
        self.elo /= divisor;
        self.covariance /= divisor * divisor;
    }

    /// Puts the mean at 0, or else the anchor's entry at exactly its Elo.
    pub fn center(&mut self, anchor: Option<(usize, f64)>) {
        let size = self.elo.len();
        let weights = Array1::from_shape_fn(size, |index| match anchor {
            Some((anchor, _)) => f64::from(index == anchor),
            None => 1.0 / size as f64,
        });
        self.elo += anchor.map_or(0.0, |(_, elo)| elo) - self.elo.dot(&weights);
        let with_center = self.covariance.dot(&weights);
        let of_center = with_center.dot(&weights);
        for ((i, j), covariance) in self.covariance.indexed_iter_mut() {
            *covariance += of_center - with_center[i] - with_center[j];
        }
    }

    pub fn elo(&self, index: usize) -> f64 {
        self.elo[index]
    }

    /// Half of the 95% interval.
    pub fn error(&self, index: usize) -> f64 {
        Z_95 * self.covariance[[index, index]].max(0.0).sqrt()
    }

    /// The chance that `i` is stronger than `j`.
    pub fn chance(&self, i: usize, j: usize) -> f64 {
        libm::erfc(-self.lead(i, j) / SQRT_2) / 2.0
    }

    /// Whether the 95% interval of the lead of `i` over `j` lies above 0.
    pub fn clearly_above(&self, i: usize, j: usize) -> bool {
        self.lead(i, j) > Z_95
    }

    /// The best and worst rank, from 1, that leave `index` clearly out of order with no other.
    pub fn rank_range(&self, index: usize) -> [usize; 2] {
        let size = self.elo.len();
        let leads = (0..size).filter(|&other| other != index).map(|other| self.lead(index, other));
        leads.fold([1, size], |[best, worst], lead| {
            [best + usize::from(lead < -Z_95), worst - usize::from(lead > Z_95)]
        })
    }

    /// In standard errors.
    fn lead(&self, i: usize, j: usize) -> f64 {
        let v = &self.covariance;
        (self.elo[i] - self.elo[j]) / (v[[i, i]] + v[[j, j]] - 2.0 * v[[i, j]]).sqrt()
    }
}
