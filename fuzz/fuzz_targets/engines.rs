//! Hands libFuzzer's inputs to `ludex_harness::engines`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ludex_harness::engines(bytes));

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], length: usize, most: usize, seed: u32| {
    ludex_harness::mutate(bytes, length, most, seed)
        .unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(bytes, length, most))
});
