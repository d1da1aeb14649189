//! The reader's planner, behind a boxed future.
//!
//! An async function is compiled in the crate that polls it. The box makes that this crate, so
//! that a program does not spend a minute compiling the planners of both lakes again.

use std::time::Duration;

use fluss_reader::plan::{self, Planned};
use fluss_reader::{Result, ScanSpec};
use futures::future::BoxFuture;

#[inline(never)]
pub(crate) fn plan(
    scan: ScanSpec,
    lake_only: bool,
    lease: Duration,
) -> BoxFuture<'static, Result<Planned>> {
    Box::pin(plan::plan(scan, lake_only, lease))
}
