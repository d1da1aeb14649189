//! The native methods of `io.flussnative.flink.jni.Jni`, which documents them.
//! They only convert and call.

mod clients;
mod export;
mod files;
mod guard;
mod lookup;
mod memory;
mod registry;
mod results;
mod sink;

use std::sync::Arc;
use std::time::Duration;

use flink_row::FlinkRows;
use fluss_core::{BatchEncoder, Unencoded};
use fluss_reader::{HostFiles, Reader, ReaderDescriptor, parse_descriptor};
use jni::EnvUnowned;
use jni::objects::{JByteArray, JByteBuffer, JClass, JObject};
use jni::sys::{jboolean, jint, jlong};

use crate::guard::{guarded, on_deep_stack};
use crate::registry::Registry;

static READERS: Registry<Arc<Reader>> = Registry::new();

/// Raised, here and in `Jni`, whenever a native method or what it passes changes.
const INTERFACE_VERSION: jint = 10;

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_interfaceVersion(
    _: EnvUnowned<'_>,
    _: JClass<'_>,
) -> jint {
    INTERFACE_VERSION
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_open<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    descriptor: JByteArray<'a>,
    binary_rows: jboolean,
) -> jlong {
    guarded(env, |env| {
        let descriptor = env.convert_byte_array(&descriptor)?;
        let reader = on_deep_stack(|| {
            let ReaderDescriptor {
                job_id,
                client,
                scan,
            } = parse_descriptor(&descriptor)?;
            let encoder: Box<dyn BatchEncoder> = if binary_rows {
                Box::new(FlinkRows::new(scan.plan.output_columns()?))
            } else {
                Box::new(Unencoded)
            };
            let options = scan
                .options
                .storage
                .settings
                .iter()
                .chain(&scan.options.lake_catalog);
            let host = HostFiles::new(
                options
                    .map(|(name, it)| (name.clone(), it.clone()))
                    .collect(),
            );
            Reader::open(
                clients::client_for(job_id, client),
                scan,
                encoder,
                Some(host.into()),
            )
        })?;
        Ok(READERS.insert(Arc::new(reader)))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_addSplit<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    reader: jlong,
    id: jlong,
    split: JByteArray<'a>,
) {
    guarded(env, |env| {
        let (reader, split) = (READERS.get(reader)?, env.convert_byte_array(&split)?);
        Ok(on_deep_stack(|| {
            reader.add_split(id, parse_descriptor(&split)?)
        })?)
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_removeSplit(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    reader: jlong,
    id: jlong,
) {
    guarded(env, |_| {
        READERS.get(reader)?.remove_split(id);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_await(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    reader: jlong,
    timeout_millis: jlong,
) -> jboolean {
    let timeout = Duration::from_millis(timeout_millis.try_into().unwrap_or(0));
    guarded(env, |_| {
        Ok(READERS.get(reader).is_ok_and(|it| it.wait(timeout)))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_poll<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    reader: jlong,
    out: JObject<'a>,
) -> jboolean {
    guarded(env, |env| match READERS.get(reader)?.poll() {
        Some(event) => results::write_event(env, &out, event).map(|()| true),
        None => Ok(false),
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_view<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    address: jlong,
    length: jint,
) -> JByteBuffer<'a> {
    guarded(env, |env| {
        let start = std::ptr::with_exposed_provenance_mut(address as usize);
        // SAFETY: `CArray` asks only for memory of an exported batch, reads it, and drops the buffer
        // before it releases the batch. Making the buffer touches no memory.
        Ok(unsafe { env.new_direct_byte_buffer(start, length.try_into().unwrap_or(0)) }?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_release(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    batch_handle: jlong,
) {
    guarded(env, |_| {
        export::release(batch_handle);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_takeActivity<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    reader: jlong,
    out: JObject<'a>,
) {
    guarded(env, |env| {
        Ok(results::write_activity(env, &out, &*READERS.get(reader)?)?)
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_close(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    reader: jlong,
) {
    guarded(env, |_| {
        if let Some(reader) = READERS.remove(reader) {
            reader.close();
            drop(reader);
            if READERS.len() == 0 {
                memory::return_to_the_system();
            }
        }
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_jni_Jni_usage<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    out: JObject<'a>,
) {
    guarded(env, |env| Ok(results::write_usage(env, &out)?));
}
