//! Hands libFuzzer's inputs to `ludex_harness::parser`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ludex_harness::parser(bytes));
