//! How to reach a cluster and its stores, and how much time and memory a read may take.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use fluss_reader::{Address, ClientOptions, ReadOptions, SaslPlain};

use crate::error::{Error, Result};

const LEAST_BYTES: u64 = 1 << 20;

/// The options of a [`crate::Table`]. None of them goes into a split.
#[derive(Clone)]
#[must_use]
pub struct Options {
    bootstrap_servers: String,
    client: ClientOptions,
    pub(crate) read: ReadOptions,
    pub(crate) lease: Duration,
}

impl Options {
    /// `bootstrap_servers` is `HOST:PORT`, or several with commas between them.
    pub fn new(bootstrap_servers: impl Into<String>) -> Self {
        Self {
            bootstrap_servers: bootstrap_servers.into(),
            client: ClientOptions {
                retry_for: Some(ClientOptions::DEFAULT_REQUEST_TIMEOUT),
                has_frozen_plans: true,
                ..ClientOptions::new(Vec::new())
            },
            read: ReadOptions::default(),
            lease: Duration::from_secs(60 * 60),
        }
    }

    /// Logs in with SASL PLAIN.
    pub fn sasl_plain(mut self, username: impl Into<String>, password: impl Into<String>) -> Self {
        self.client.sasl_plain = Some(SaslPlain {
            username: username.into(),
            password: password.into(),
        });
        self
    }

    /// A setting of the store of remote log and KV snapshots, such as `s3.endpoint`.
    pub fn storage(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.read.storage.settings.insert(key.into(), value.into());
        self
    }

    /// An option of the lake's catalog, such as `s3.secret-key`. It goes before that of the servers.
    pub fn lake(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.read.lake_catalog.insert(key.into(), value.into());
        self
    }

    /// The memory budget of each split that is being read, in bytes. By default 64 MiB.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.read.memory = bytes;
        self
    }

    /// The most bytes that one bucket's changes since its snapshot may take. By default 16 GiB.
    pub fn max_tail_size(mut self, bytes: u64) -> Self {
        self.read.tail.max_bytes = bytes;
        self
    }

    /// Where changes that outgrow memory go. By default the system's temporary folder.
    pub fn spill_directory(mut self, path: impl Into<PathBuf>) -> Self {
        self.read.tail.spill_directory = path.into();
        self
    }

    /// The deadline for connecting to a server. By default 15 s.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.client.connect_timeout = timeout;
        self
    }

    /// The deadline of each request to a server or a store. By default 30 s.
    pub fn request_timeout(mut self, timeout: Duration) -> Self {
        self.client.request_timeout = timeout;
        self
    }

    /// How long a failing call to a server is repeated. By default 30 s.
    pub fn retry_for(mut self, duration: Duration) -> Self {
        self.client.retry_for = Some(duration);
        self
    }

    /// How long the servers keep the KV snapshots of a plan. By default an hour.
    pub fn lease(mut self, duration: Duration) -> Self {
        self.lease = duration;
        self
    }

    /// Checks all options, and gives those of the client.
    pub(crate) fn checked_client(&self) -> Result<ClientOptions> {
        for (name, bytes) in [
            ("memory", self.read.memory as u64),
            ("max_tail_size", self.read.tail.max_bytes),
        ] {
            if bytes < LEAST_BYTES {
                return Err(Error::invalid(format!(
                    "{name} is {bytes} bytes, and must be at least 1 MiB"
                )));
            }
        }
        for (name, duration) in [
            ("connect_timeout", self.client.connect_timeout),
            ("request_timeout", self.client.request_timeout),
            ("lease", self.lease),
        ] {
            if duration.is_zero() {
                return Err(Error::invalid(format!("{name} must be above zero")));
            }
        }
        let servers = self.bootstrap_servers.split(',').map(address);
        Ok(ClientOptions {
            bootstrap_servers: servers.collect::<Result<_>>()?,
            ..self.client.clone()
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
