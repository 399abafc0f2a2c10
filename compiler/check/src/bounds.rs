//! The intervals that hold the results of integer operations.
//!
//! Overflow is a fault, so a result that would lie outside 64 bits need not be covered.

use ludex_ir::{Arithmetic, Interval};

pub(crate) const EMPTY: Interval = Interval { low: 0, high: -1 };

fn clamped(low: i128, high: i128) -> Interval {
    let clamp = |bound: i128| bound.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
    Interval::new(clamp(low), clamp(high))
}

/// The interval of an operation whose extremes are at the ends of its operands' intervals.
fn corners(a: Interval, b: Interval, operation: impl Fn(i128, i128) -> i128) -> Interval {
    if a.is_empty() || b.is_empty() {
        return EMPTY;
    }
    let results = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
    let results = results.map(|(a, b)| operation(a.into(), b.into()));
    clamped(results.into_iter().fold(i128::MAX, i128::min), results.into_iter().fold(i128::MIN, i128::max))
}

pub(crate) fn intersection(a: Interval, b: Interval) -> Interval {
    Interval::new(a.low.max(b.low), a.high.min(b.high))
}

pub(crate) fn arithmetic(operation: Arithmetic, a: Interval, b: Interval) -> Interval {
    let negative = intersection(b, Interval::new(i64::MIN, -1));
    let positive = intersection(b, Interval::new(1, i64::MAX));
    let floor = |a: i128, b: i128| if b > 0 { a.div_euclid(b) } else { (-a).div_euclid(-b) };
    match operation {
        Arithmetic::Add => corners(a, b, |a, b| a + b),
        Arithmetic::Subtract => corners(a, b, |a, b| a - b),
        Arithmetic::Multiply => corners(a, b, |a, b| a * b),
        Arithmetic::Min => corners(a, b, i128::min),
        Arithmetic::Max => corners(a, b, i128::max),
        // A division that always fails still gets a value, so that no back end meets an empty type.
        _ if negative.is_empty() && positive.is_empty() => Interval::only(0),
        Arithmetic::Divide | Arithmetic::Quotient => corners(a, negative, floor).hull(corners(a, positive, floor)),
        Arithmetic::Remainder if a.low >= 0 && b.low > a.high => a,
        Arithmetic::Remainder => {
            let high = if positive.is_empty() { 0 } else { positive.high - 1 };
            let low = if negative.is_empty() { 0 } else { negative.low + 1 };
            Interval::new(low, if a.low >= 0 { high.min(a.high) } else { high })
        }
    }
}

pub(crate) fn absolute(a: Interval) -> Interval {
    let negated = arithmetic(Arithmetic::Subtract, Interval::only(0), a);
    intersection(arithmetic(Arithmetic::Max, a, negated), Interval::new(0, i64::MAX))
}

/// The sum of as many terms as `count` allows.
pub(crate) fn sum(term: Interval, count: Interval) -> Interval {
    if term.is_empty() { Interval::only(0) } else { arithmetic(Arithmetic::Multiply, term, count) }
}

pub(crate) fn xor(term: Interval) -> Interval {
    let all_bits = |int: i64| u64::MAX.checked_shr(int.leading_zeros()).unwrap_or(0) as i64;
    match term {
        _ if term.is_empty() => Interval::only(0),
        _ if term.low >= 0 => Interval::new(0, all_bits(term.high)),
        _ => {
            let high = all_bits(term.high.max(!term.low));
            Interval::new(!high, high)
        }
    }
}

#[cfg(test)]
mod tests {
    use ludex_ir::{Arithmetic as A, Interval};

    fn samples() -> impl Iterator<Item = Interval> + Clone {
        let bounds = [i64::MIN, -7, -2, -1, 0, 1, 3, 8, i64::MAX];
        bounds.into_iter().flat_map(move |low| bounds.map(|high| Interval::new(low, high))).filter(|a| !a.is_empty())
    }

    fn members(interval: Interval) -> impl Iterator<Item = i64> {
        (-9..=9).chain([i64::MIN, i64::MIN + 1, i64::MAX]).filter(move |int| interval.contains(*int))
    }

    #[test]
    fn every_result_lies_within_its_bounds() {
        for (a, b) in samples().flat_map(|a| samples().map(move |b| (a, b))) {
            for operation in [A::Add, A::Subtract, A::Multiply, A::Quotient, A::Remainder, A::Min, A::Max] {
                let bounds = super::arithmetic(operation, a, b);
                for result in members(a).flat_map(|x| members(b).filter_map(move |y| operation.on_integers(x, y))) {
                    assert!(bounds.contains(result), "{operation:?} of {a:?} and {b:?} gave {result}");
                }
            }
        }
        for a in samples() {
            assert!(members(a).filter_map(i64::checked_abs).all(|x| super::absolute(a).contains(x)), "{a:?}");
            assert!(members(a).all(|x| members(a).all(|y| super::xor(a).contains(x ^ y))), "{a:?}");
        }
    }
}
