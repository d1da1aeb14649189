//! The files that a server names for a range of remote log.

use std::ops::Range;
use std::sync::Arc;

use fluss_core::{Error, ErrorKind, Result};

use crate::rpc::messages::RemoteLog;

pub(super) struct Segment {
    pub path: Arc<str>,
    pub offsets: Range<i64>,
    /// The part of the file to read. It starts with a batch.
    pub bytes: Range<u64>,
}

/// The segments that hold `wanted`, up to the first gap. There is at least one, or `wanted` ends
/// before the log begins.
pub(super) fn segments_for(log: &RemoteLog, wanted: &Range<i64>) -> Result<Vec<Segment>> {
    let directory = log.directory.trim_end_matches('/');
    let earliest = log.segments.first().map_or(0, |it| it.start_offset);
    let mut covered = if wanted.start < 0 {
        earliest
    } else {
        wanted.start
    };
    let mut segments = Vec::new();
    for (index, listed) in log.segments.iter().enumerate() {
        if listed.start_offset > covered || covered >= wanted.end {
            break;
        }
        if listed.end_offset <= covered {
            continue;
        }
        let path = format!("{directory}/{}/{:020}.log", listed.id, listed.start_offset);
        let start = log.first_position.filter(|_| index == 0).unwrap_or(0);
        if !(0..listed.size).contains(&start) {
            let problem = format!("the server names byte {start} of {} bytes", listed.size);
            return Err(Error::corrupt(problem).at(path));
        }
        covered = listed.end_offset;
        segments.push(Segment {
            path: path.into(),
            offsets: listed.start_offset..listed.end_offset,
            bytes: start as u64..listed.size as u64,
        });
    }
    if segments.is_empty() && covered < wanted.end {
        let problem = format!("no remote segment in {directory} holds the offset");
        return Err(Error::new(ErrorKind::OffsetOutOfRange, problem));
    }
    Ok(segments)
}
