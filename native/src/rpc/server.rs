//! One server, with the connections to it that are not in use.

use std::sync::Arc;

use super::connection::{Connection, Patience};
use super::messages::Call;
use crate::error::Result;
use crate::spec::{Address, ClientOptions};
use crate::sync::Lock;

pub(crate) struct Server {
    pub address: Address,
    options: Arc<ClientOptions>,
    idle: Lock<Vec<Connection>>,
}

impl Server {
    pub(super) fn new(address: Address, options: Arc<ClientOptions>) -> Self {
        Self {
            address,
            options,
            idle: Lock::default(),
        }
    }

    /// Makes a call on a connection of its own, so that no call ever queues behind another.
    pub async fn call<C: Call>(&self, request: &C, patience: Patience<'_>) -> Result<C::Reply> {
        self.call_on_any_connection(request, patience)
            .await
            .map_err(|error| {
                if error.server_code().is_none() {
                    // Whatever broke this connection has most likely broken the others.
                    self.idle.lock().clear();
                }
                error.at(format_args!("server {}", self.address))
            })
    }

    async fn call_on_any_connection<C: Call>(
        &self,
        request: &C,
        patience: Patience<'_>,
    ) -> Result<C::Reply> {
        let idle = self.idle.lock().pop();
        let mut connection = match idle {
            Some(connection) => connection,
            None => Connection::open(&self.address, &self.options).await?,
        };
        let reply = connection.call(request, patience).await?;
        self.idle.lock().push(connection);
        Ok(reply)
    }
}
