//! The kernel's types for Python. They only convert and call, and `fluss_scan/_native.pyi` declares them.
//!
//! No thread of ours ever takes the GIL, so none can hold up the end of the interpreter.

mod capsules;
mod cluster;
mod process;
mod streams;
mod waiting;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::capsules::{Chunk, ordered_metadata};
    #[pymodule_export]
    use super::cluster::{Cluster, Table};
    #[pymodule_export]
    use super::streams::{Batches, Changes, Plan, Planning};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn run_command(py: Python<'_>, words: Vec<OsString>) -> u8 {
        py.detach(|| fluss_scan::command::main(words))
    }
}
