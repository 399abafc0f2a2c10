//! Copies of hot loops for the common widths of a state, in which loops over words unroll.

/// Calls a function with a state's width as its constant parameter, or with 0 for a width that has no copy.
macro_rules! by_width {
    ($words:expr, $($function:ident)::+($($argument:expr),*)) => {
        match $words {
            1 => $($function)::+::<1>($($argument),*),
            2 => $($function)::+::<2>($($argument),*),
            _ => $($function)::+::<0>($($argument),*),
        }
    };
}

pub(crate) use by_width;

/// The width of a state, inside a function that [`by_width`] calls.
#[inline(always)]
pub(crate) fn width<const WORDS: usize>(words: usize) -> usize {
    if WORDS == 0 { words } else { WORDS }
}
