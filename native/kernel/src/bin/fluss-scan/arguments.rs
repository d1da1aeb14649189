//! The command's arguments.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Parser;
use fluss_reader::ReadOptions;
use fluss_scan::{Filter, Options, Scan, Table};

/// Writes the current contents of a Fluss table, lake and log, to standard output as an Arrow IPC
/// stream.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit codes: 1 for a failure, 2 for a wrong argument, 75 for a failure that may pass."
)]
pub struct Arguments {
    /// The table.
    #[arg(value_name = "DB.TABLE")]
    pub table: String,
    /// One server, or several with commas between them.
    #[arg(long, value_name = "HOST:PORT")]
    bootstrap_servers: String,
    /// Only these columns.
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// Only the rows that meet a condition, such as "price > 100 AND channel IN ('a', 'b')".
    #[arg(long = "where", value_name = "SQL")]
    filter: Option<Filter>,
    /// Read the lake without the log that follows it.
    #[arg(long)]
    lake_only: bool,
    /// Print the plan instead: its statistics, and then its splits, as one line of JSON each.
    #[arg(long)]
    pub plan: bool,
    /// Read the splits in this file, which has some of the lines that --plan prints.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["columns", "filter", "lake_only", "plan"])]
    pub splits: Option<PathBuf>,
    /// Lines of KEY=VALUE, for secrets: sasl.username, sasl.password, storage.* and lake.*.
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// The memory budget.
    #[arg(long, value_name = "MIB", default_value_t = (ReadOptions::DEFAULT_MEMORY >> 20) as u32)]
    memory: u32,
    /// The most that one bucket's changes since its snapshot may take, in memory or on disk.
    #[arg(long, value_name = "MIB", default_value_t = (ReadOptions::DEFAULT_MAX_TAIL_BYTES >> 20) as u32)]
    max_tail_size: u32,
    /// The deadline of each request to a server or a store.
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    request_timeout: u32,
    /// How long a failing call to a server is repeated.
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    retry_for: u32,
    /// How long the servers keep the KV snapshots of the plan.
    #[arg(long, value_name = "SECONDS", default_value_t = 3600)]
    lease: u32,
    /// Log retries, connections and splits to standard error.
    #[arg(long)]
    pub verbose: bool,
}

impl Arguments {
    pub fn options(&self) -> Result<Options, String> {
        let seconds = |count: u32| Duration::from_secs(count.into());
        let options = Options::new(&self.bootstrap_servers)
            .memory((self.memory as usize) << 20)
            .max_tail_size(u64::from(self.max_tail_size) << 20)
            .request_timeout(seconds(self.request_timeout))
            .retry_for(seconds(self.retry_for))
            .lease(seconds(self.lease));
        match &self.settings {
            Some(path) => with_settings(options, &read(path)?)
                .map_err(|it| format!("{}: {it}", path.display())),
            None => Ok(options),
        }
    }

    pub fn scan<'a>(&self, table: &'a Table) -> Scan<'a> {
        let scan = self.columns.iter().fold(table.scan(), Scan::select);
        let scan = self.filter.iter().cloned().fold(scan, Scan::filter);
        if self.lake_only {
            scan.lake_only()
        } else {
            scan
        }
    }
}

pub fn read(path: &Path) -> Result<String, String> {
    std::fs::read_to_string(path)
        .map_err(|error| format!("cannot read {}: {error}", path.display()))
}

/// An error names the line only by its number, as the line may be a secret.
fn with_settings(mut options: Options, text: &str) -> Result<Options, String> {
    let (mut username, mut password) = (None, None);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let setting = line
            .split_once('=')
            .and_then(|(key, value)| Some((key.trim().split_once('.')?, value.trim())));
        match setting {
            Some((("sasl", "username"), value)) => username = Some(value),
            Some((("sasl", "password"), value)) => password = Some(value),
            Some((("storage", key), value)) => options = options.storage(key, value),
            Some((("lake", key), value)) => options = options.lake(key, value),
            _ => {
                return Err(format!(
                    "line {number} sets none of sasl.username, sasl.password, storage.* and lake.*"
                ));
            }
        }
    }
    match (username, password) {
        (Some(username), Some(password)) => Ok(options.sasl_plain(username, password)),
        (None, None) => Ok(options),
        _ => Err("sasl.username and sasl.password go together".into()),
    }
}
