//! The few calls of Fluss's protocol that we make. None of a reader's needs the coordinator.

mod cluster;
pub mod codes;
mod connection;
pub mod messages;
pub mod planning;
mod server;

pub(crate) use cluster::Cluster;
pub(crate) use connection::Patience;
pub(crate) use server::Server;
