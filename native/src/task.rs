//! Work that goes on beside its owner, on the same thread.

use tokio::task::JoinHandle;

use crate::error::{Error, Result};

/// Dropping it cancels the work.
pub(crate) struct Task<T>(JoinHandle<Result<T>>);

impl<T: Send + 'static> Task<T> {
    pub fn spawn(work: impl Future<Output = Result<T>> + Send + 'static) -> Self {
        Self(tokio::spawn(work))
    }

    pub async fn outcome(mut self) -> Result<T> {
        (&mut self.0).await.map_err(Error::internal)?
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.0.abort();
    }
}
