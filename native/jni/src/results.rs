//! Fills in the Java objects by which native methods return several values. Fields go by name, so
//! one that Java lacks is an exception, and never a wrong value.

use fluss_reader::{Content, Ending, Event, Lag, LookupCache, Reader};
use jni::errors::Result;
use jni::objects::{JObject, JValue};
use jni::strings::JNIStr;
use jni::{Env, jni_sig, jni_str};

use crate::export;
use crate::guard::Failure;

/// The constants of Java's `Event`.
#[derive(Clone, Copy)]
enum EventKind {
    LogRows = 1,
    StateRows = 2,
    Finished = 3,
    PartitionDropped = 4,
    HandOver = 5,
    Warning = 6,
    Info = 7,
    Debug = 8,
    Behind = 9,
    CaughtUp = 10,
}

/// Fails with the split's error, if that is what the event holds.
pub(crate) fn write_event(
    env: &mut Env<'_>,
    out: &JObject<'_>,
    event: Event,
) -> std::result::Result<(), Failure> {
    let (kind, text) = match &event.content {
        Content::Rows(batch, _) if batch.log.is_some() => (EventKind::LogRows, None),
        Content::Rows(..) => (EventKind::StateRows, None),
        Content::Lag(Lag::Behind) => (EventKind::Behind, None),
        Content::Lag(Lag::CaughtUp { next_offset }) => {
            set_longs(env, out, &[(jni_str!("nextOffset"), *next_offset)])?;
            (EventKind::CaughtUp, None)
        }
        Content::Warning(text) => (EventKind::Warning, Some(text.clone())),
        Content::Info(text) => (EventKind::Info, Some(text.clone())),
        Content::Debug(text) => (EventKind::Debug, Some(text.clone())),
        Content::End(ending) => match ending.clone()? {
            Ending::Finished => (EventKind::Finished, None),
            Ending::PartitionDropped => (EventKind::PartitionDropped, None),
            Ending::HandOver(reason) => (EventKind::HandOver, Some(reason.to_string())),
        },
    };
    env.set_field(
        out,
        jni_str!("kind"),
        jni_sig!("I"),
        JValue::Int(kind as i32),
    )?;
    set_longs(env, out, &[(jni_str!("splitId"), event.split)])?;
    if let Some(text) = text {
        set_text(env, out, jni_str!("text"), &text)?;
    }
    if let Content::Rows(batch, reservation) = event.content {
        if let Some(log) = &batch.log {
            set_longs(
                env,
                out,
                &[
                    (jni_str!("nextOffset"), log.next_offset),
                    (jni_str!("highWatermark"), log.high_watermark),
                ],
            )?;
        }
        let (batch_handle, address) = export::export(batch, reservation)?;
        set_longs(
            env,
            out,
            &[
                (jni_str!("droppedRows"), event.dropped_rows as i64),
                (jni_str!("batchHandle"), batch_handle),
                (jni_str!("address"), address),
            ],
        )
        .inspect_err(|_| export::release(batch_handle))?;
    }
    Ok(())
}

pub(crate) fn write_activity(env: &mut Env<'_>, out: &JObject<'_>, reader: &Reader) -> Result<()> {
    let activity = reader.take_activity();
    let cache = reader.cache().map(LookupCache::figures).unwrap_or_default();
    let figures = [
        (jni_str!("cachedRows"), cache.rows as i64),
        (jni_str!("cachedBytes"), cache.bytes as i64),
        (jni_str!("pendingChanges"), cache.pending_changes),
        (
            jni_str!("stalenessMillis"),
            cache.staleness.as_millis() as i64,
        ),
        (jni_str!("cpuNanos"), reader.cpu_time().as_nanos() as i64),
        (jni_str!("bytesHeld"), reader.bytes_held() as i64),
        (
            jni_str!("waitingFileRequests"),
            reader
                .host_files()
                .is_some_and(|it| it.has_request())
                .into(),
        ),
        (jni_str!("fetchRequests"), activity.fetch_requests as i64),
        (jni_str!("fetchedBytes"), activity.fetched_bytes as i64),
        (
            jni_str!("lastFetchLatencyMillis"),
            activity.last_fetch_latency.as_millis() as i64,
        ),
        (jni_str!("remoteRequests"), activity.remote_requests as i64),
        (jni_str!("remoteBytes"), activity.remote_bytes as i64),
        (jni_str!("remoteFailures"), activity.remote_failures as i64),
    ];
    set_longs(env, out, &figures)?;
    let sizes: Vec<_> = activity.reply_sizes.iter().map(|it| *it as i64).collect();
    let array = env.new_long_array(sizes.len())?;
    array.set_region(env, 0, &sizes)?;
    env.set_field(
        out,
        jni_str!("replySizes"),
        jni_sig!("[J"),
        JValue::Object(&array),
    )
}

pub(crate) fn write_usage(env: &mut Env<'_>, out: &JObject<'_>) -> Result<()> {
    let figures = [
        (jni_str!("liveReaders"), fluss_reader::live_readers() as i64),
        (jni_str!("liveEncoders"), crate::sink::ENCODERS.len() as i64),
        (jni_str!("liveBatches"), export::live_batches()),
        (jni_str!("bytesHeld"), fluss_core::bytes_held() as i64),
    ];
    set_longs(env, out, &figures)
}

pub(crate) fn set_text(
    env: &mut Env<'_>,
    out: &JObject<'_>,
    name: &JNIStr,
    text: &str,
) -> Result<()> {
    let text = env.new_string(text)?;
    env.set_field(
        out,
        name,
        jni_sig!("Ljava/lang/String;"),
        JValue::Object(&text),
    )
}

pub(crate) fn set_longs(
    env: &mut Env<'_>,
    out: &JObject<'_>,
    fields: &[(&JNIStr, i64)],
) -> Result<()> {
    let mut fields = fields.iter();
    fields
        .try_for_each(|(name, value)| env.set_field(out, name, jni_sig!("J"), JValue::Long(*value)))
}
