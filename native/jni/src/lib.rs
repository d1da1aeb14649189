//! The native methods of `io.flussnative.flink.bridge.Jni`, which documents them.
//! They only convert and call.

mod export;
mod guard;
mod memory;
mod registry;

use std::sync::Arc;
use std::time::Duration;

use flink_row::FlinkRows;
use fluss_reader::{Columns, Content, Ending, Reader, ScanSpec, Shaper, parse_descriptor};
use jni::objects::{JByteArray, JByteBuffer, JClass, JLongArray, JString};
use jni::sys::{jboolean, jint, jlong};
use jni::{Env, EnvUnowned};

use crate::guard::{Failure, guarded, on_deep_stack};
use crate::registry::Registry;

static READERS: Registry<Arc<Reader>> = Registry::new();

/// Raised, here and in `Jni`, whenever a native method or what it passes changes.
const INTERFACE_VERSION: jint = 1;

/// The event kinds of `Jni.poll`.
const NOTHING: i64 = 0;
const LOG_ROWS: i64 = 1;
const WARNING: i64 = 2;
const FINISHED: i64 = 3;
const PARTITION_DROPPED: i64 = 4;
const HAND_OVER: i64 = 5;
const STATE_ROWS: i64 = 6;

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_bridge_Jni_interfaceVersion(
    _: EnvUnowned<'_>,
    _: JClass<'_>,
) -> jint {
    INTERFACE_VERSION
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_bridge_Jni_open<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    scan: JByteArray<'a>,
    binary_rows: jboolean,
) -> jlong {
    guarded(env, |env| {
        let scan = env.convert_byte_array(&scan)?;
        let reader = on_deep_stack(|| {
            let scan: ScanSpec = parse_descriptor(&scan)?;
            let shaper: Box<dyn Shaper> = if binary_rows {
                Box::new(FlinkRows::new(scan.output_columns()?))
            } else {
                Box::new(Columns)
            };
            Reader::open(scan, shaper)
        })?;
        Ok(READERS.insert(Arc::new(reader)))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_bridge_Jni_addSplit<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    reader: jlong,
    id: jlong,
    split: JByteArray<'a>,
) {
    guarded(env, |env| {
        let split = parse_descriptor(&env.convert_byte_array(&split)?)?;
        Ok(READERS.get(reader)?.add_split(id, split)?)
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_bridge_Jni_removeSplit(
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
extern "system" fn Java_io_flussnative_flink_bridge_Jni_await(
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
extern "system" fn Java_io_flussnative_flink_bridge_Jni_poll<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    reader: jlong,
    out: JLongArray<'a>,
) -> JString<'a> {
    guarded(env, |env| {
        let Some(event) = READERS.get(reader)?.poll() else {
            out.set_region(env, 0, &[NOTHING])?;
            return Ok(JString::default());
        };
        let (kind, text) = match event.content {
            Content::Rows(batch, reservation) => {
                let (kind, next, end) = match &batch.log {
                    Some(log) => (LOG_ROWS, log.next_offset, log.high_watermark),
                    None => (STATE_ROWS, 0, 0),
                };
                let (loan, address) = export::lend(batch, reservation)?;
                out.set_region(env, 0, &[kind, event.split, loan, address, next, end])
                    .inspect_err(|_| export::give_back(loan))?;
                return Ok(JString::default());
            }
            Content::Warning(error) => (WARNING, error.to_string()),
            Content::End(ending) => match ending? {
                Ending::Finished => (FINISHED, String::new()),
                Ending::PartitionDropped => (PARTITION_DROPPED, String::new()),
                Ending::HandOver(reason) => (HAND_OVER, reason.to_string()),
            },
        };
        out.set_region(env, 0, &[kind, event.split])?;
        Ok(env.new_string(text)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_bridge_Jni_view<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    address: jlong,
    length: jint,
) -> JByteBuffer<'a> {
    guarded(env, |env| {
        let start = std::ptr::with_exposed_provenance_mut(address as usize);
        // SAFETY: `CArray` asks only for memory of a batch on loan, reads it, and drops the buffer
        // before the loan ends. Making the buffer touches no memory.
        Ok(unsafe { env.new_direct_byte_buffer(start, length.try_into().unwrap_or(0)) }?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_bridge_Jni_release(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    loan: jlong,
) {
    guarded(env, |_| {
        export::give_back(loan);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_bridge_Jni_takeActivity<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    reader: jlong,
) -> JLongArray<'a> {
    guarded(env, |env| {
        let reader = READERS.get(reader)?;
        let activity = reader.take_activity();
        let mut figures = vec![
            reader.bytes_held() as i64,
            activity.fetch_requests as i64,
            activity.fetched_bytes as i64,
            activity.last_fetch_latency.as_millis() as i64,
            activity.remote_requests as i64,
            activity.remote_bytes as i64,
            activity.remote_failures as i64,
        ];
        figures.extend(activity.reply_sizes.iter().map(|size| *size as i64));
        long_array(env, &figures)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_flussnative_flink_bridge_Jni_close(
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
extern "system" fn Java_io_flussnative_flink_bridge_Jni_diagnostics<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
) -> JLongArray<'a> {
    guarded(env, |env| {
        let figures = [
            fluss_reader::live_readers() as i64,
            export::open_loans(),
            fluss_reader::bytes_held() as i64,
            export::rows_lent(),
        ];
        long_array(env, &figures)
    })
}

fn long_array<'a>(env: &mut Env<'a>, values: &[i64]) -> Result<JLongArray<'a>, Failure> {
    let array = env.new_long_array(values.len())?;
    array.set_region(env, 0, values)?;
    Ok(array)
}
