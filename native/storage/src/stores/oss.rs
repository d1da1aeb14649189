//! Alibaba Cloud OSS.

use opendal_core::{Operator, Result};
use opendal_service_oss::Oss;

use super::ObjectStore;
use crate::settings::{Address, Credentials};

pub(crate) static STORE: ObjectStore = ObjectStore {
    name: "OSS",
    setting_prefixes: &["fs.oss."],
    key_settings: ["accessKeyId", "accessKeySecret", "securityToken"],
    tls_setting: "connection.secure.enabled",
    default_endpoint: None,
    obeys_proxy_variables: false,
    operator,
};

fn operator(bucket: &str, address: &Address, credentials: &Credentials) -> Result<Operator> {
    let oss = Oss::default()
        .bucket(bucket)
        .endpoint(&address.endpoint)
        .addressing_style(if address.path_style {
            "path"
        } else {
            "virtual"
        })
        .access_key_id(&credentials.id)
        .access_key_secret(&credentials.secret)
        .security_token(credentials.session.as_deref().unwrap_or_default());
    Operator::new(oss)
}
