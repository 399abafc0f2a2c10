//! The functions that compiled code calls. Fractions come as a numerator and a positive denominator, in lowest terms.

use ludex_ir::{Type, Value};

use super::spelling::Reveal;
use super::workspace::{Register, Registers};
use super::{BAILED, Routines, Runner, rational};

/// # Safety
///
/// Both runs of words are valid. They may overlap.
pub unsafe extern "C" fn copy(to: *mut u64, from: *const u64, words: usize) -> i64 {
    // SAFETY: the caller's promise.
    unsafe { std::ptr::copy(from, to, words) };
    0
}

/// # Safety
///
/// The run of words is valid.
pub unsafe extern "C" fn zero(address: *mut u64, words: usize) -> i64 {
    // SAFETY: the caller's promise.
    unsafe { address.write_bytes(0, words) };
    0
}

/// The index of a key among sorted ones, or -1.
pub unsafe extern "C" fn rank(keys: *const u64, count: usize, key: u64) -> i64 {
    // SAFETY: the caller's promise.
    let keys = unsafe { std::slice::from_raw_parts(keys, count) };
    keys.binary_search(&key).map_or(-1, |place| place as i64)
}

/// The registers are those of a running routine, which has stored its [`Register::Top`], and the state is one of its
/// game.
pub unsafe extern "C" fn stuck(registers: &mut Registers, state: *const u64) -> i64 {
    if registers[Register::Stuck] < 0 {
        // SAFETY: `Routines::attempt` points this register at the routines, which it borrows while they run.
        let routines = unsafe { &*(registers[Register::Routines] as *const Routines) };
        // SAFETY: the caller's promise.
        let state = unsafe { std::slice::from_raw_parts(state, routines.words()) };
        registers[Register::Stuck] = Runner::new(routines, registers).is_stuck(state).map_or(BAILED, i64::from);
    }
    registers[Register::Stuck]
}

/// The registers and both states are as for [`stuck`].
pub unsafe extern "C" fn repetitions(
    registers: &mut Registers,
    now: *const u64,
    before: *const u64,
    term: usize,
) -> i64 {
    // SAFETY: `Routines::attempt` points this register at the routines, which it borrows while they run.
    let routines = unsafe { &*(registers[Register::Routines] as *const Routines) };
    // SAFETY: the caller's promise.
    let [now, before] = [now, before].map(|state| unsafe { std::slice::from_raw_parts(state, routines.words()) });
    Runner::new(routines, registers).repetitions(term, now, before).map_or(BAILED, i64::from)
}

/// # Safety
///
/// The run of words is valid.
pub unsafe extern "C" fn spell_words(registers: &mut Registers, words: *const u64, count: usize) -> i64 {
    // SAFETY: the caller's promise.
    registers.spelled().words.extend_from_slice(unsafe { std::slice::from_raw_parts(words, count) });
    0
}

pub extern "C" fn spell_fraction(registers: &mut Registers, numerator: i64, denominator: i64) -> i64 {
    Value::from(rational([numerator, denominator])).spell(&Type::Rational, &mut registers.spelled().words);
    0
}

/// Makes a [`Reveal`] of the words since the last one.
pub extern "C" fn end_reveal(registers: &mut Registers, audience: u64, acting: usize) -> i64 {
    let spelled = registers.spelled();
    spelled.reveals.push(Reveal { end: spelled.words.len(), audience, acting });
    0
}

/// Notes what a player earns, if that is wanted.
pub extern "C" fn earn(registers: &mut Registers, player: usize, numerator: i64, denominator: i64) -> i64 {
    if registers[Register::Earns] != 0 {
        registers.spelled().earned.push((player, [numerator, denominator]));
    }
    0
}

/// -1, 0 or 1, as `p/q` is less than, equal to or greater than `r/s`.
pub extern "C" fn order_fractions(p: i64, q: i64, r: i64, s: i64) -> i64 {
    product(p, s).cmp(&product(r, q)) as i64
}

/// Each operation on `p/q` and `r/s` returns 0 if it fails or its result does not fit, and otherwise 1.
pub extern "C" fn add_fractions(p: i64, q: i64, r: i64, s: i64, result: &mut [i64; 2]) -> i64 {
    reduce(product(p, s) + product(r, q), product(q, s), result)
}

pub extern "C" fn subtract_fractions(p: i64, q: i64, r: i64, s: i64, result: &mut [i64; 2]) -> i64 {
    reduce(product(p, s) - product(r, q), product(q, s), result)
}

pub extern "C" fn multiply_fractions(p: i64, q: i64, r: i64, s: i64, result: &mut [i64; 2]) -> i64 {
    reduce(product(p, r), product(q, s), result)
}

pub extern "C" fn divide_fractions(p: i64, q: i64, r: i64, s: i64, result: &mut [i64; 2]) -> i64 {
    reduce(product(p, s), product(q, r), result)
}

pub extern "C" fn quotient_of_fractions(p: i64, q: i64, r: i64, s: i64, result: &mut [i64; 2]) -> i64 {
    floor(product(p, s), product(q, r)).map_or(0, |quotient| reduce(quotient, 1, result))
}

pub extern "C" fn remainder_of_fractions(p: i64, q: i64, r: i64, s: i64, result: &mut [i64; 2]) -> i64 {
    let (dividend, divisor) = (product(p, s), product(q, r));
    floor(dividend, divisor).map_or(0, |quotient| reduce(dividend - quotient * divisor, product(q, s), result))
}

fn product(a: i64, b: i64) -> i128 {
    i128::from(a) * i128::from(b)
}

fn floor(dividend: i128, divisor: i128) -> Option<i128> {
    (dividend * divisor.signum()).checked_div_euclid(divisor.abs())
}

fn reduce(numerator: i128, denominator: i128, result: &mut [i64; 2]) -> i64 {
    if denominator == 0 {
        return 0;
    }
    let mut common = numerator.abs();
    let mut rest = denominator.abs();
    while rest != 0 {
        (common, rest) = (rest, common % rest);
    }
    let common = common * denominator.signum();
    let (Ok(numerator), Ok(denominator)) = ((numerator / common).try_into(), (denominator / common).try_into()) else {
        return 0;
    };
    *result = [numerator, denominator];
    1
}
