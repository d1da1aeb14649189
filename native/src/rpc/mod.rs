//! The few calls of Fluss's protocol that a reader makes. None of them needs the coordinator.

mod cluster;
pub mod codes;
mod connection;
pub mod messages;
mod server;

pub(crate) use cluster::Cluster;
pub(crate) use connection::Patience;
pub(crate) use server::Server;
