//! Hands libFuzzer's inputs to `ludex_harness::store`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ludex_harness::store(bytes));
