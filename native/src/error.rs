//! The one error type of the reader.

use std::fmt::Display;

/// Shorthand for results that fail with [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong, for callers that must decide what to do about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The log no longer holds, or does not yet hold, the offset asked for.
    OffsetOutOfRange,
    /// Authentication or authorization failed.
    Denied,
    /// Stored or received bytes break their format.
    Corrupt,
    /// Well-formed input that this reader does not know.
    Unsupported,
    /// The table was dropped, and perhaps made again.
    TableGone,
    /// The table's columns are not those that the scan was planned for.
    SchemaMismatch,
    /// A deadline passed.
    Timeout,
    /// A server cannot be reached, or cannot serve the bucket for now.
    Unavailable,
    /// Remote storage failed.
    Storage,
    /// The local disk does not take a log's tail.
    Spill,
    /// A file is not, or no longer, where the table's metadata says.
    MissingFile,
    /// The log since a snapshot is too long to be merged with it.
    SnapshotTooStale,
    /// A server reported some other error.
    Server,
    /// The caller passed something invalid.
    InvalidArgument,
    /// A fault in this library.
    Internal,
}

/// A failure, with the places it passed through in front of its cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    server_code: Option<i32>,
    message: String,
}

impl Error {
    /// An error of the given kind.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self {
            kind,
            server_code: None,
            message: message.to_string(),
        }
    }

    pub(crate) fn corrupt(message: impl Display) -> Self {
        Self::new(ErrorKind::Corrupt, message)
    }

    pub(crate) fn unsupported(message: impl Display) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn unavailable(message: impl Display) -> Self {
        Self::new(ErrorKind::Unavailable, message)
    }

    /// A fault in this library.
    pub fn internal(message: impl Display) -> Self {
        Self::new(ErrorKind::Internal, message)
    }

    /// Turns the payload of a caught panic into an error.
    pub fn from_panic(payload: &(dyn std::any::Any + Send)) -> Self {
        let text = payload
            .downcast_ref::<&str>()
            .copied()
            .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
            .unwrap_or("no message");
        Self::internal(format!("the native reader panicked: {text}"))
    }

    pub(crate) fn with_server_code(mut self, code: i32) -> Self {
        self.server_code = Some(code);
        self
    }

    /// Names the place where the error happened.
    #[must_use]
    pub fn at(mut self, place: impl Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Fluss's error code, if a server answered with this error.
    pub fn server_code(&self) -> Option<i32> {
        self.server_code
    }

    /// Whether the same call may well succeed later.
    pub fn is_retryable(&self) -> bool {
        matches!(self.kind, ErrorKind::Timeout | ErrorKind::Unavailable)
    }
}
