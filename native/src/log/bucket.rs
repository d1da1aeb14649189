//! Reads a log split: one half fetches ahead while the other decodes.

use std::sync::{Arc, Weak};

use tokio::sync::mpsc;

use super::decoder::{Decoder, LogFormat, Records};
use super::fetcher::{Fetched, Fetcher};
use super::lanes::Lanes;
use super::request::FetchCall;
use crate::error::{Error, Result};
use crate::reader::{Ending, Scan, Sink};
use crate::rpc::Server;
use crate::spec::LogSplit;
use crate::sync::Lock;
use crate::table::{Routes, Table};

/// What the log splits of one reader share.
pub(crate) struct LogScan {
    pub(super) table: Arc<Table>,
    pub(super) routes: Routes,
    pub(super) call: Arc<FetchCall>,
    decoder: Decoder,
    lanes: Lock<Vec<Weak<Lanes>>>,
}

/// Sends the split's rows to `sink`, in order.
pub(crate) async fn read_log(scan: &Scan, split: &LogSplit, sink: &Sink) -> Result<Ending> {
    let at_start = |error| locate(error, split, split.start);
    let table = scan.table(split.bucket.table_id).await.map_err(at_start)?;
    let format = match LogFormat::of(table) {
        Ok(format) => format,
        Err(reason) => return Ok(Ending::HandOver(reason)),
    };
    let log = scan
        .log
        .get_or_try_init(|| LogScan::new(scan, table, format));
    let log = log.await.map_err(at_start)?;
    let (fetched, to_decode) = mpsc::channel(1);
    // A fetch error waits its turn, so that the rows before it are delivered first.
    let fetching = async { Ok(log.fetch(split, sink, fetched).await) };
    let (ending, ()) = tokio::try_join!(fetching, log.decode(split, sink, to_decode))?;
    ending
}

pub(super) fn locate(error: Error, split: &LogSplit, offset: i64) -> Error {
    match offset {
        ..0 => error.at(format_args!("{}, earliest offset", split.bucket)),
        _ => error.at(format_args!("{}, offset {offset}", split.bucket)),
    }
}

impl LogScan {
    async fn new(scan: &Scan, table: &Arc<Table>, format: LogFormat) -> Result<Self> {
        let (budget, stats) = (scan.fetched.clone(), scan.stats.clone());
        Ok(Self {
            call: Arc::new(FetchCall::new(table, &scan.spec, format, budget, stats).await?),
            table: table.clone(),
            routes: Routes::default(),
            decoder: Decoder {
                format,
                schema: table.arrow_schema.clone(),
                check_crc: scan.spec.log.check_crc,
            },
            lanes: Lock::default(),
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
                Fetched::Remote(remote) => {
                    let place = remote.directory;
                    return Ok(Ending::HandOver(format!(
                        "the log is in remote storage at {place}"
                    )));
                }
                Fetched::End(ending) => return Ok(ending),
            }
        }
    }

    async fn decode(
        &self,
        split: &LogSplit,
        sink: &Sink,
        mut fetched: mpsc::Receiver<Records>,
    ) -> Result<()> {
        while let Some(mut records) = fetched.recv().await {
            while !records.is_consumed() {
                let delivered = self.deliver_one_batch(&mut records, sink).await;
                delivered.map_err(|error| locate(error, split, records.offsets.start))?;
            }
        }
        Ok(())
    }

    async fn deliver_one_batch(&self, records: &mut Records, sink: &Sink) -> Result<()> {
        let layout = records.next_layout(&self.table).await?;
        sink.send(|| self.decoder.decode(records, layout.as_deref()))
            .await
    }
}
