//! Hands libFuzzer's inputs to the target that `FUZZ_TARGET` names. `fuzz/run` builds and starts this.

#![no_main]

use std::sync::LazyLock;

type Check = fn(&[u8]);

/// The target, and whether it mutates by tokens so that most inputs parse.
static TARGET: LazyLock<(Check, bool)> = LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
    Ok("engines") => (ludex_fuzz::engines, true),
    Ok("formatter") => (ludex_fuzz::formatter, true),
    Ok("gambit") => (ludex_fuzz::gambit, false),
    Ok("outline") => (ludex_fuzz::outline, false),
    Ok("parser") => (ludex_fuzz::parser, false),
    Ok("pgsolver") => (ludex_fuzz::pgsolver, false),
    Ok("script") => (ludex_fuzz::script, true),
    Ok("spreadsheet") => (ludex_fuzz::spreadsheet, false),
    Ok("store") => (ludex_fuzz::store, false),
    other => panic!("FUZZ_TARGET names no target: {other:?}"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET.0(bytes));

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], length: usize, most: usize, seed: u32| {
    let by_tokens = TARGET.1.then(|| ludex_fuzz::mutate(bytes, length, most, seed)).flatten();
    by_tokens.unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(bytes, length, most))
});
