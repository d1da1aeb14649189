//! The stores that a reader has opened, one for each bucket. Each kind of store has a file here.

pub(crate) mod local;
pub(crate) mod oss;
pub(crate) mod s3;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use fluss_core::{Error, Result};
use opendal_core::{HttpTransporter, Operator};
use tokio::sync::Mutex;

use crate::location::{Location, Service};
use crate::settings::{Address, Credentials, Settings};
use crate::token::{Token, Tokens};
use crate::{StorageOptions, transport};

/// All that is particular to one kind of object store.
pub(crate) struct ObjectStore {
    pub name: &'static str,
    /// What Fluss's file system plugin accepts in front of the name of a setting.
    pub setting_prefixes: &'static [&'static str],
    /// The names of the settings for the key's id, its secret and the session token.
    pub key_settings: [&'static str; 3],
    pub tls_setting: &'static str,
    pub default_endpoint: Option<&'static str>,
    /// Whether stock's client for this store obeys `HTTPS_PROXY` and its like.
    pub obeys_proxy_variables: bool,
    operator: fn(&str, &Address, &Credentials) -> opendal_core::Result<Operator>,
}

/// One bucket, or the local disk. It is opened again when its token changes.
pub(super) struct Store {
    pub operator: Operator,
    /// Absent for the local disk.
    pub transport: Option<HttpTransporter>,
    pub service: Service,
    pub credentials: Option<Credentials>,
    /// Where the credentials are from, unless they were configured.
    pub token: Option<Arc<Token>>,
    has_served: AtomicBool,
}

impl Store {
    pub fn note_success(&self) {
        self.has_served.store(true, Ordering::Relaxed);
    }

    pub fn has_served(&self) -> bool {
        self.has_served.load(Ordering::Relaxed)
    }
}

pub(super) struct Stores {
    options: StorageOptions,
    tokens: Arc<Tokens>,
    uses_tokens: AtomicBool,
    by_bucket: Mutex<HashMap<(Service, String), Arc<Store>>>,
}

impl Stores {
    pub fn new(options: StorageOptions, tokens: Arc<Tokens>) -> Self {
        Self {
            tokens,
            uses_tokens: AtomicBool::new(false),
            by_bucket: Mutex::default(),
            options,
        }
    }

    pub async fn get(&self, location: &Location<'_>) -> Result<Arc<Store>> {
        let mut stores = self.by_bucket.lock().await;
        let name = (location.service, location.bucket.to_owned());
        let old = stores.get(&name).cloned();
        if let Some(old) = &old {
            match &old.token {
                Some(token) if !Arc::ptr_eq(token, &self.tokens.get().await?) => {}
                _ => return Ok(old.clone()),
            }
        }
        let store = Arc::new(self.open(location).await?);
        if old.is_some_and(|old| old.has_served()) {
            store.note_success();
        }
        stores.insert(name, store.clone());
        Ok(store)
    }

    pub async fn discard(&self, refused: &Arc<Token>) {
        self.tokens.discard(refused).await;
    }

    pub fn awaits_token(&self) -> bool {
        self.uses_tokens.load(Ordering::Relaxed) && self.tokens.is_missing()
    }

    async fn open(&self, location: &Location<'_>) -> Result<Store> {
        let service = location.service;
        let store = |operator, transport, credentials, token| Store {
            operator,
            transport,
            service,
            credentials,
            token,
            has_served: AtomicBool::new(false),
        };
        let Some(kind) = service.object_store() else {
            return Ok(store(
                local::operator().map_err(cannot_open)?,
                None,
                None,
                None,
            ));
        };
        if let Some(setting) = &self.options.jvm_only_setting {
            return Err(Error::unsupported(format!(
                "only Java's storage clients obey {setting}"
            )));
        }
        let mut settings = Settings::new(kind);
        settings.add(self.options.settings.iter())?;
        let (credentials, token) = match settings.credentials()? {
            Some(configured) => (configured, None),
            None => {
                self.uses_tokens.store(true, Ordering::Relaxed);
                let token = self.tokens.get().await?;
                if Service::of_scheme(&token.scheme) != Some(service) {
                    let problem = format!("the servers issue tokens for `{}` only", token.scheme);
                    return Err(Error::unsupported(problem));
                }
                settings.add(token.settings.iter())?;
                (token.credentials()?, Some(token))
            }
        };
        let address = settings.address(location.bucket)?;
        let operator =
            (kind.operator)(location.bucket, &address, &credentials).map_err(cannot_open)?;
        let transport = transport::open(kind, &address)?;
        Ok(store(operator, Some(transport), Some(credentials), token))
    }
}

fn cannot_open(error: opendal_core::Error) -> Error {
    Error::unsupported(error.message()).at("the store cannot be opened")
}
