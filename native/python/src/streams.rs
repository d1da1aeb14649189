//! Plans, and the streams of batches that Python takes a chunk at a time.
//!
//! A lock is held only without the GIL, or by a call that waits for nothing. Otherwise two threads
//! could each wait for what the other holds.

use std::time::Duration;

use arrow::array::RecordBatch;
use futures::future::{BoxFuture, Fuse};
use futures::{FutureExt, TryStreamExt};
use parking_lot::Mutex;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::capsules::{Chunk, Schema};
use crate::process::OfProcess;
use crate::waiting::{exception, for_a_moment, within};

/// Enough to make Python's work for each chunk small, and little enough to stay in the cache.
const CHUNK_BYTES: usize = 4 << 20;
/// Garbage collection and the end of the program wait for a release. A lease also ends by itself.
const LONGEST_RELEASE: Duration = Duration::from_secs(5);

/// Says whether the servers have confirmed it.
fn ask_about_lease(work: impl Future<Output = fluss_scan::Result<()>>) -> PyResult<bool> {
    Ok(matches!(within(LONGEST_RELEASE, work)?, Some(Ok(()))))
}

/// A plan that is being made. Dropping it cancels that.
#[pyclass(frozen, module = "fluss_scan._native")]
pub struct Planning(OfProcess<Mutex<Fuse<PlanFuture>>>);

type PlanFuture = BoxFuture<'static, fluss_scan::Result<fluss_scan::Plan>>;

impl Planning {
    pub fn new(
        work: impl Future<Output = fluss_scan::Result<fluss_scan::Plan>> + Send + 'static,
    ) -> Self {
        Self(OfProcess::new(Mutex::new(work.boxed().fuse())))
    }
}

#[pymethods]
impl Planning {
    /// The plan, if it is made within a moment.
    fn take(&self, py: Python<'_>) -> PyResult<Option<Plan>> {
        let work = self.0.get()?;
        let made = py.detach(|| for_a_moment(&mut *work.lock()))?;
        Ok(made.transpose().map_err(exception)?.map(Plan::from))
    }
}

#[pyclass(frozen, module = "fluss_scan._native")]
pub struct Plan {
    /// Absent after its release.
    plan: OfProcess<Mutex<Option<fluss_scan::Plan>>>,
    #[pyo3(get)]
    estimated_rows: u64,
    #[pyo3(get)]
    estimated_bytes: u64,
}

impl From<fluss_scan::Plan> for Plan {
    fn from(plan: fluss_scan::Plan) -> Self {
        Self {
            estimated_rows: plan.statistics().estimated_rows,
            estimated_bytes: plan.statistics().estimated_bytes,
            plan: OfProcess::new(Mutex::new(Some(plan))),
        }
    }
}

impl Plan {
    fn with<T>(&self, call: impl FnOnce(&fluss_scan::Plan) -> T) -> PyResult<T> {
        let result = self.plan.get()?.lock().as_ref().map(call);
        result.ok_or_else(|| PyValueError::new_err("the plan has been released"))
    }
}

#[pymethods]
impl Plan {
    fn splits(&self) -> PyResult<Vec<String>> {
        self.with(|it| it.splits().iter().map(ToString::to_string).collect())
    }

    fn read(&self) -> PyResult<Batches> {
        self.with(fluss_scan::Plan::read)?
            .map(Batches::from)
            .map_err(exception)
    }

    fn renew(&self, py: Python<'_>) -> PyResult<bool> {
        let renewal = self
            .plan
            .get()?
            .lock()
            .as_ref()
            .map(fluss_scan::Plan::renew);
        py.detach(|| renewal.map_or(Ok(true), ask_about_lease))
    }

    fn release(&self, py: Python<'_>) -> PyResult<bool> {
        let plan = self.plan.get()?.lock().take();
        py.detach(|| plan.map_or(Ok(true), |it| ask_about_lease(it.release())))
    }
}

#[pyclass(frozen, module = "fluss_scan._native")]
pub struct Batches(OfProcess<Mutex<fluss_scan::Batches>>);

impl From<fluss_scan::Batches> for Batches {
    fn from(batches: fluss_scan::Batches) -> Self {
        Self(OfProcess::new(Mutex::new(batches)))
    }
}

#[pymethods]
impl Batches {
    /// The batches that come within a moment, which may be none. Gives `None` after the last.
    fn take(&self, py: Python<'_>) -> PyResult<Option<Chunk>> {
        let stream = self.0.get()?;
        let (ending, chunk) = py.detach(|| {
            let (stream, mut batches) = (&mut *stream.lock(), Vec::new());
            let ending = for_a_moment(async {
                let mut bytes = 0;
                while bytes < CHUNK_BYTES {
                    let Some(batch) = stream.try_next().await? else {
                        return Ok(true);
                    };
                    bytes += batch.get_array_memory_size();
                    batches.push(batch);
                }
                Ok(false)
            });
            (
                ending,
                Chunk {
                    schema: stream.schema(),
                    batches,
                },
            )
        });
        let has_ended = ending?.unwrap_or(Ok(false)).map_err(exception)?;
        Ok((!has_ended || !chunk.batches.is_empty()).then_some(chunk))
    }
}

/// Ctrl-C can come between any call and the `return` of its batch. So the last batch is kept until
/// Python's count of those that it has `returned` includes it.
#[pyclass(frozen, module = "fluss_scan._native")]
pub struct Changes(OfProcess<Mutex<Following>>);

struct Following {
    stream: fluss_scan::Changes,
    taken: u64,
    /// The last batch that was taken, and the position before it.
    last: Option<(RecordBatch, Option<fluss_scan::Position>)>,
}

impl From<fluss_scan::Changes> for Changes {
    fn from(stream: fluss_scan::Changes) -> Self {
        Self(OfProcess::new(Mutex::new(Following {
            stream,
            taken: 0,
            last: None,
        })))
    }
}

impl Changes {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut Following) -> T + Send,
    ) -> PyResult<T> {
        let following = self.0.get()?;
        Ok(py.detach(|| call(&mut following.lock())))
    }
}

#[pymethods]
impl Changes {
    /// Like [`Batches::take`], but with one batch at most, so that the position is that of the caller.
    fn take(&self, py: Python<'_>, returned: u64) -> PyResult<Option<Chunk>> {
        let taken = self.with(py, |it| {
            if returned == it.taken {
                it.last = None;
                let before = it.stream.position().cloned();
                match for_a_moment(it.stream.try_next())?.transpose() {
                    Ok(Some(Some(batch))) => {
                        (it.last, it.taken) = (Some((batch, before)), returned + 1)
                    }
                    Ok(Some(None)) => return PyResult::Ok(Ok(None)),
                    Ok(None) => {}
                    Err(error) => return Ok(Err(error)),
                }
            }
            Ok(Ok(Some(Chunk {
                schema: it.stream.schema(),
                batches: it.last.iter().map(|it| it.0.clone()).collect(),
            })))
        });
        taken??.map_err(exception)
    }

    fn schema(&self, py: Python<'_>) -> PyResult<Schema> {
        self.with(py, |it| Schema(it.stream.schema()))
    }

    fn position(&self, py: Python<'_>, returned: u64) -> PyResult<Option<String>> {
        self.with(py, |it| match &it.last {
            Some((_, before)) if returned < it.taken => before.as_ref().map(ToString::to_string),
            _ => it.stream.position().map(ToString::to_string),
        })
    }

    fn is_reading_the_log(&self, py: Python<'_>) -> PyResult<bool> {
        self.with(py, |it| it.stream.is_reading_the_log())
    }

    fn release(&self, py: Python<'_>) -> PyResult<bool> {
        self.with(py, |it| ask_about_lease(it.stream.close()))?
    }
}
