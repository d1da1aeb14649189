#![doc = include_str!("../../../docs/kernel.md")]
#![warn(missing_docs)]

mod batches;
mod cluster;
/// Internal: the Python package ships the command too.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod command;
mod count;
mod description;
/// Internal: the tests of the reader use it too.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod enumerator;
mod error;
mod filter;
mod follow;
mod names;
mod options;
mod plan;
mod position;
mod scan;
mod split;
mod standard;
mod table;

pub use arrow;
pub use batches::Batches;
pub use cluster::Cluster;
pub use description::{ColumnDescription, Description};
pub use error::{Error, ErrorKind, Result};
pub use filter::{Column, Filter, Value, column};
pub use follow::Changes;
pub use options::Options;
pub use plan::{Plan, Statistics};
pub use position::Position;
pub use scan::Scan;
pub use split::Split;
pub use table::Table;
