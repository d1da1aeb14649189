//! The command's arguments.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Parser;
use fluss_reader::{ClientOptions, ReadOptions};

use super::failure::{Failure, Outcome};
use super::format::Format;
use super::settings;
use super::start::Start;
use crate::options::DEFAULT_LEASE;
use crate::{Filter, Options, Scan, Table, names};

const READ_OPTIONS: [&str; 13] = [
    "columns",
    "filter",
    "limit",
    "lake_only",
    "follow",
    "position",
    "start",
    "count",
    "plan",
    "splits",
    "output",
    "format",
    "verbatim",
];

/// Gives the current contents of a Fluss table, lake and log: as a table on a terminal, as a file, or
/// as an Arrow IPC stream on standard output.
#[derive(Parser)]
#[command(
    name = "fluss-scan",
    version,
    after_help = "Exit codes: 1 for a failure, 2 for a wrong argument, 75 for a failure that may pass."
)]
pub struct Arguments {
    /// The table, or with --list a database.
    #[arg(value_name = "DB.TABLE", required_unless_present = "list")]
    pub table: Option<String>,
    /// One server, or several with commas between them.
    #[arg(long, value_name = "HOST:PORT", required_unless_present = "settings")]
    bootstrap_servers: Option<String>,
    /// List the tables of all databases, or of one.
    #[arg(long, conflicts_with_all = READ_OPTIONS)]
    pub list: bool,
    /// Show the table's columns, keys, properties and partitions.
    #[arg(long, conflicts_with_all = READ_OPTIONS, conflicts_with = "list")]
    pub describe: bool,
    /// Only these columns, or fields such as address.city.
    #[arg(long, value_name = "A,B")]
    columns: Vec<String>,
    /// Only the rows that meet a condition, such as "price > 100 AND channel IN ('a', 'b')".
    #[arg(long = "where", value_name = "SQL", allow_hyphen_values = true)]
    filter: Option<Filter>,
    /// Stop after so many rows. On a terminal, a table shows 100 unless this is set.
    #[arg(long, value_name = "ROWS", conflicts_with_all = ["plan", "splits"])]
    pub limit: Option<u64>,
    /// Read the lake without the log that follows it.
    #[arg(long)]
    lake_only: bool,
    /// After the current rows, go on with each change. The first column gives its kind.
    #[arg(long, conflicts_with_all = ["lake_only", "plan", "splits", "output"])]
    pub follow: bool,
    /// Note in this file how far --follow has come, and go on from there if it exists.
    #[arg(long, value_name = "FILE", requires = "follow")]
    pub position: Option<PathBuf>,
    /// Follow without the current rows: from "now", or from a time such as "2024-01-02 13:00", by
    /// default in UTC. An existing file of --position wins.
    #[arg(long, value_name = "TIME", requires = "follow", value_parser = Start::parse)]
    pub start: Option<Start>,
    /// Print only the number of rows.
    #[arg(long, conflicts_with_all = ["follow", "plan", "splits", "output", "format", "limit"])]
    pub count: bool,
    /// Write a file, which appears whole or not at all: .parquet, .csv, .jsonl or .arrow.
    #[arg(long, value_name = "FILE", conflicts_with = "plan")]
    pub output: Option<PathBuf>,
    /// The format, if the file's name or the kind of standard output should not decide.
    #[arg(long, ignore_case = true, conflicts_with = "plan")]
    pub format: Option<Format>,
    /// In CSV, write all text as it is. Otherwise, text that a spreadsheet would run as a formula
    /// gets a leading apostrophe.
    #[arg(long, conflicts_with = "plan")]
    pub verbatim: bool,
    /// Print the plan instead: its statistics, and then its splits, as one line of JSON each.
    #[arg(long)]
    pub plan: bool,
    /// Read the splits in this file, which has some of the lines that --plan prints. "-" is standard input.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["columns", "filter", "lake_only", "plan"])]
    pub splits: Option<PathBuf>,
    /// Lines of KEY=VALUE, for secrets: sasl.username, sasl.password, storage.*, lake.*, or the
    /// options of a Flink catalog.
    #[arg(long, value_name = "FILE")]
    pub settings: Option<PathBuf>,
    /// How many splits are read at a time. With more than one, the order of rows varies.
    #[arg(long, value_name = "COUNT", default_value_t = 1)]
    threads: usize,
    /// The memory budget, for all threads together.
    #[arg(long, value_name = "MIB", default_value_t = (ReadOptions::DEFAULT_MEMORY >> 20) as u32)]
    memory: u32,
    /// The most that one bucket's changes since its snapshot may take, in memory or on disk.
    #[arg(long, value_name = "MIB", default_value_t = (ReadOptions::DEFAULT_MAX_TAIL_BYTES >> 20) as u32)]
    max_tail_size: u32,
    /// The deadline of each request to a server or a store.
    #[arg(long, value_name = "SECONDS", default_value_t = ClientOptions::DEFAULT_REQUEST_TIMEOUT.as_secs() as u32)]
    request_timeout: u32,
    /// How long a failing call to a server is repeated.
    #[arg(long, value_name = "SECONDS", default_value_t = ClientOptions::DEFAULT_REQUEST_TIMEOUT.as_secs() as u32)]
    retry_for: u32,
    /// How long the servers keep the KV snapshots of the plan.
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_LEASE.as_secs() as u32)]
    lease: u32,
    /// Log retries, connections and splits to standard error.
    #[arg(long)]
    pub verbose: bool,
}

impl Arguments {
    pub fn options(&self) -> Outcome<Options> {
        let seconds = |count: u32| Duration::from_secs(count.into());
        let options = Options::new(self.bootstrap_servers.clone().unwrap_or_default())
            .threads(self.threads)
            .memory((self.memory as usize) << 20)
            .max_tail_size(u64::from(self.max_tail_size) << 20)
            .request_timeout(seconds(self.request_timeout))
            .retry_for(seconds(self.retry_for))
            .lease(seconds(self.lease));
        match &self.settings {
            Some(path) => settings::apply(options, &read(path)?)
                .map_err(|it| Failure::Usage(format!("{}: {it}", path.display()))),
            None => Ok(options),
        }
    }

    pub fn scan<'a>(&self, table: &'a Table) -> Outcome<Scan<'a>> {
        let mut scan = self.filter.iter().cloned().fold(table.scan(), Scan::filter);
        scan = self.limit.into_iter().fold(scan, Scan::limit);
        if self.lake_only {
            scan = scan.lake_only();
        }
        let columns = self.columns.iter().flat_map(|it| names::split(it, ','));
        match &columns
            .filter(|it| !it.trim().is_empty())
            .collect::<Vec<_>>()[..]
        {
            [] if !self.columns.is_empty() => {
                Err(Failure::Usage("--columns names no column".into()))
            }
            [] => Ok(scan),
            ["*"] if table.schema().index_of("*").is_err() => Ok(scan),
            columns => Ok(scan.select(columns.iter().copied())),
        }
    }
}

/// The text of a file or of standard input, less the byte order mark that some editors put first.
pub fn read(path: &Path) -> Outcome<String> {
    let text = match path == "-" {
        true => io::read_to_string(io::stdin()),
        false => std::fs::read_to_string(path),
    };
    let text =
        text.map_err(|it| Failure::Usage(format!("cannot read {}: {it}", path.display())))?;
    Ok(text.trim_start_matches('\u{feff}').into())
}
