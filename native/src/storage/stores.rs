//! One OpenDAL operator for each bucket, rebuilt when its token changes.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use opendal_core::{HttpTransporter, OperationContext, Operator};
use opendal_http_transport_reqwest::ReqwestTransport;
use opendal_service_fs::Fs;
use opendal_service_oss::Oss;
use opendal_service_s3::S3;
use tokio::sync::Mutex;

use super::location::{Location, Service};
use super::settings::{Address, Credentials, Settings};
use super::token::{TokenSource, Tokens};
use crate::error::{Error, Result};
use crate::rpc::messages::StorageToken as Token;
use crate::spec::StorageOptions;

pub(super) struct Store {
    pub operator: Operator,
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
    tokens: Tokens,
    uses_tokens: AtomicBool,
    by_bucket: Mutex<HashMap<(Service, String), Arc<Store>>>,
}

impl Stores {
    pub fn new(options: StorageOptions, request_timeout: Duration, source: TokenSource) -> Self {
        Self {
            tokens: Tokens::new(source, options.token_renewal_ratio, request_timeout),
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
        let store = |operator, credentials, token| Store {
            operator,
            service,
            credentials,
            token,
            has_served: AtomicBool::new(false),
        };
        if service == Service::Local {
            let operator = Operator::new(Fs::default().root("/")).map_err(cannot_open)?;
            return Ok(store(operator, None, None));
        }
        if let Some(setting) = &self.options.jvm_only_setting {
            return Err(Error::unsupported(format!(
                "only Java's storage clients obey {setting}"
            )));
        }
        let mut settings = Settings::new(service);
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
        let operator = match service {
            Service::S3 => Operator::new(s3(location.bucket, &address, &credentials)),
            _ => Operator::new(oss(location.bucket, &address, &credentials)),
        };
        let context = OperationContext::new().with_http_transport(transport(service, &address)?);
        let operator = operator.map_err(cannot_open)?.with_context(context);
        Ok(store(operator, Some(credentials), token))
    }
}

fn s3(bucket: &str, address: &Address, credentials: &Credentials) -> S3 {
    let mut s3 = S3::default()
        .bucket(bucket)
        .endpoint(&address.endpoint)
        .region(&address.region)
        .access_key_id(&credentials.id)
        .secret_access_key(&credentials.secret)
        .disable_config_load()
        .disable_ec2_metadata();
    if let Some(session) = &credentials.session {
        s3 = s3.session_token(session);
    }
    if address.path_style {
        s3
    } else {
        s3.enable_virtual_host_style()
    }
}

fn oss(bucket: &str, address: &Address, credentials: &Credentials) -> Oss {
    Oss::default()
        .bucket(bucket)
        .endpoint(&address.endpoint)
        .addressing_style(if address.path_style {
            "path"
        } else {
            "virtual"
        })
        .access_key_id(&credentials.id)
        .access_key_secret(&credentials.secret)
        .security_token(credentials.session.as_deref().unwrap_or_default())
}

/// A client of the store's own: OpenDAL's shared one would outlive the reader and its runtime.
fn transport(service: Service, address: &Address) -> Result<HttpTransporter> {
    // A redirect would carry the session token to another host.
    let mut client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    // Of stock's clients, only the one for S3 obeys the proxy variables of the environment.
    if service != Service::S3 {
        client = client.no_proxy();
    }
    // Loading the system's certificates takes time, and fails where there are none.
    if address.endpoint.starts_with("http://") {
        client = client.tls_certs_only([]);
    }
    let client = client
        .build()
        .map_err(|error| Error::unsupported(error).at("no HTTP client"))?;
    Ok(HttpTransporter::new(ReqwestTransport::new(client)))
}

fn cannot_open(error: opendal_core::Error) -> Error {
    Error::unsupported(error.message()).at("the store cannot be opened")
}
