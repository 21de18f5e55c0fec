//! Models behind HTTP.

use std::time::Duration;

use super::{Backend, ModelError, ModelErrorKind, ReplyFuture, Request};

#[derive(Clone, Default)]
pub(super) struct HttpSettings {
    pub base_url: Option<String>,
    pub api_key: Option<String>,
    pub client: Option<reqwest::Client>,
    pub limits: Limits,
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub connect: Duration,
    pub request: Duration,
    pub idle: Duration,
    pub reply_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            connect: Duration::from_secs(10),
            request: Duration::from_secs(600),
            idle: Duration::from_secs(120),
            reply_bytes: 16 << 20,
        }
    }
}

pub(super) enum HttpBackend {}

impl HttpBackend {
    pub fn new(provider: &str, _: &str, _: &HttpSettings) -> Result<Self, ModelError> {
        Err(ModelError::new(ModelErrorKind::Config, format!("unknown provider {provider:?}")))
    }
}

impl Backend for HttpBackend {
    fn complete<'a>(&'a self, _: &'a Request) -> ReplyFuture<'a> {
        match *self {}
    }
}
