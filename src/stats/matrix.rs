//! The inverse of a positive definite matrix, at the speed of ndarray's matrix product.

use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2, s};

/// A symmetric product is made so many rows at a time.
const BLOCK_ROWS: usize = 256;

/// Inverts in place, half by half through the Schur complement. Rows of the second half that are
/// zero in the first cost nothing, so a band matrix takes the square of its size and not the cube.
pub fn invert(mut matrix: ArrayViewMut2<f64>) {
    let half = matrix.nrows() / 2;
    if half == 0 {
        return matrix.mapv_inplace(f64::recip);
    }
    let (mut first, mut upper, mut lower, mut second) = matrix.multi_slice_mut((
        s![..half, ..half],
        s![..half, half..],
        s![half.., ..half],
        s![half.., half..],
    ));
    let last_linked = lower.outer_iter().rposition(|row| row.iter().any(|&cell| cell != 0.0));
    let linked = last_linked.map_or(0, |row| row + 1);
    let links = lower.slice(s![..linked, ..]);

    invert(first.view_mut());
    let solved = links.dot(&first);
    subtract_symmetric(second.slice_mut(s![..linked, ..linked]), solved.view(), links.t());
    invert(second.view_mut());
    general_mat_mul(-1.0, &second.slice(s![.., ..linked]), &solved, 0.0, &mut lower);
    subtract_symmetric(first, solved.t(), lower.slice(s![..linked, ..]));
    upper.assign(&lower.t());
}

/// Takes a symmetric product from a symmetric matrix. Mirroring saves nearly half of the work.
fn subtract_symmetric(mut from: ArrayViewMut2<f64>, left: ArrayView2<f64>, right: ArrayView2<f64>) {
    for start in (0..from.nrows()).step_by(BLOCK_ROWS) {
        let end = from.nrows().min(start + BLOCK_ROWS);
        let (mut above, mut rows) =
            from.multi_slice_mut((s![..start, start..end], s![start..end, ..end]));
        general_mat_mul(
            -1.0,
            &left.slice(s![start..end, ..]),
            &right.slice(s![.., ..end]),
            1.0,
            &mut rows,
        );
        above.assign(&rows.slice(s![.., ..start]).t());
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    #[test]
    fn a_matrix_times_its_inverse_is_the_identity_however_wide_its_band() {
        for (size, band) in [(1, 0), (6, 0), (37, 1), (37, 5), (37, 37), (540, 540)] {
            let matrix =
                Array2::from_shape_fn((size, size), |(row, column)| match row.abs_diff(column) {
                    0 => 2.0 * band as f64 + 0.1,
                    apart if apart <= band => ((row * column) as f64).cos(),
                    _ => 0.0,
                });
            let mut inverse = matrix.clone();
            invert(inverse.view_mut());
            let error = matrix.dot(&inverse) - Array2::<f64>::eye(size);
            assert!(error.iter().all(|cell| cell.abs() < 1e-12), "{size}, {band}");
        }
    }
}
