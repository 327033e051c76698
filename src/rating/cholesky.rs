//! Solves symmetric positive definite systems, in blocks so that most of the work is matrix products.

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, linalg::general_mat_mul, s};

const BLOCK: usize = 32;

/// L with L Lᵀ = A, in the lower triangle.
pub(super) struct Cholesky(Array2<f64>);

impl Cholesky {
    /// Reads only the lower triangle. `None` unless the matrix is positive definite.
    pub fn new(mut matrix: Array2<f64>) -> Option<Self> {
        let size = matrix.nrows();
        for start in (0..size).step_by(BLOCK) {
            let end = size.min(start + BLOCK);
            let (done, mut panel) = matrix.slice_mut(s![start.., ..end]).split_at(Axis(1), start);
            general_mat_mul(-1.0, &done, &done.slice(s![..end - start, ..]).t(), 1.0, &mut panel);
            let cells = matrix.as_slice_mut()?;
            for row in start..size {
                for column in start..end.min(row + 1) {
                    let left = |row: usize| &cells[row * size..][start..column];
                    let known: f64 = left(row).iter().zip(left(column)).map(|(a, b)| a * b).sum();
                    let rest = cells[row * size + column] - known;
                    cells[row * size + column] = if row == column {
                        (rest > 0.0).then(|| rest.sqrt())?
                    } else {
                        rest / cells[column * size + column]
                    };
                }
            }
        }
        Some(Self(matrix))
    }

    /// Replaces B by A⁻¹ B.
    pub fn solve(&self, mut b: ArrayViewMut2<f64>) {
        substitute(self.0.view(), b.view_mut());
        // Lᵀ read backwards is lower triangular too.
        substitute(self.0.t().slice(s![..;-1, ..;-1]), b.slice_mut(s![..;-1, ..]));
    }
}

/// Replaces B by L⁻¹ B.
fn substitute(lower: ArrayView2<f64>, mut b: ArrayViewMut2<f64>) {
    let size = lower.nrows();
    for start in (0..size).step_by(BLOCK) {
        let end = size.min(start + BLOCK);
        let (done, mut block) = b.slice_mut(s![..end, ..]).split_at(Axis(0), start);
        general_mat_mul(-1.0, &lower.slice(s![start..end, ..start]), &done, 1.0, &mut block);
        for row in start..end {
            let (above, below) = block.view_mut().split_at(Axis(0), row - start);
            let mut unknown = below.index_axis_move(Axis(0), 0);
            for (column, known) in (start..).zip(above.rows()) {
                unknown.scaled_add(-lower[[row, column]], &known);
            }
            unknown /= lower[[row, row]];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    #[test]
    fn solves_systems_of_sizes_around_the_block() {
        let mut rng = Rng::new(1.into());
        for size in [1, 2, BLOCK - 1, BLOCK, BLOCK + 1, 3 * BLOCK + 5] {
            let mut random = |shape| Array2::from_shape_fn(shape, |_| rng.below(9) as f64 - 4.0);
            let (root, x) = (random((size, size)), random((size, 3)));
            let matrix = root.dot(&root.t()) + Array2::<f64>::eye(size);
            let mut b = matrix.dot(&x);
            Cholesky::new(matrix).unwrap().solve(b.view_mut());
            assert!((b - x).iter().all(|error| error.abs() < 1e-9), "size {size}");
        }
    }

    #[test]
    fn refuses_a_matrix_that_is_not_positive_definite() {
        assert!(Cholesky::new(ndarray::array![[1.0, 2.0], [2.0, 1.0]]).is_none());
    }
}
