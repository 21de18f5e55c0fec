//! The reqwest client that is used when the user brings none.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustls::{ClientConfig, ConfigBuilder, RootCertStore, WantsVerifier};
use rustls_platform_verifier::BuilderVerifierExt;

use super::endpoint::Endpoint;
use crate::model::{ModelError, ModelErrorKind};

pub(super) fn client(
    endpoint: &Endpoint,
    connect: Duration,
) -> Result<reqwest::Client, ModelError> {
    let failed = |error: &dyn std::fmt::Display| {
        ModelError::new(ModelErrorKind::Config, format!("cannot set up HTTP: {error}"))
            .with_advice("Install the system's CA certificates, or pass your own `http_client`")
    };
    let tls = match endpoint.base.scheme() {
        // Plain HTTP must work on a system that has no certificates.
        "http" if endpoint.is_loopback() => without_roots(),
        "http" => with_system_roots().or_else(|_| without_roots()),
        _ => with_system_roots(),
    };
    let builder = reqwest::Client::builder()
        .tls_backend_preconfigured(tls.map_err(|error| failed(&error))?)
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(connect);
    let builder = if endpoint.is_loopback() { builder.no_proxy() } else { builder };
    builder.build().map_err(|error| failed(&error))
}

/// reqwest shows its policy only in `Debug`. What is not known to be off counts as on.
pub(super) fn follows_redirects(client: &reqwest::Client) -> bool {
    !format!("{client:?}").contains("Policy(None)")
}

/// Names its crypto provider, so that the process-wide default stays the application's choice.
fn tls() -> Result<ConfigBuilder<ClientConfig, WantsVerifier>, rustls::Error> {
    let provider = Arc::new(rustls::crypto::ring::default_provider());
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
