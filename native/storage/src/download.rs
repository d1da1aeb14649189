//! One request to an object store for a range of a file.

use std::ops::Range;

use futures::TryStreamExt;
use opendal_core::{Error, ErrorKind, Operator, Result};

/// Appends `range` to `bytes`. What arrives before an error stays, so the next request resumes.
pub(crate) async fn download(
    operator: Operator,
    key: &str,
    range: Range<u64>,
    bytes: &mut Vec<u8>,
) -> Result<()> {
    let (start, end) = (
        bytes.len(),
        bytes.len() + (range.end - range.start) as usize,
    );
    let reader = operator.reader(key).await?;
    let mut pieces = reader.into_stream(range.clone()).await?;
    let ended = loop {
        match pieces.try_next().await {
            Ok(Some(piece)) if bytes.len() + piece.len() > end => {
                bytes.truncate(start);
                let problem = "the store sent more than the range asked for";
                return Err(Error::new(ErrorKind::Unexpected, problem));
            }
            Ok(Some(piece)) => piece.for_each(|part| bytes.extend_from_slice(&part)),
            Ok(None) if bytes.len() == end => return Ok(()),
            Ok(None) => break Error::new(ErrorKind::Unexpected, "the answer ended early"),
            Err(error) => break error,
        }
    };
    // Services report a short file in many ways, so ask for its size.
    if ended.kind() == ErrorKind::Unexpected
        && !ended.is_temporary()
        && (operator.stat(key).await).is_ok_and(|it| it.content_length() < range.end)
    {
        return Err(Error::new(ErrorKind::RangeNotSatisfied, ""));
    }
    Err(ended)
}
