#![doc = include_str!("../../../docs/kernel.md")]
#![warn(missing_docs)]

mod batches;
mod error;
mod filter;
mod options;
mod plan;

mod scan;
mod split;
mod standard;
mod table;

pub use arrow;
pub use batches::Batches;
pub use error::{Error, ErrorKind, Result};
pub use filter::{Column, Filter, Value, column};
pub use options::Options;
pub use plan::{Plan, Statistics};
pub use scan::Scan;
pub use split::Split;
pub use table::Table;
