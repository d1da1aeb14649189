//! Reads a log split: one half fetches ahead while the other decodes.

use std::sync::{Arc, Weak};

use tokio::sync::mpsc;

use super::decoder::{Decoder, LogFormat, Records};
use super::fetcher::{Fetched, Fetcher};
use super::lanes::Lanes;
use super::request::FetchCall;
use super::start_order::StartOrder;
use crate::batch::Batch;
use crate::error::{Error, Result};
use crate::reader::{Ending, Scan, Sink};
use crate::remote::{RemoteScan, RemoteStream, Step};
use crate::rpc::Server;
use crate::spec::LogSplit;
use crate::sync::Lock;
use crate::table::{Routes, Table};

/// What the log splits of one reader share.
pub(crate) struct LogScan {
    pub(super) table: Arc<Table>,
    pub(super) routes: Routes,
    pub(super) call: Arc<FetchCall>,
    pub(super) start_order: StartOrder,
    remote: RemoteScan,
    decoder: Decoder,
    lanes: Lock<Vec<Weak<Lanes>>>,
}

/// Takes the batches of a log, in order.
pub(crate) trait BatchConsumer {
    /// Calls `decode` once there is room for what it gives.
    async fn consume(&mut self, decode: impl FnOnce() -> Result<Batch> + Send) -> Result<()>;
}

impl BatchConsumer for &Sink {
    async fn consume(&mut self, decode: impl FnOnce() -> Result<Batch> + Send) -> Result<()> {
        self.send(decode).await
    }
}

/// Sends the split's rows to `sink`, in order.
pub(crate) async fn read_log(scan: &Scan, split: &LogSplit, mut sink: &Sink) -> Result<Ending> {
    let at_start = |error| locate(error, split, split.start);
    let in_line = scan.log_entrance.lock().await;
    let table = match scan.table(split.bucket.table_id).await {
        Ok(table) => table,
        Err(error) => return Ending::of_unopened_table(at_start(error)),
    };
    if let Err(unknown) = LogFormat::of(table) {
        return Ok(Ending::HandOver(unknown));
    }
    let filter = scan.spec.batch_filter.as_deref();
    let log = scan
        .log
        .get_or_try_init(|| LogScan::new(scan, table, filter));
    let log = log.await.map_err(at_start)?;
    drop(in_line);
    log.read(split, sink, &mut sink).await
}

pub(super) fn locate(error: Error, split: &LogSplit, offset: i64) -> Error {
    match offset {
        ..0 => error.at(format_args!("{}, earliest offset", split.bucket)),
        _ => error.at(format_args!("{}, offset {offset}", split.bucket)),
    }
}

impl LogScan {
    /// For the columns of `table`. By the encoded `filter`, servers may skip batches.
    pub async fn new(scan: &Scan, table: &Arc<Table>, filter: Option<&[u8]>) -> Result<Self> {
        let format = LogFormat::of(table)?;
        Ok(Self {
            remote: RemoteScan::new(
                table.storage.clone(),
                scan.spec.remote_log,
                scan.fetched.clone(),
            ),
            call: Arc::new(FetchCall::new(table, scan, format, filter).await?),
            table: table.clone(),
            routes: Routes::default(),
            start_order: StartOrder::default(),
            decoder: Decoder {
                format,
                schema: table.arrow_schema.clone(),
                check_crc: scan.spec.log.check_crc,
            },
            lanes: Lock::default(),
        })
    }

    /// Gives the split's rows to `consumer`, and only warnings to `sink`.
    pub async fn read(
        &self,
        split: &LogSplit,
        sink: &Sink,
        consumer: &mut impl BatchConsumer,
    ) -> Result<Ending> {
        let (fetched, to_decode) = mpsc::channel(1);
        // A fetch error waits its turn, so that the rows before it are delivered first.
        let fetching = async { Ok(self.fetch(split, sink, fetched).await) };
        let decoding = self.decode(split, consumer, to_decode);
        // In this order, a reply is decoded before any other split runs, which keeps the start order.
        let (ending, ()) = tokio::try_join!(biased; fetching, decoding)?;
        ending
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

    async fn fetch(
        &self,
        split: &LogSplit,
        sink: &Sink,
        out: mpsc::Sender<Records>,
    ) -> Result<Ending> {
        let mut fetcher = Fetcher::new(self, split, sink);
        loop {
            let room = out.reserve().await.map_err(Error::internal)?;
            let fetched = fetcher.next().await;
            match fetched.map_err(|error| locate(error, split, fetcher.offset))? {
                Fetched::Local(records) => room.send(records),
                Fetched::Remote {
                    log,
                    high_watermark,
                } => {
                    drop(room);
                    let wanted = fetcher.offset..split.stop.unwrap_or(i64::MAX);
                    let stream = RemoteStream::new(&self.remote, &log, wanted, high_watermark);
                    let mut stream =
                        stream.map_err(|error| locate(error, split, fetcher.offset))?;
                    let ending = forward(&mut stream, &out).await;
                    fetcher.offset = stream.offset();
                    if let Some(ending) =
                        ending.map_err(|error| locate(error, split, fetcher.offset))?
                    {
                        return Ok(ending);
                    }
                }
                Fetched::End(ending) => return Ok(ending),
            }
        }
    }

    async fn decode(
        &self,
        split: &LogSplit,
        consumer: &mut impl BatchConsumer,
        mut fetched: mpsc::Receiver<Records>,
    ) -> Result<()> {
        while let Some(mut records) = fetched.recv().await {
            while !records.is_consumed() {
                let delivered = self.deliver_one_batch(&mut records, consumer).await;
                let in_file = |error| records.origin.iter().fold(error, Error::at);
                delivered.map_err(|error| locate(in_file(error), split, records.offsets.start))?;
            }
        }
        Ok(())
    }

    async fn deliver_one_batch(
        &self,
        records: &mut Records,
        consumer: &mut impl BatchConsumer,
    ) -> Result<()> {
        let layout = records.next_layout(&self.table).await?;
        consumer
            .consume(|| self.decoder.decode(records, layout.as_deref()))
            .await
    }
}

/// Passes remote records on to the decoder. Gives an ending if the split cannot go on natively.
async fn forward(
    stream: &mut RemoteStream<'_>,
    out: &mpsc::Sender<Records>,
) -> Result<Option<Ending>> {
    while !stream.is_done() {
        let room = out.reserve().await.map_err(Error::internal)?;
        match stream.next().await? {
            Step::Records(records) => room.send(records),
            Step::Done => break,
            Step::HandOver(reason) => {
                return Ok(Some(Ending::HandOver(Error::unsupported(reason))));
            }
        }
    }
    Ok(None)
}
