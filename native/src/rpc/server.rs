//! One server: the connections to it that are not in use, and whether it answers.

use std::sync::Arc;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

use super::connection::{Connection, Patience};
use super::messages::Call;
use crate::error::{Error, ErrorKind, Result};
use crate::spec::{Address, ClientOptions};
use crate::sync::Lock;

/// Each call takes a connection, and thousands of partitions can ask for their leaders at once.
const CONCURRENT_QUESTIONS: usize = 2;

pub(crate) struct Server {
    pub address: Address,
    options: Arc<ClientOptions>,
    idle: Lock<Vec<Connection>>,
    questions: Semaphore,
    /// When and how the server last failed to answer, unless it has answered since.
    silence: Lock<Option<(Instant, Error)>>,
}

impl Server {
    pub(super) fn new(address: Address, options: Arc<ClientOptions>) -> Self {
        Self {
            address,
            options,
            idle: Lock::default(),
            questions: Semaphore::new(CONCURRENT_QUESTIONS),
            silence: Lock::default(),
        }
    }

    /// Makes a call that the server answers at once. It never queues behind a fetch.
    pub async fn ask<C: Call>(&self, request: &C) -> Result<C::Reply> {
        let _slot = self.queue_for(&self.questions).await?;
        self.call(request, Patience::default()).await
    }

    /// Waits for one of `slots`, and fails if the server has fallen silent meanwhile. Otherwise
    /// each call in a long queue would wait out a timeout of its own before it tried elsewhere.
    pub async fn queue_for<'a>(&self, slots: &'a Semaphore) -> Result<SemaphorePermit<'a>> {
        let queued_at = Instant::now();
        let slot = slots.acquire().await.map_err(Error::internal)?;
        match &*self.silence.lock() {
            Some((since, error)) if *since > queued_at => Err(error.clone()),
            _ => Ok(slot),
        }
    }

    pub(super) fn is_silent(&self) -> bool {
        self.silence.lock().is_some()
    }

    /// Makes a call on a connection of its own. The caller must bound how many it makes at once.
    pub async fn call<C: Call>(&self, request: &C, patience: Patience<'_>) -> Result<C::Reply> {
        let reply = self.call_on_any_connection(request, patience).await;
        let reply = reply.map_err(|error| error.at(format_args!("server {}", self.address)));
        *self.silence.lock() = match &reply {
            Err(error) if error.is_retryable() && error.server_code().is_none() => {
                // Whatever broke this connection has most likely broken the others.
                self.idle.lock().clear();
                Some((Instant::now(), error.clone()))
            }
            _ => None,
        };
        reply
    }

    async fn call_on_any_connection<C: Call>(
        &self,
        request: &C,
        patience: Patience<'_>,
    ) -> Result<C::Reply> {
        let idle = self.idle.lock().pop();
        if let Some(connection) = idle {
            match self.call_on(connection, request, patience).await {
                // Servers hang up on idle connections, so only a new one shows if this server is up.
                Err(error)
                    if error.kind() == ErrorKind::Unavailable && error.server_code().is_none() => {}
                reply => return reply,
            }
        }
        let connection = Connection::open(&self.address, &self.options).await?;
        self.call_on(connection, request, patience).await
    }

    async fn call_on<C: Call>(
        &self,
        mut connection: Connection,
        request: &C,
        patience: Patience<'_>,
    ) -> Result<C::Reply> {
        let reply = connection.call(request, patience).await?;
        self.idle.lock().push(connection);
        Ok(reply)
    }
}
