//! Local disks. A file is read straight into its buffer, where OpenDAL would copy each byte twice more.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use opendal_core::raw::new_std_io_error;
use opendal_core::{Error, ErrorKind, Operator, Result};
use opendal_service_fs::Fs;

/// It serves only to ask for a file's size.
pub(super) fn operator() -> Result<Operator> {
    Operator::new(Fs::default().root("/"))
}

/// `key` is the path without its first slash.
pub(crate) async fn read(key: &str, range: Range<u64>) -> Result<Vec<u8>> {
    let (path, length) = (format!("/{key}"), range.end.saturating_sub(range.start));
    // Allocated here, so that the thread that frees it is the one that reuses it.
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(length as usize)
        .map_err(unexpected)?;
    let read = move || -> io::Result<Vec<u8>> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(range.start))?;
        file.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    match tokio::task::spawn_blocking(read)
        .await
        .map_err(unexpected)?
    {
        Ok(bytes) if bytes.len() as u64 == length => Ok(bytes),
        Ok(_) => Err(Error::new(ErrorKind::RangeNotSatisfied, "")),
        Err(error) => Err(new_std_io_error(error)),
    }
}

fn unexpected(error: impl ToString) -> Error {
    Error::new(ErrorKind::Unexpected, error.to_string())
}
