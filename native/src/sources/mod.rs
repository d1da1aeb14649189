//! Opens each kind of split as the same thing: a stream of batches with the columns that the plan
//! reads. What becomes of a batch, or of an error, is decided elsewhere.

mod lake;
mod log;
mod snapshot;

use std::sync::Arc;

use fluss_client::{LogResources, Projection, check_same_table};
use fluss_core::{BatchStream, Budget, Result, Stats};
use fluss_formats::merge::TailSpace;
use fluss_lake::{Lake, LakeMetadata};
use fluss_storage::{HostFiles, Owner, Storage};
use tokio::sync::OnceCell;

use self::log::LogReaders;
use crate::{Client, Scan, Split};

/// What the splits of one reader share.
pub(crate) struct Sources {
    client: Arc<Client>,
    scan: Scan,
    /// Snapshots use its storage too, and all splits its budget.
    resources: LogResources,
    tail_space: TailSpace,
    lake: Lake,
    log_readers: LogReaders,
    table: OnceCell<OpenTable>,
    pub host: Option<Arc<HostFiles>>,
}

struct OpenTable {
    projection: Arc<Projection>,
    lake: Arc<LakeMetadata>,
}

impl Sources {
    pub fn new(client: Arc<Client>, scan: Scan) -> Self {
        let (options, timeout) = (&scan.options, client.options().request_timeout);
        let (budget, stats) = (Budget::new(options.memory / 2), Arc::<Stats>::default());
        let host = options.has_host.then(Arc::<HostFiles>::default);
        let storage = Storage::new(
            options.storage.clone(),
            timeout,
            client.tokens.clone(),
            stats.clone(),
        );
        Self {
            lake: Lake::new(
                &options.lake_catalog,
                &options.storage,
                timeout,
                budget.clone(),
                stats.clone(),
                host.as_ref(),
            ),
            resources: LogResources {
                options: options.log.clone(),
                remote_options: options.remote_log,
                storage: storage.or_host(host.as_ref(), Owner::Fluss),
                budget,
                stats,
            },
            tail_space: TailSpace {
                memory: Budget::new(options.memory / 4),
                options: options.tail.clone(),
            },
            log_readers: LogReaders::default(),
            table: OnceCell::new(),
            host,
            client,
            scan,
        }
    }

    /// The split's rows. Nothing is done before the stream is polled.
    pub fn open<'a>(&'a self, split: &'a Split) -> BatchStream<'a> {
        match split {
            Split::Log(split) => log::open(self, split),
            Split::Snapshot(split) => snapshot::open(self, split),
            Split::Lake(split) => lake::open(self, split),
        }
    }

    pub fn stats(&self) -> &Stats {
        &self.resources.stats
    }

    pub fn bytes_held(&self) -> usize {
        self.resources.budget.held() + self.tail_space.memory.held()
    }

    /// The table, which is looked up when the first split needs it.
    async fn table(&self, id: i64) -> Result<&OpenTable> {
        let open = async || {
            let known = self.client.table(&self.scan.table, id).await?;
            let projection = Arc::new(Projection::new(known.table, &self.scan.plan.read)?);
            Result::Ok(OpenTable {
                projection,
                lake: known.lake,
            })
        };
        let open = self.table.get_or_try_init(open).await?;
        check_same_table(id, open.projection.table.id)?;
        Ok(open)
    }
}
