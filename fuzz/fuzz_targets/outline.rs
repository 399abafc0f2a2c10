//! Hands libFuzzer's inputs to `ludex_harness::outline`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ludex_harness::outline(bytes));
