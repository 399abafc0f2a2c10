//! Solves small zero-sum matrices in floating point. Nothing is proved by it, so it only has to be right as a rule.

/// Smaller entries of the tableau count as 0.
const TOLERANCE: f64 = 1e-13;

/// The value to the player who picks the row, and the probabilities of the rows and of the columns.
pub(super) fn solve(cells: &[f64], width: usize) -> (f64, [Vec<f64>; 2]) {
    let height = cells.len() / width;
    let floor = |row: usize| cells[row * width..][..width].iter().copied().fold(f64::INFINITY, f64::min);
    let ceiling = |column: usize| cells[column..].iter().copied().step_by(width).fold(f64::NEG_INFINITY, f64::max);
    let row = (0..height).rev().max_by(|a, b| floor(*a).total_cmp(&floor(*b))).unwrap_or(0);
    let column = (0..width).min_by(|a, b| ceiling(*a).total_cmp(&ceiling(*b))).unwrap_or(0);
    let only = |chosen: usize, count: usize| Vec::from_iter((0..count).map(|own| f64::from(own == chosen)));
    let pure = || (floor(row), [only(row, height), only(column, width)]);
    if floor(row) >= ceiling(column) {
        return pure();
    }
    let (least, most) =
        cells.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(a, b), cell| (a.min(*cell), b.max(*cell)));
    let scaled: Vec<_> = cells.iter().map(|cell| 1.0 + (cell - least) / (most - least)).collect();
    simplex(&scaled, width).map_or_else(pure, |(value, mixtures)| (least + (value - 1.0) * (most - least), mixtures))
}

/// For positive cells: maximises the sum of the columns' weights, such that no row comes to more than 1.
fn simplex(cells: &[f64], width: usize) -> Option<(f64, [Vec<f64>; 2])> {
    let (height, stride) = (cells.len() / width, width + 1);
    let rows = cells.chunks(width).flat_map(|row| row.iter().copied().chain([1.0]));
    let mut tableau: Vec<_> = rows.chain(std::iter::repeat_n(-1.0, width)).chain([0.0]).collect();
    // The variable of each row and column of the tableau, as an axis of the matrix and a place on it.
    let mut basic: Vec<_> = (0..height).map(|row| (0, row)).collect();
    let mut free: Vec<_> = (0..width).map(|column| (1, column)).collect();
    for _ in 0..20 * (height + width) {
        let costs = &tableau[height * stride..];
        let column = (0..width).min_by(|a, b| costs[*a].total_cmp(&costs[*b]))?;
        if costs[column] >= -TOLERANCE {
            let mut mixtures = [vec![0.0; height], vec![0.0; width]];
            let prices = free.iter().zip(costs).filter(|(own, _)| own.0 == 0);
            let weights = basic.iter().zip(tableau[width..].iter().step_by(stride)).filter(|(own, _)| own.0 == 1);
            prices
                .chain(weights)
                .for_each(|((axis, place), own)| mixtures[*axis][*place] = (own / costs[width]).max(0.0));
            return Some((1.0 / costs[width], mixtures));
        }
        let ratio = |row: &usize| tableau[row * stride + width].max(0.0) / tableau[row * stride + column];
        let row = (0..height)
            .filter(|row| tableau[row * stride + column] > TOLERANCE)
            .min_by(|a, b| ratio(a).total_cmp(&ratio(b)))?;
        let pivot = std::mem::replace(&mut tableau[row * stride + column], 1.0);
        tableau[row * stride..][..stride].iter_mut().for_each(|entry| *entry /= pivot);
        for other in (0..=height).filter(|other| *other != row) {
            let factor = std::mem::take(&mut tableau[other * stride + column]);
            (0..stride).for_each(|place| tableau[other * stride + place] -= factor * tableau[row * stride + place]);
        }
        std::mem::swap(&mut basic[row], &mut free[column]);
    }
    None
}
