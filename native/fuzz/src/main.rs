//! Gives libFuzzer's inputs to the decoder that `FUZZ_TARGET` names.

#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("FUZZ_TARGET").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    match TARGET.as_str() {
        "log" => _ = fluss_fuzz::log(input),
        "sst" => _ = fluss_fuzz::sst(input),
        "split" => _ = fluss_fuzz::split(input),
        other => unreachable!("FUZZ_TARGET is `{other}`, and must be log, sst or split"),
    }
});
