//! How to reach the servers, and how much to ask of them at a time.

use std::fmt;
use std::num::NonZeroUsize;
use std::time::Duration;

use serde::{Deserialize, Deserializer};

/// Readers whose options are equal can share their connections and tokens.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClientOptions {
    pub bootstrap_servers: Vec<Address>,
    #[serde(rename = "connect_timeout_ms", deserialize_with = "millis")]
    pub connect_timeout: Duration,
    #[serde(rename = "request_timeout_ms", deserialize_with = "millis")]
    pub request_timeout: Duration,
    /// How long calls are repeated through an outage. Without it, fetches are repeated for ever.
    #[serde(skip)]
    pub retry_for: Option<Duration>,
    pub sasl_plain: Option<SaslPlain>,
    /// The part of a storage token's life after which it is renewed.
    pub token_renewal_ratio: f64,
    /// Whether the splits were planned as if each partition had the table's number of buckets.
    pub assumes_one_bucket_count: bool,
    /// Whether the splits are the table's contents at one moment, as the kernel's are. Such a split
    /// fails when a part of it is gone, where one of Flink's waits for it or goes on without it.
    #[serde(skip)]
    pub has_frozen_plans: bool,
}

impl ClientOptions {
    pub const DEFAULT_REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

    /// The defaults of Fluss's own client.
    pub fn new(bootstrap_servers: Vec<Address>) -> Self {
        Self {
            bootstrap_servers,
            connect_timeout: Duration::from_secs(15),
            request_timeout: Self::DEFAULT_REQUEST_TIMEOUT,
            retry_for: None,
            sasl_plain: None,
            token_renewal_ratio: 0.75,
            assumes_one_bucket_count: false,
            has_frozen_plans: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

/// It is not `Debug`, so that the credentials cannot reach a message.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SaslPlain {
    pub username: String,
    pub password: String,
}

/// The `client.scanner.log.*` options.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LogOptions {
    pub check_crc: bool,
    /// The most rows in one batch that the consumer gets.
    pub max_poll_records: Option<usize>,
    pub fetch_max_bytes: i32,
    pub fetch_max_bytes_for_bucket: i32,
    pub fetch_min_bytes: i32,
    #[serde(rename = "fetch_wait_max_ms", deserialize_with = "millis")]
    pub fetch_wait_max: Duration,
    /// The protocol's code for the tier that a 1.0 server should prefer.
    pub read_preference: Option<i32>,
}

impl Default for LogOptions {
    fn default() -> Self {
        Self {
            check_crc: true,
            max_poll_records: None,
            fetch_max_bytes: 16 << 20,
            fetch_max_bytes_for_bucket: 1 << 20,
            fetch_min_bytes: 1,
            fetch_wait_max: Duration::from_millis(500),
            read_preference: None,
        }
    }
}

/// The `client.scanner.remote-log.*` options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RemoteLogOptions {
    pub chunk_size: NonZeroUsize,
    pub max_prefetch_chunks: NonZeroUsize,
    /// The most segments that a reader reads at the same time.
    pub max_segments: NonZeroUsize,
}

impl Default for RemoteLogOptions {
    fn default() -> Self {
        let positive = |value| NonZeroUsize::new(value).unwrap_or(NonZeroUsize::MIN);
        Self {
            chunk_size: positive(8 << 20),
            max_prefetch_chunks: positive(5),
            max_segments: positive(4),
        }
    }
}

fn millis<'de, D: Deserializer<'de>>(input: D) -> Result<Duration, D::Error> {
    u64::deserialize(input).map(Duration::from_millis)
}
