//! One part of a plan, and the form in which it is stored.

mod shard;
mod stored;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use fluss_core::TablePath;
use fluss_expr::Expr;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::stored::{Contents, Predicate};
use crate::error::{Error, ErrorKind, Result};

const LATEST_VERSION: u64 = 4;

/// One part of a plan. `to_string` gives it as one line of JSON, and `parse` takes that back.
///
/// It names the table, columns, filter, files and offsets, and holds no option or credential.
#[derive(Clone, Debug)]
pub struct Split {
    pub(crate) table: TablePath,
    pub(crate) columns: Vec<String>,
    pub(crate) filter: Option<Arc<Expr>>,
    pub(crate) part: fluss_reader::Split,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u64,
    split: T,
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let filter = self
            .filter
            .as_deref()
            .map(|it| Predicate::of(it).ok_or(fmt::Error));
        let split = Contents {
            table: self.table.clone().into(),
            columns: self.columns.clone(),
            filter: filter.transpose()?,
            part: self.part.clone().into(),
        };
        let of_filter = split.filter.as_ref().map_or(1, Predicate::version);
        let stored = Versioned {
            version: of_filter.max(split.part.version()),
            split,
        };
        f.write_str(&serde_json::to_string(&stored).map_err(|_| fmt::Error)?)
    }
}

impl FromStr for Split {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Versioned::<Contents> { split, .. } = parse_versioned(text, "split", LATEST_VERSION)?;
        Ok(Self {
            table: split.table.into(),
            columns: split.columns,
            filter: split.filter.map(|it| Arc::new(it.into())),
            part: split.part.into(),
        })
    }
}

/// Parses the JSON of something that users have stored, if its `version` is one that we know.
pub(crate) fn parse_versioned<T: DeserializeOwned>(
    text: &str,
    what: &str,
    latest: u64,
) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        version: u64,
    }
    let damaged = |error| {
        Error::new(
            ErrorKind::Corrupt,
            format!("the {what} is damaged: {error}"),
        )
    };
    let Header { version } = serde_json::from_str(text).map_err(damaged)?;
    if !(1..=latest).contains(&version) {
        let problem = format!(
            "the {what} has version {version}, and this library reads up to version {latest}"
        );
        return Err(Error::new(ErrorKind::Unsupported, problem));
    }
    serde_json::from_str(text).map_err(damaged)
}
