//! A primary-key table in memory, which follows its changelog and answers look-ups.
//!
//! A partition answers only while it is *confirmed*: not long ago the servers were asked where its
//! logs end, and every change up to there has been applied since. For any other partition, known or
//! not, the caller must ask the servers.

mod encoding;
mod follow;
mod rows;

use std::time::Duration;

use fluss_core::{Batch, Budget, Error, ErrorKind, NamedType, Reservation, Result, change};
use foldhash::HashMap;
use parking_lot::RwLock;
use serde::Deserialize;
use tokio::sync::watch;
use tokio::time::Instant;

use self::encoding::Columns;
pub use self::encoding::EncoderOf;
pub(crate) use self::follow::follow;
use self::rows::Rows;

/// The numbers are positions among the columns that the scan reads.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CacheDescriptor {
    /// The columns of a look-up's result.
    pub output: Vec<usize>,
    pub primary_key: Vec<usize>,
    /// Present if look-ups name only these columns of the key.
    pub prefix: Option<Vec<usize>>,
    /// The bytes that keys and rows may take.
    pub memory: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readiness {
    Loading,
    /// Each partition holds all that was written before the caller began to wait, or has failed.
    Ready,
    /// Nothing has been loaded for as long as a request may take.
    Stalled,
}

#[derive(Default)]
pub struct CacheFigures {
    pub rows: usize,
    pub bytes: usize,
    /// The changes that are known to be in the logs, and are not applied.
    pub pending_changes: i64,
    /// The age of the oldest confirmation.
    pub staleness: Duration,
}

pub struct LookupCache {
    output: Columns,
    primary_key: Columns,
    prefix: Option<Columns>,
    memory: usize,
    /// It only counts the bytes of all partitions, since waiting could free none.
    held: Budget,
    /// How long a confirmation lasts.
    timeout: Duration,
    /// The latest moment at which a caller has begun to wait.
    awaited: watch::Sender<Instant>,
    state: RwLock<State>,
}

#[derive(Default)]
struct State {
    /// By name, which is empty in a table without partitions.
    partitions: HashMap<Box<[u8]>, CachedPartition>,
    /// When the servers were asked for the list that `partitions` follows.
    listed_at: Option<Instant>,
    /// When a partition that is not yet confirmed last came closer to that.
    progress_at: Option<Instant>,
}

#[derive(Default)]
struct CachedPartition {
    id: Option<i64>,
    rows: Rows,
    _counted: Reservation,
    confirmed_at: Option<Instant>,
    pending_changes: i64,
    /// Nobody waits for a partition that is being loaded a second time.
    has_failed: bool,
}

impl LookupCache {
    pub(crate) fn new(
        descriptor: CacheDescriptor,
        read: &[NamedType],
        encoder_of: EncoderOf,
        timeout: Duration,
    ) -> Result<Self> {
        let columns = |positions| Columns::new(read, positions, encoder_of);
        Ok(Self {
            output: columns(descriptor.output)?,
            primary_key: columns(descriptor.primary_key)?,
            prefix: descriptor.prefix.map(columns).transpose()?,
            memory: descriptor.memory,
            held: Budget::new(descriptor.memory),
            timeout,
            awaited: watch::Sender::new(Instant::now()),
            state: RwLock::default(),
        })
    }

    /// The rows with this key or prefix, each after its length in four bytes. `None` if the servers
    /// must be asked.
    pub fn look_up(&self, partition: &[u8], key: &[u8]) -> Option<Vec<u8>> {
        let state = self.state.read();
        // Comparing two empty names would cost a tenth of the look-up, in the C library's memcmp.
        let partition = match partition {
            [] => state
                .partitions
                .values()
                .next()
                .filter(|it| it.id.is_none()),
            name => state.partitions.get(name),
        }?;
        self.is_confirmed(partition)
            .then(|| partition.rows.find(key))
    }

    /// For a caller that began to wait so long ago. The first call makes the cache ask the servers.
    pub fn readiness(&self, waited: Duration) -> Readiness {
        let since = Instant::now() - waited;
        (self.awaited).send_if_modified(|it| since > std::mem::replace(it, since.max(*it)));
        let state = self.state.read();
        let is_settled = |it: &CachedPartition| {
            it.has_failed || (it.confirmed_at >= Some(since) && self.is_confirmed(it))
        };
        if state.listed_at >= Some(since) && state.partitions.values().all(is_settled) {
            Readiness::Ready
        } else if since.max(state.progress_at.unwrap_or(since)).elapsed() > self.timeout {
            Readiness::Stalled
        } else {
            Readiness::Loading
        }
    }

    pub fn figures(&self) -> CacheFigures {
        let mut figures = CacheFigures::default();
        for partition in self.state.read().partitions.values() {
            figures.rows += partition.rows.count;
            figures.bytes += partition.rows.bytes;
            figures.pending_changes += partition.pending_changes;
            let age = partition.confirmed_at.map(|it| it.elapsed());
            figures.staleness = figures.staleness.max(age.unwrap_or_default());
        }
        figures
    }

    fn is_confirmed(&self, partition: &CachedPartition) -> bool {
        (partition.confirmed_at).is_some_and(|it| it.elapsed() <= self.timeout)
    }

    /// Does nothing if the partition is gone, or a new one has its name.
    fn change<T>(
        &self,
        place: &Place,
        change: impl FnOnce(&mut CachedPartition) -> T,
    ) -> Option<T> {
        let mut state = self.state.write();
        let partition = state.partitions.get_mut(&place.name);
        partition.filter(|it| it.id == place.id).map(change)
    }

    /// The first half of an update is passed over, so that its key is never without a row.
    fn apply(&self, place: &Place, batch: &Batch) -> Result<()> {
        let keys = self.primary_key.encode(&batch.rows)?;
        let prefixes = (self.prefix.as_ref().map(|it| it.encode(&batch.rows))).transpose()?;
        let output = self.output.encode(&batch.rows)?;
        let mut prefixes = prefixes.iter().flat_map(|it| it.rows());
        self.change(place, |partition| {
            for (index, (key, row)) in keys.rows().zip(output.rows()).enumerate() {
                let prefix = prefixes.next();
                match batch.change_type(index) {
                    change::UPDATE_BEFORE => {}
                    change::DELETE => partition.rows.remove(prefix, key),
                    _ => partition.rows.put(prefix, key, row),
                }
            }
            partition._counted = self.held.overdraw(partition.rows.bytes);
        });
        if self.held.held() > self.memory {
            let megabytes = self.memory.div_ceil(1 << 20);
            let problem =
                format!("its rows need more than the {megabytes} MB of 'lookup.native.memory'");
            return Err(Error::new(ErrorKind::Unsupported, problem));
        }
        Ok(())
    }
}

/// Says which partition a change is for.
struct Place {
    name: Box<[u8]>,
    id: Option<i64>,
}
