//! The native methods of a sink's encoder, which has no thread and works on that of its caller.

use std::sync::Arc;

use flink_row::RowReader;
use fluss_core::{Error, NamedType};
use fluss_formats::log::{Compression, PayloadEncoder};
use fluss_reader::parse_descriptor;
use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass};
use jni::sys::{jint, jlong};
use parking_lot::Mutex;
use serde::Deserialize;

use crate::guard::{guarded, on_deep_stack};
use crate::memory;
use crate::registry::Registry;

pub(crate) static ENCODERS: Registry<Arc<Mutex<Encoder>>> = Registry::new();

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EncoderDescriptor {
    columns: Vec<NamedType>,
    /// How many of the columns the rows have. The others were added after the job was planned.
    arity: usize,
    compression: Compression,
}

pub(crate) struct Encoder {
    rows: RowReader,
    encoder: PayloadEncoder,
    page: Vec<u8>,
    payload: Vec<u8>,
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_openEncoder<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    descriptor: JByteArray<'a>,
) -> jlong {
    guarded(env, |env| {
        let descriptor = env.convert_byte_array(&descriptor)?;
        let encoder = on_deep_stack(|| {
            let EncoderDescriptor {
                columns,
                arity,
                compression,
            } = parse_descriptor(&descriptor)?;
            Ok(Encoder {
                rows: RowReader::new(&columns, arity),
                encoder: PayloadEncoder::new(columns, compression)?,
                page: Vec::new(),
                payload: Vec::new(),
            })
        })?;
        Ok(ENCODERS.insert(Arc::new(Mutex::new(encoder))))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_addRows<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    encoder: jlong,
    page: JByteArray<'a>,
    length: jint,
) {
    guarded(env, |env| {
        let encoder = ENCODERS.get(encoder)?;
        let encoder = &mut *encoder.lock();
        encoder.page.resize(length.try_into().unwrap_or(0), 0);
        page.get_region(env, 0, bytemuck::cast_slice_mut(&mut encoder.page))?;
        Ok(encoder.rows.append(&encoder.page)?)
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_encode(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    encoder: jlong,
) -> jint {
    guarded(env, |_| {
        let encoder = ENCODERS.get(encoder)?;
        let Encoder {
            rows,
            encoder,
            payload,
            ..
        } = &mut *encoder.lock();
        encoder.encode(&rows.finish()?, payload)?;
        Ok(payload
            .len()
            .try_into()
            .map_err(|_| Error::invalid("a batch is larger than 2 GiB"))?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_copyPayload<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    encoder: jlong,
    start: jint,
    length: jint,
    target: JByteArray<'a>,
) {
    guarded(env, |env| {
        let encoder = ENCODERS.get(encoder)?;
        let payload = &encoder.lock().payload;
        Ok(target.set_region(
            env,
            0,
            bytemuck::cast_slice(&payload[start as usize..][..length as usize]),
        )?)
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_closeEncoder(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    encoder: jlong,
) {
    guarded(env, |_| {
        if ENCODERS.remove(encoder).is_some() && ENCODERS.len() == 0 {
            memory::return_to_the_system();
        }
        Ok(())
    });
}
