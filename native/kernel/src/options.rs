//! How to reach a cluster and its stores, and how much time and memory a read may take.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use fluss_reader::{
    Address, ClientOptions, LakeOptions, LogOptions, RemoteLogOptions, SaslPlain, ScanSpec,
    StorageOptions, TablePath, TailOptions,
};

use crate::error::{Error, Result};

const LEAST_BYTES: u64 = 1 << 20;

/// The options of a [`crate::Table`]. None of them goes into a split.
#[derive(Clone)]
#[must_use]
pub struct Options {
    bootstrap_servers: String,
    sasl_plain: Option<SaslPlain>,
    storage: BTreeMap<String, String>,
    pub(crate) lake: BTreeMap<String, String>,
    memory: usize,
    tail: TailOptions,
    connect_timeout: Duration,
    request_timeout: Duration,
    retry_for: Duration,
    pub(crate) lease: Duration,
}

impl Options {
    /// `bootstrap_servers` is `HOST:PORT`, or several with commas between them.
    pub fn new(bootstrap_servers: impl Into<String>) -> Self {
        Self {
            bootstrap_servers: bootstrap_servers.into(),
            sasl_plain: None,
            storage: BTreeMap::new(),
            lake: BTreeMap::new(),
            memory: 64 << 20,
            tail: TailOptions {
                max_bytes: 16 << 30,
                spill_directory: std::env::temp_dir(),
            },
            connect_timeout: Duration::from_secs(15),
            request_timeout: Duration::from_secs(30),
            retry_for: Duration::from_secs(30),
            lease: Duration::from_secs(60 * 60),
        }
    }

    /// Logs in with SASL PLAIN.
    pub fn sasl_plain(mut self, username: impl Into<String>, password: impl Into<String>) -> Self {
        self.sasl_plain = Some(SaslPlain {
            username: username.into(),
            password: password.into(),
        });
        self
    }

    /// A setting of the store of remote log and KV snapshots, such as `s3.endpoint`.
    pub fn storage(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.storage.insert(key.into(), value.into());
        self
    }

    /// An option of the lake's catalog, such as `s3.secret-key`. It goes before that of the servers.
    pub fn lake(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.lake.insert(key.into(), value.into());
        self
    }

    /// The memory budget of each split that is being read, in bytes. By default 64 MiB.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.memory = bytes;
        self
    }

    /// The most bytes that one bucket's changes since its snapshot may take. By default 16 GiB.
    pub fn max_tail_size(mut self, bytes: u64) -> Self {
        self.tail.max_bytes = bytes;
        self
    }

    /// Where changes that outgrow memory go. By default the system's temporary folder.
    pub fn spill_directory(mut self, path: impl Into<PathBuf>) -> Self {
        self.tail.spill_directory = path.into();
        self
    }

    /// The deadline for connecting to a server. By default 15 s.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.connect_timeout = timeout;
        self
    }

    /// The deadline of each request to a server or a store. By default 30 s.
    pub fn request_timeout(mut self, timeout: Duration) -> Self {
        self.request_timeout = timeout;
        self
    }

    /// How long a failing call to a server is repeated. By default 30 s.
    pub fn retry_for(mut self, duration: Duration) -> Self {
        self.retry_for = duration;
        self
    }

    /// How long the servers keep the KV snapshots of a plan. By default an hour.
    pub fn lease(mut self, duration: Duration) -> Self {
        self.lease = duration;
        self
    }

    /// A scan of no columns.
    pub(crate) fn scan_of(&self, table: TablePath) -> Result<ScanSpec> {
        for (name, bytes) in [
            ("memory", self.memory as u64),
            ("max_tail_size", self.tail.max_bytes),
        ] {
            if bytes < LEAST_BYTES {
                return Err(Error::invalid(format!(
                    "{name} is {bytes} bytes, and must be at least 1 MiB"
                )));
            }
        }
        for (name, duration) in [
            ("connect_timeout", self.connect_timeout),
            ("request_timeout", self.request_timeout),
            ("lease", self.lease),
        ] {
            if duration.is_zero() {
                return Err(Error::invalid(format!("{name} must be above zero")));
            }
        }
        Ok(ScanSpec {
            table,
            columns: Vec::new(),
            flattened: None,
            thinning: None,
            filter: None,
            batch_filter: None,
            memory: self.memory,
            client: ClientOptions {
                bootstrap_servers: self
                    .bootstrap_servers
                    .split(',')
                    .map(address)
                    .collect::<Result<_>>()?,
                connect_timeout: self.connect_timeout,
                request_timeout: self.request_timeout,
                retry_for: Some(self.retry_for),
                sasl_plain: self.sasl_plain.clone(),
                assumes_one_bucket_count: false,
            },
            log: LogOptions {
                check_crc: true,
                max_poll_records: None,
                fetch_max_bytes: 16 << 20,
                fetch_max_bytes_for_bucket: 1 << 20,
                fetch_min_bytes: 1,
                fetch_wait_max: Duration::from_millis(500),
                read_preference: None,
            },
            remote_log: RemoteLogOptions::default(),
            storage: StorageOptions {
                settings: self.storage.clone(),
                ..StorageOptions::default()
            },
            tail: self.tail.clone(),
            lake: LakeOptions {
                catalog: self.lake.clone(),
                filter: None,
                needs_its_tail: true,
            },
        })
    }
}

fn address(text: &str) -> Result<Address> {
    let parsed = text.trim().rsplit_once(':').and_then(|(host, port)| {
        let host = host.trim_matches(['[', ']']).to_owned();
        Some(Address {
            port: port.parse().ok().filter(|_| !host.is_empty())?,
            host,
        })
    });
    parsed.ok_or_else(|| Error::invalid(format!("the bootstrap server `{text}` is not HOST:PORT")))
}

/// Leaves out all that can hold a secret.
impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("bootstrap_servers", &self.bootstrap_servers)
            .finish_non_exhaustive()
    }
}
