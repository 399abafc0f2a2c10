//! Hands libFuzzer's inputs to `ludex_harness::pgsolver`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ludex_harness::pgsolver(bytes));
