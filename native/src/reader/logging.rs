//! Turns the `tracing` events of a reader's thread into events of its queue. Rust never calls Java,
//! so this is the only way by which they can reach Flink's log.

use std::io::{self, Write};
use std::sync::Arc;

use tracing::{Dispatch, Level, Metadata};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::layer::SubscriberExt;

use super::events::{Content, Queue};
use crate::LogLevel;

/// The events of other crates are left out, because they can quote a request with its credentials.
const OUR_CRATES: &str = "fluss_";

pub(super) fn into_queue(queue: Arc<Queue>, level: LogLevel) -> Dispatch {
    let level = match level {
        LogLevel::Warning => Level::WARN,
        LogLevel::Info => Level::INFO,
        LogLevel::Debug => Level::DEBUG,
    };
    let messages = tracing_subscriber::fmt()
        .without_time()
        .with_level(false)
        .with_target(false);
    let subscriber = messages
        .with_max_level(level)
        .with_writer(Lines(queue))
        .finish();
    Dispatch::new(subscriber.with(Targets::new().with_target(OUR_CRATES, level)))
}

struct Lines(Arc<Queue>);

/// It is written to once, with a whole message.
struct Line<'a>(&'a Queue, fn(String) -> Content);

impl<'a> MakeWriter<'a> for Lines {
    type Writer = Line<'a>;

    fn make_writer(&'a self) -> Line<'a> {
        Line(&self.0, Content::Warning)
    }

    fn make_writer_for(&'a self, event: &Metadata<'_>) -> Line<'a> {
        match *event.level() {
            Level::ERROR | Level::WARN => Line(&self.0, Content::Warning),
            Level::INFO => Line(&self.0, Content::Info),
            _ => Line(&self.0, Content::Debug),
        }
    }
}

impl Write for Line<'_> {
    fn write(&mut self, message: &[u8]) -> io::Result<usize> {
        let Self(queue, content) = self;
        queue.push_message(content(String::from_utf8_lossy(message).trim().into()));
        Ok(message.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
