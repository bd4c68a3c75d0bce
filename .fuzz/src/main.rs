//! One libFuzzer binary for all targets. `FUZZ_TARGET` picks one, which writes its files to the current folder.

#![no_main]

mod mutate;
mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    let (_, target) = targets::ALL.iter().find(|(known, _)| *known == name).expect("`FUZZ_TARGET` names a target");
    *target
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| TARGET(data));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let Some(text) = str::from_utf8(&data[..size]).ok().and_then(|text| mutate::by_parts(text, seed)) else {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    };
    let size = text.len().min(max_size);
    data[..size].copy_from_slice(&text.as_bytes()[..size]);
    size
});
