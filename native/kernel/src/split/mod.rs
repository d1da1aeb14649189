//! One part of a plan, and the form in which it is stored.

pub(crate) mod v1;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use self::v1::Contents;
use crate::error::{Error, ErrorKind, Result};

const VERSION: u64 = 1;

/// One part of a plan. `to_string` gives it as one line of JSON, and `parse` takes that back.
///
/// It names the table, columns, filter, files and offsets, and holds no option or credential.
#[derive(Clone, Debug)]
pub struct Split(pub(crate) Contents);

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u64,
    split: T,
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stored = Versioned {
            version: VERSION,
            split: &self.0,
        };
        f.write_str(&serde_json::to_string(&stored).map_err(|_| fmt::Error)?)
    }
}

impl FromStr for Split {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        let damaged =
            |error| Error::new(ErrorKind::Corrupt, format!("the split is damaged: {error}"));
        let Header { version } = serde_json::from_str(text).map_err(damaged)?;
        if version != VERSION {
            let problem = format!(
                "the split has version {version}, and this library reads version {VERSION}"
            );
            return Err(Error::new(ErrorKind::Unsupported, problem));
        }
        let stored: Versioned<Contents> = serde_json::from_str(text).map_err(damaged)?;
        Ok(Self(stored.split))
    }
}
