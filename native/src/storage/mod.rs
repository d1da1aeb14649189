//! Ranged reads of the files that Fluss keeps in remote storage: local disks, S3 and OSS.
//!
//! An error of kind `Unsupported` means that stock code may well read what this layer cannot.

mod failure;
mod local;
mod location;
mod settings;
mod stores;
#[cfg(test)]
mod tests;
mod token;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures::TryStreamExt;
use opendal_core::Operator;
use tokio::time::timeout;

use self::failure::Failure;
use self::location::{Location, Service};
use self::stores::Stores;
pub(crate) use self::token::{TokenSource, tokens_from};
use crate::backoff::Backoff;
use crate::error::{Error, ErrorKind, Result};
use crate::spec::StorageOptions;
use crate::stats::Stats;

/// A read is given up once it has failed, without progress, for this many request timeouts.
const PATIENCE_IN_TIMEOUTS: u32 = 2;
/// Less than this from one request is no progress, so that a trickle cannot hold a read for ever.
const PROGRESS_BYTES: usize = 64 << 10;

/// A reader's access to storage. Clones share connections and tokens. Dropping a call cancels it.
#[derive(Clone)]
pub(crate) struct Storage {
    stores: Arc<Stores>,
    request_timeout: Duration,
    stats: Arc<Stats>,
}

impl Storage {
    /// Connects to nothing, and asks for no token, before the first call that needs it.
    pub fn new(
        options: StorageOptions,
        request_timeout: Duration,
        tokens: TokenSource,
        stats: Arc<Stats>,
    ) -> Self {
        Self {
            request_timeout,
            stores: Arc::new(Stores::new(options, request_timeout, tokens)),
            stats,
        }
    }

    /// For stores that the servers issue no tokens for, so that the settings must hold keys.
    pub fn without_tokens(
        options: StorageOptions,
        request_timeout: Duration,
        stats: Arc<Stats>,
    ) -> Self {
        let refusal = || Error::unsupported("the options hold no access key for this store");
        let tokens: TokenSource = Box::new(move || Box::pin(async move { Err(refusal()) }));
        Self::new(options, request_timeout, tokens, stats)
    }

    pub fn is_local(path: &str) -> bool {
        Location::parse(path).is_ok_and(|it| it.service == Service::Local)
    }

    /// The size of the file at `path`, which is written as Fluss's servers write it.
    pub async fn size(&self, path: &str) -> Result<u64> {
        let sized = async {
            let mut call = Call::new(self, path)?;
            let key = call.location.key;
            loop {
                let stat = |operator: Operator| async move { operator.stat(key).await };
                if let Some(metadata) = call.attempt(stat).await? {
                    return Ok(metadata.content_length());
                }
            }
        };
        sized.await.map_err(|error: Error| error.at(path))
    }

    /// Exactly the bytes in `range`. A file that ends sooner is `Corrupt`. The caller answers for
    /// the size of the range, which is allocated at once.
    pub async fn read(&self, path: &str, range: Range<u64>) -> Result<Vec<u8>> {
        let place = format!("{path}, bytes {} to {}", range.start, range.end);
        let read = self.read_range(path, range).await;
        read.map_err(|error| error.at(place))
    }

    async fn read_range(&self, path: &str, range: Range<u64>) -> Result<Vec<u8>> {
        let mut call = Call::new(self, path)?;
        let length = range.end.saturating_sub(range.start) as usize;
        let key = call.location.key;
        while call.location.service == Service::Local {
            if let Some(bytes) = call.attempt(|_| local::read(key, range.clone())).await? {
                self.stats.record_remote_bytes(length);
                return Ok(bytes);
            }
        }
        let (mut bytes, mut progress) = (Vec::new(), 0);
        bytes.try_reserve_exact(length).map_err(Error::internal)?;
        while bytes.len() < length {
            if bytes.len() >= progress + PROGRESS_BYTES {
                progress = bytes.len();
                call.restart_patience();
            }
            let rest = range.start + bytes.len() as u64..range.end;
            call.attempt(|operator| download(operator, key, rest, &mut bytes))
                .await?;
        }
        self.stats.record_remote_bytes(length);
        Ok(bytes)
    }
}

#[cfg(test)]
impl Storage {
    pub fn of_local_files() -> Self {
        let tokens: TokenSource = Box::new(|| panic!("local files need no token"));
        let timeout = Duration::from_secs(60);
        Self::new(StorageOptions::default(), timeout, tokens, Arc::default())
    }

    pub fn take_activity(&self) -> crate::stats::Activity {
        self.stats.take()
    }
}

/// Appends `range` to `bytes`. What arrives before an error stays, so the next request resumes.
async fn download(
    operator: Operator,
    key: &str,
    range: Range<u64>,
    bytes: &mut Vec<u8>,
) -> opendal_core::Result<()> {
    use opendal_core::{Error, ErrorKind};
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

/// The attempts at one operation.
struct Call<'a> {
    storage: &'a Storage,
    location: Location<'a>,
    backoff: Backoff,
    token_replaced: bool,
}

impl<'a> Call<'a> {
    fn new(storage: &'a Storage, path: &'a str) -> Result<Self> {
        Ok(Self {
            storage,
            location: Location::parse(path)?,
            backoff: Backoff::default(),
            token_replaced: false,
        })
    }

    fn restart_patience(&mut self) {
        self.backoff = Backoff::default();
        self.token_replaced = false;
    }

    /// Makes one request. `None` means that it failed and that it is time to try again.
    async fn attempt<T, F: Future<Output = opendal_core::Result<T>>>(
        &mut self,
        request: impl FnOnce(Operator) -> F,
    ) -> Result<Option<T>> {
        let storage = self.storage;
        storage.stats.record_remote_request();
        let attempt = async {
            let store = storage.stores.get(&self.location).await;
            let store = store.map_err(Failure::from)?;
            match request(store.operator.clone()).await {
                Ok(answer) => Ok((answer, store)),
                Err(error) => Err(Failure::of_request(&error, &store)),
            }
        };
        let failure = match timeout(storage.request_timeout, attempt).await {
            Ok(Ok((answer, store))) => {
                store.note_success();
                return Ok(Some(answer));
            }
            Ok(Err(failure)) => failure,
            Err(_) => Failure::Passing(self.timed_out()),
        };
        storage.stats.record_remote_failure();
        self.recover(failure).await.map(|()| None)
    }

    fn timed_out(&self) -> Error {
        let limit = self.storage.request_timeout;
        let awaited = match self.storage.stores.awaits_token() {
            true => "no storage token was issued",
            false => "the store did not answer in full",
        };
        Error::new(ErrorKind::Timeout, format!("{awaited} within {limit:?}"))
    }

    async fn recover(&mut self, failure: Failure) -> Result<()> {
        let patience = self.storage.request_timeout * PATIENCE_IN_TIMEOUTS;
        match failure {
            Failure::Refused {
                token: Some(token), ..
            } if !self.token_replaced => {
                self.token_replaced = true;
                self.storage.stores.discard(&token).await;
                Ok(())
            }
            Failure::Final(error) | Failure::Refused { error, .. } => Err(error),
            // The kind is not a retryable one, so that callers do not start all over.
            Failure::Passing(error) if self.backoff.failing_for() >= patience => {
                let message = format!("gave up after repeated attempts: {error}");
                Err(Error::new(ErrorKind::Storage, message))
            }
            Failure::Passing(_) => {
                self.backoff.pause().await;
                Ok(())
            }
        }
    }
}
