//! Square matrices, with the few operations that the fit needs.
//!
//! Nearly all the work is dot products of rows, which the compiler turns into vector instructions.

use std::ops::{Index, IndexMut};

/// This many rows are worked on together, so that they stay in the processor's cache.
const BLOCK: usize = 16;

/// A square matrix. Indexing it gives a row.
#[derive(Clone)]
pub(super) struct Matrix {
    size: usize,
    cells: Vec<f64>,
}

/// The lower triangular factor L of a symmetric positive definite matrix A, with L Lᵀ = A.
pub(super) struct Cholesky(Matrix);

impl Matrix {
    pub fn zeros(size: usize) -> Self {
        Self { size, cells: vec![0.0; size * size] }
    }

    /// Returns A B A, where this matrix is A and `middle` is B. Both must be symmetric.
    pub fn sandwich(&self, middle: Self) -> Self {
        let mut half = Self::zeros(self.size);
        for (row, column) in blocked_cells(self.size, false) {
            half[row][column] = dot(&self[row], &middle[column]);
        }
        let mut whole = middle;
        for (row, column) in blocked_cells(self.size, true) {
            whole.set_both(row, column, dot(&half[row], &self[column]));
        }
        whole
    }

    fn set_both(&mut self, row: usize, column: usize, value: f64) {
        self[row][column] = value;
        self[column][row] = value;
    }
}

impl Cholesky {
    /// Factors a matrix, of which it reads only the lower triangle. Returns `None` if the matrix
    /// is not positive definite.
    pub fn new(mut matrix: Matrix) -> Option<Self> {
        for (row, column) in blocked_cells(matrix.size, true) {
            let rest = matrix[row][column] - dot(&matrix[row][..column], &matrix[column][..column]);
            matrix[row][column] = if row == column {
                (rest > 0.0).then(|| rest.sqrt())?
            } else {
                rest / matrix[column][column]
            };
        }
        Some(Self(matrix))
    }

    /// Replaces the vector b by A⁻¹ b.
    pub fn solve(&self, b: &mut [f64]) {
        let Self(lower) = self;
        for row in 0..lower.size {
            b[row] = (b[row] - dot(&lower[row][..row], &b[..row])) / lower[row][row];
        }
        for row in (0..lower.size).rev() {
            b[row] /= lower[row][row];
            for column in 0..row {
                b[column] -= lower[row][column] * b[row];
            }
        }
    }

    /// Returns A⁻¹.
    pub fn inverse(self) -> Matrix {
        let Self(lower) = self;
        // Each row of `columns` is a column of L⁻¹, and so has zeros before the diagonal.
        let mut columns = Matrix::zeros(lower.size);
        for (row, column) in blocked_cells(lower.size, true) {
            let known = dot(&lower[row][column..row], &columns[column][column..row]);
            columns[column][row] = (f64::from(row == column) - known) / lower[row][row];
        }
        let mut inverse = lower;
        for (row, column) in blocked_cells(inverse.size, true) {
            inverse.set_both(row, column, dot(&columns[row][row..], &columns[column][row..]));
        }
        inverse
    }
}

/// Lists the cells of a matrix, or of its lower triangle, one block of rows at a time. A cell comes
/// after those above it and those to its left.
fn blocked_cells(size: usize, lower_only: bool) -> impl Iterator<Item = (usize, usize)> {
    (0..size).step_by(BLOCK).flat_map(move |start| {
        let end = size.min(start + BLOCK);
        (0..if lower_only { end } else { size }).flat_map(move |column| {
            let first = if lower_only { start.max(column) } else { start };
            (first..end).map(move |row| (row, column))
        })
    })
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    // The compiler may not reorder one sum of floats, but it can do eight sums side by side.
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

impl Index<usize> for Matrix {
    type Output = [f64];

    fn index(&self, row: usize) -> &[f64] {
        &self.cells[row * self.size..][..self.size]
    }
}

impl IndexMut<usize> for Matrix {
    fn index_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.cells[row * self.size..][..self.size]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    #[test]
    fn solves_and_inverts_at_sizes_around_the_block() {
        let mut rng = Rng::new(1.into());
        let is_near = |a: &[f64], b: &[f64]| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-8);
        for size in [1, 2, BLOCK - 1, BLOCK, BLOCK + 1, 3 * BLOCK + 5] {
            let mut random = || Vec::from_iter((0..size).map(|_| rng.below(9) as f64 - 4.0));
            let (x, root) = (random(), Vec::from_iter((0..size).map(|_| random())));
            let mut matrix = Matrix::zeros(size);
            for (i, j) in blocked_cells(size, false) {
                matrix[i][j] = dot(&root[i], &root[j]) + f64::from(i == j);
            }
            let times = |matrix: &Matrix, x: &[f64]| -> Vec<f64> {
                (0..size).map(|row| dot(&matrix[row], x)).collect()
            };
            let factor = Cholesky::new(matrix.clone()).unwrap();
            let mut b = times(&matrix, &x);
            factor.solve(&mut b);
            assert!(is_near(&b, &x), "size {size}");
            let inverse = factor.inverse();
            assert!(is_near(&times(&inverse, &times(&matrix, &x)), &x), "size {size}");
            assert!(is_near(&inverse.sandwich(matrix).cells, &inverse.cells), "size {size}");
        }
    }

    #[test]
    fn refuses_a_matrix_that_is_not_positive_definite() {
        assert!(Cholesky::new(Matrix { size: 2, cells: vec![1.0, 2.0, 2.0, 1.0] }).is_none());
    }
}
