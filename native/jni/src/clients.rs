//! Lets the readers of one job share a client.

use std::sync::{Arc, Weak};

use fluss_reader::{Client, ClientOptions};
use parking_lot::Mutex;

/// By job id. A client, with its connections and its copy of the password, lasts only while a reader
/// has it.
static CLIENTS: Mutex<Vec<(String, Weak<Client>)>> = Mutex::new(Vec::new());

/// Another job gets a client of its own even if its options are equal. By the time it starts, the
/// password may have been revoked, or the bootstrap address may lead to another cluster.
pub(crate) fn client_for(job_id: String, options: ClientOptions) -> Arc<Client> {
    let mut clients = CLIENTS.lock();
    clients.retain(|(_, client)| client.strong_count() > 0);
    let of_job = clients.iter().filter(|(owner, _)| *owner == job_id);
    let mut open = of_job.filter_map(|(_, client)| client.upgrade());
    if let Some(client) = open.find(|it| *it.options() == options) {
        return client;
    }
    let client = Arc::new(Client::new(options));
    clients.push((job_id, Arc::downgrade(&client)));
    client
}

#[cfg(test)]
mod tests {
    use fluss_reader::SaslPlain;

    use super::*;

    fn client_of(job_id: &str, password: &str) -> Arc<Client> {
        let login = SaslPlain {
            username: "user".into(),
            password: password.into(),
        };
        client_for(
            job_id.into(),
            ClientOptions {
                sasl_plain: Some(login),
                ..ClientOptions::new(Vec::new())
            },
        )
    }

    #[test]
    fn only_one_job_with_equal_options_shares_a_client_and_only_while_it_is_in_use() {
        let first = client_of("job", "a");
        assert!(Arc::ptr_eq(&first, &client_of("job", "a")));
        assert!(!Arc::ptr_eq(&first, &client_of("job", "b")));
        assert!(!Arc::ptr_eq(&first, &client_of("another job", "a")));
        let watched = Arc::downgrade(&first);
        drop(first);
        assert!(watched.upgrade().is_none());
    }
}
