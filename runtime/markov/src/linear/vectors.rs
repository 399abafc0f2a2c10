//! Arithmetic on long vectors.

pub fn add_multiple(sum: &mut [f64], factor: f64, terms: &[f64]) {
    sum.iter_mut().zip(terms).for_each(|(own, term)| *own += factor * term);
}

/// The largest size of a number, or NaN if one is.
pub fn largest(numbers: &[f64]) -> f64 {
    // Sizes are in the order of their bits, with NaN last.
    f64::from_bits(numbers.iter().map(|number| number.abs().to_bits()).max().unwrap_or(0))
}

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    // Several sums, so that an addition need not wait for the one before.
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (left, right) in left.iter().zip(right) {
        (0..8).for_each(|lane| sums[lane] += left[lane] * right[lane]);
    }
    sums.into_iter().chain(left_rest.iter().zip(right_rest).map(|(left, right)| left * right)).sum()
}
