//! Makes a stream of batches from a range of a log: a task fetches ahead while the stream decodes.

use std::sync::{Arc, Weak};

use async_stream::try_stream;
use fluss_core::{
    Batch, BatchStream, EarlyFilter, Error, ErrorKind, Expr, Result, ResultExt, arrow_schema,
};
use fluss_formats::log::{Decoder, LogFormat, Probe, Records};
use parking_lot::Mutex;
use tokio::sync::{MutexGuard, mpsc};
use tokio_util::task::AbortOnDropHandle;

use super::fetcher::{Fetched, Fetcher};
use super::lanes::Lanes;
use super::remote::{RemoteLogReader, RemoteStream};
use super::request::FetchCall;
use super::start_order::StartOrder;
use super::{LogRange, LogResources};
use crate::rpc::Server;
use crate::table::{Projection, Routes};

/// Reads the same columns from any number of buckets, which share its requests.
pub struct LogReader {
    pub(super) projection: Arc<Projection>,
    pub(super) routes: Routes,
    pub(super) call: Arc<FetchCall>,
    pub(super) start_order: StartOrder,
    remote: RemoteLogReader,
    decoder: Decoder,
    /// A stream holds this from decoding a batch until it is asked for the next. So however many
    /// buckets there are, only one decoded batch waits for the consumer's budget.
    decoding: tokio::sync::Mutex<()>,
    lanes: Mutex<Vec<Weak<Lanes>>>,
}

impl LogReader {
    /// Servers may skip the batches in which no row meets `batch_filter`. Rows that fail the
    /// `early_filter` may come without their other fields.
    pub async fn open(
        projection: Arc<Projection>,
        batch_filter: Option<&Expr>,
        early_filter: Option<EarlyFilter>,
        resources: &LogResources,
    ) -> Result<Arc<Self>> {
        let format = LogFormat::of(&projection.table.descriptor)?;
        Ok(Arc::new(Self {
            remote: RemoteLogReader::new(
                resources.storage.clone(),
                resources.remote_options,
                resources.budget.clone(),
            ),
            call: Arc::new(FetchCall::new(&projection, format, batch_filter, resources).await?),
            decoder: Decoder {
                format,
                schema: arrow_schema(&projection.columns),
                check_crc: resources.options.check_crc,
                probe: early_filter.map(Probe::new),
            },
            projection,
            routes: Routes::default(),
            start_order: StartOrder::default(),
            decoding: tokio::sync::Mutex::default(),
            lanes: Mutex::default(),
        }))
    }

    /// The rows in `range`. A fetch error comes after the rows before it.
    pub fn read(self: Arc<Self>, range: LogRange) -> BatchStream<'static> {
        Box::pin(try_stream! {
            let (sender, mut fetched) = mpsc::channel(1);
            // Fetching is a task of its own, because a stream that is not polled would stall in
            // mid-request, with a connection and a place in the budget's queue that others need.
            let fetching = self.clone().fetch(Fetcher::new(self.clone(), range), sender);
            let fetching = AbortOnDropHandle::new(tokio::spawn(fetching));
            while let Some(mut records) = fetched.recv().await {
                while !records.is_consumed() {
                    let (batch, _turn) = self.decode(&mut records).await.map_err(|error| {
                        range.locate(records.origin.iter().fold(error, Error::at), records.offsets.start)
                    })?;
                    yield batch;
                }
            }
            fetching.await??;
        })
    }

    pub(super) fn lanes_to(&self, server: &Arc<Server>) -> Arc<Lanes> {
        let mut all = self.lanes.lock();
        all.retain(|lanes| lanes.strong_count() > 0);
        let mut open = all.iter().filter_map(Weak::upgrade);
        if let Some(lanes) = open.find(|it| it.server.address == server.address) {
            return lanes;
        }
        let lanes = Arc::new(Lanes::open(server.clone(), self.call.clone()));
        all.push(Arc::downgrade(&lanes));
        lanes
    }

    async fn decode(&self, records: &mut Records) -> Result<(Batch, MutexGuard<'_, ()>)> {
        let layout = records.next_layout(&*self.projection).await?;
        let turn = self.decoding.lock().await;
        Ok((self.decoder.decode(records, layout.as_deref())?, turn))
    }

    async fn fetch(
        self: Arc<Self>,
        mut fetcher: Fetcher,
        out: mpsc::Sender<Records>,
    ) -> Result<()> {
        let fetched = self.fetch_to_the_end(&mut fetcher, &out).await;
        fetched.map_err(|error| fetcher.range.locate(error, fetcher.offset))
    }

    async fn fetch_to_the_end(
        &self,
        fetcher: &mut Fetcher,
        out: &mpsc::Sender<Records>,
    ) -> Result<()> {
        loop {
            let room = out.reserve().await.or_kind(ErrorKind::Internal)?;
            match fetcher.next().await? {
                None => return Ok(()),
                Some(Fetched::Local(records)) => room.send(records),
                Some(Fetched::Remote {
                    log,
                    high_watermark,
                }) => {
                    drop(room);
                    let wanted = fetcher.offset..fetcher.range.stop.unwrap_or(i64::MAX);
                    tracing::debug!(
                        "Reading {} from offset {} in {}",
                        fetcher.range.bucket,
                        wanted.start,
                        log.directory
                    );
                    let mut stream = RemoteStream::new(&self.remote, &log, wanted, high_watermark)?;
                    let forwarded = forward(&mut stream, out).await;
                    fetcher.offset = stream.offset();
                    forwarded?;
                }
            }
        }
    }
}

async fn forward(stream: &mut RemoteStream<'_>, out: &mpsc::Sender<Records>) -> Result<()> {
    while !stream.is_done() {
        let room = out.reserve().await.or_kind(ErrorKind::Internal)?;
        if let Some(records) = stream.next().await? {
            room.send(records);
        }
    }
    Ok(())
}
