//! Asks the servers for the credentials of their remote storage.

use std::sync::Arc;

use fluss_storage::{Token, TokenSource, Tokens};

use crate::rpc::Cluster;
use crate::rpc::messages::StorageTokenRequest;

/// No token is asked for before a store needs one.
pub fn storage_tokens(cluster: Arc<Cluster>) -> Tokens {
    let (ratio, timeout) = (
        cluster.options.token_renewal_ratio,
        cluster.options.request_timeout,
    );
    let source: TokenSource = Box::new(move || {
        let cluster = cluster.clone();
        Box::pin(async move {
            let issued = cluster.ask(&StorageTokenRequest {}).await?;
            Ok(Token {
                scheme: issued.scheme,
                json: issued.json,
                expires_at_millis: issued.expires_at_millis,
                settings: issued.settings,
            })
        })
    });
    Tokens::new(source, ratio, timeout)
}
