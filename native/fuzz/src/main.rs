//! Gives libFuzzer's inputs to the decoder that `FUZZ_TARGET` names.

#![no_main]

use std::sync::LazyLock;

use flink_row::FlinkRows;
use fluss_reader::{Shaper, fuzzing};

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("FUZZ_TARGET").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    match TARGET.as_str() {
        "log" => {
            _ = fuzzing::log(input, |columns, batch| {
                FlinkRows::new(columns.into()).shape(batch).map(drop)
            })
        }
        "sst" => _ = fuzzing::sst(input),
        "split" => _ = fuzzing::split(input),
        other => unreachable!("FUZZ_TARGET is `{other}`, and must be log, sst or split"),
    }
});
