//! Confidence intervals.

pub const CONFIDENCE: f64 = 0.95;
/// The standard normal distribution has `CONFIDENCE` of its weight within this distance of 0.
const Z: f64 = 1.959_963_984_540_054;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub mean: f64,
    /// One play says nothing of how payoffs vary.
    pub interval: Option<(f64, f64)>,
}

/// The count, the mean and the sum of the squared deviations of some numbers, by Welford's method.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moments {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    fn mean(self) -> f64 {
        self.sum / self.count.max(1.0)
    }

    pub fn add(&mut self, value: f64) {
        *self = self.with(1.0, value);
    }

    fn with(self, count: f64, value: f64) -> Moments {
        let more = Moments { count: self.count + count, sum: self.sum + count * value, ..self };
        Moments { squares: self.squares + count * (value - self.mean()) * (value - more.mean()), ..more }
    }

    /// Student's interval.
    pub fn estimate(self) -> Estimate {
        let mean = self.mean();
        let freedom = self.count - 1.0;
        let margin = (freedom > 0.0).then(|| student(freedom) * (self.squares.max(0.0) / freedom / self.count).sqrt());
        Estimate { mean, interval: margin.map(|margin| (mean - margin, mean + margin)) }
    }

    /// For payoffs from -1 to 1. As Agresti and Coull do, it adds about two plays at each extreme, so that winning every
    /// play of a short match proves no certainty.
    pub fn estimate_of_wins(self) -> Estimate {
        let padded = self.with(Z * Z / 2.0, -1.0).with(Z * Z / 2.0, 1.0);
        let mean = self.mean();
        let margin = Z * padded.squares.sqrt() / padded.count;
        let (low, high) = (padded.mean() - margin, padded.mean() + margin);
        Estimate { mean, interval: Some((low.clamp(-1.0, mean), high.clamp(mean, 1.0))) }
    }
}

/// Wilson's interval for the chance of what happened in so many of the trials.
pub(super) fn proportion(successes: u64, trials: u64) -> Estimate {
    let (hits, trials) = (successes as f64, trials as f64);
    let mean = hits / trials;
    let centre = (hits + Z * Z / 2.0) / (trials + Z * Z);
    let margin = Z * (hits * (1.0 - mean) + Z * Z / 4.0).sqrt() / (trials + Z * Z);
    Estimate { mean, interval: Some(((centre - margin).clamp(0.0, mean), (centre + margin).clamp(mean, 1.0))) }
}

/// What takes the place of `Z` in Student's distribution: by the Cornish-Fisher series, where that is close.
fn student(freedom: f64) -> f64 {
    let terms = [
        (Z.powi(3) + Z) / 4.0,
        (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / 96.0,
        (3.0 * Z.powi(7) + 19.0 * Z.powi(5) + 17.0 * Z.powi(3) - 15.0 * Z) / 384.0,
    ];
    let series = || terms.iter().zip(1..).fold(Z, |sum, (term, power)| sum + term / freedom.powi(power));
    [12.706, 4.303, 3.182, 2.776, 2.571].get(freedom as usize - 1).copied().unwrap_or_else(series)
}

#[cfg(test)]
mod tests {
    use super::{Moments, proportion, student};

    #[test]
    fn intervals_match_the_tables() {
        let close = |found: f64, known: f64| assert!((found - known).abs() < 2e-3, "{found} is not {known}");
        [(6.0, 2.447), (10.0, 2.228), (30.0, 2.042), (1e6, 1.96)].iter().for_each(|(n, t)| close(student(*n), *t));
        let (low, high) = proportion(8, 10).interval.unwrap();
        close(low, 0.490);
        close(high, 0.943);
        let mut moments = Moments::default();
        [1.0, 2.0, 3.0].into_iter().for_each(|value| moments.add(1e9 + value));
        close(moments.estimate().interval.unwrap().1 - 1e9, 2.0 + 4.303 / 3f64.sqrt());
    }
}
