//! The reqwest client that is used when the user brings none.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, ConfigBuilder, RootCertStore, WantsVerifier};
use rustls_platform_verifier::BuilderVerifierExt;

use super::endpoint::Endpoint;
use crate::model::{ModelError, ModelErrorKind};

/// Makes clients for one endpoint.
pub(super) struct Connector {
    is_plain: bool,
    is_loopback: bool,
    timeout: Duration,
}

impl Connector {
    pub fn new(endpoint: &Endpoint, timeout: Duration) -> Self {
        let is_plain = endpoint.base.scheme() == "http";
        Self { is_plain, is_loopback: endpoint.is_loopback(), timeout }
    }

    pub fn client(&self) -> Result<reqwest::Client, ModelError> {
        let failed = |error: &dyn std::fmt::Display| {
            ModelError::new(ModelErrorKind::Config, format!("cannot set up HTTP: {error}"))
                .with_advice("Install the system's CA certificates, or pass your own `http_client`")
        };
        let tls = match (self.is_plain, self.is_loopback) {
            // Plain HTTP must work on a system that has no certificates.
            (true, true) => without_roots(),
            (true, false) => with_system_roots().or_else(|_| without_roots()),
            (false, _) => with_system_roots(),
        };
        let builder = reqwest::Client::builder()
            .tls_backend_preconfigured(tls.map_err(|error| failed(&error))?)
            .redirect(reqwest::redirect::Policy::none())
            // The client has retries of its own, and reqwest would copy each request for these.
            .retry(reqwest::retry::never().max_retries_per_request(0))
            .connect_timeout(self.timeout);
        let builder = if self.is_loopback { builder.no_proxy() } else { builder };
        builder.build().map_err(|error| failed(&error))
    }
}

/// reqwest shows its policy only in `Debug`. What is not known to be off counts as on.
pub(super) fn follows_redirects(client: &reqwest::Client) -> bool {
    !format!("{client:?}").contains("Policy(None)")
}

/// Uses the application's crypto provider if it has installed one, and never installs one itself.
fn tls() -> Result<ConfigBuilder<ClientConfig, WantsVerifier>, rustls::Error> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster")]
    let ring = || Arc::new(rustls::crypto::ring::default_provider());
    let provider = CryptoProvider::get_default().cloned().unwrap_or_else(ring);
    ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()
}

fn without_roots() -> Result<ClientConfig, rustls::Error> {
    Ok(tls()?.with_root_certificates(RootCertStore::empty()).with_no_client_auth())
}

/// Reading the system's certificates takes milliseconds, so it happens once.
fn with_system_roots() -> Result<ClientConfig, rustls::Error> {
    static CONFIG: OnceLock<Result<ClientConfig, rustls::Error>> = OnceLock::new();
    CONFIG.get_or_init(|| Ok(tls()?.with_platform_verifier()?.with_no_client_auth())).clone()
}
