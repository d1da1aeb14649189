//! Opens each kind of split as the same thing: a stream of batches with the columns that the plan
//! reads. What becomes of a batch, or of an error, is decided elsewhere.

mod lake;
mod log;
mod snapshot;

use std::sync::Arc;

use fluss_client::{LagListener, LogResources, Projection, check_same_table};
use fluss_core::{BatchStream, Budget, Result, Stats, TableDescriptor};
use fluss_expr::{Exactness, Expr};
use fluss_lake::{Catalog, Lake, LakeMetadata};
use fluss_merge::TailSpace;
use fluss_storage::{HostFiles, Issuer, Owner, Storage};
use tokio::sync::OnceCell;

use self::log::LogReaders;
use crate::{Client, Scan, Split};

/// What the splits of one reader share.
pub(crate) struct Sources {
    pub client: Arc<Client>,
    pub scan: Scan,
    /// Snapshots use its storage too, and all splits its budget.
    resources: LogResources,
    /// What a lake tests of a folded filter before it decodes the other columns.
    cheap_condition: Option<Expr>,
    tail_space: TailSpace,
    log_readers: LogReaders,
    table: OnceCell<OpenTable>,
    pub host: Option<Arc<HostFiles>>,
}

struct OpenTable {
    projection: Arc<Projection>,
    lake: Lake,
    lake_metadata: Arc<LakeMetadata>,
}

impl Sources {
    pub fn new(client: Arc<Client>, scan: Scan, host: Option<Arc<HostFiles>>) -> Self {
        let (options, timeout) = (&scan.options, client.options().request_timeout);
        let (budget, stats) = (Budget::new(options.memory / 2), Arc::<Stats>::default());

        let storage = Storage::new(
            options.storage.clone(),
            timeout,
            Issuer::Servers(client.tokens.clone()),
            stats.clone(),
        );
        Self {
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
            cheap_condition: scan.plan.cheap_condition(Exactness::Positioned),
            log_readers: LogReaders::default(),
            table: OnceCell::new(),
            host,
            client,
            scan,
        }
    }

    /// The split's rows. Nothing is done before the stream is polled.
    pub fn open<'a>(&'a self, split: &'a Split, on_lag: LagListener) -> BatchStream<'a> {
        match split {
            Split::Log(split) => {
                log::open(self, split, self.scan.options.reports_lag.then_some(on_lag))
            }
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

    fn lake_of(&self, table: &TableDescriptor) -> Lake {
        let (options, timeout) = (&self.scan.options, self.client.options().request_timeout);
        Lake::new(
            Catalog::new(&options.lake_catalog, &self.scan.table, table, timeout),
            &options.storage,
            self.resources.budget.clone(),
            self.resources.stats.clone(),
            self.host.as_ref(),
        )
    }

    /// The table, which is looked up when the first split needs it.
    async fn table(&self, id: i64) -> Result<&OpenTable> {
        let open = async || {
            let known = self.client.table(&self.scan.table, id).await?;
            let projection = Arc::new(Projection::new(known.table, &self.scan.plan.read)?);
            Result::Ok(OpenTable {
                lake: self.lake_of(&projection.table.descriptor),
                projection,
                lake_metadata: known.lake,
            })
        };
        let open = self.table.get_or_try_init(open).await?;
        check_same_table(id, open.projection.table.id)?;
        Ok(open)
    }
}
