//! The native methods of a reader that keeps its table in memory.

use std::time::Duration;

use flink_row::FlinkRows;
use fluss_reader::{Readiness, parse_descriptor};
use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass};
use jni::sys::{jint, jlong};

use crate::READERS;
use crate::guard::{guarded, on_deep_stack};

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_startCache<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    reader: jlong,
    descriptor: JByteArray<'a>,
) {
    guarded(env, |env| {
        let (reader, descriptor) = (READERS.get(reader)?, env.convert_byte_array(&descriptor)?);
        Ok(on_deep_stack(|| {
            reader.start_cache(0, parse_descriptor(&descriptor)?, |it| {
                Box::new(FlinkRows::new(it))
            })
        })?)
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_cacheReadiness(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    reader: jlong,
    waited_nanos: jlong,
) -> jint {
    let waited = Duration::from_nanos(waited_nanos.try_into().unwrap_or(0));
    guarded(env, |_| {
        Ok(match READERS.get(reader)?.cache()?.readiness(waited) {
            Readiness::Loading => 0,
            Readiness::Ready => 1,
            Readiness::Stalled => 2,
        })
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_lookUp<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    reader: jlong,
    partition_and_key: JByteArray<'a>,
    key_start: jint,
) -> JByteArray<'a> {
    guarded(env, |env| {
        let bytes = env.convert_byte_array(&partition_and_key)?;
        let (partition, key) = bytes.split_at(key_start as usize);
        Ok(
            match READERS.get(reader)?.cache()?.look_up(partition, key) {
                Some(rows) => env.byte_array_from_slice(&rows)?,
                None => JByteArray::default(),
            },
        )
    })
}
