//! A client's settings.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::client::Shared;
use super::http::{HttpBackend, HttpSettings};
use super::retry::{Retrier, RetryLimits};
use super::secrets::Secrets;
use super::{Backend, Client, ModelError, ModelErrorKind, ModelOptions, Profile};

/// The settings of a [`Client`], from [`Client::builder`].
#[derive(Clone)]
#[must_use]
pub struct ClientBuilder {
    name: String,
    backend: Option<Arc<dyn Backend>>,
    profile: Option<Profile>,
    options: ModelOptions,
    retry: RetryLimits,
    http: HttpSettings,
    secrets: Secrets,
    #[cfg(feature = "blocking")]
    lanes: Option<Arc<super::lanes::Lanes>>,
}

impl ClientBuilder {
    pub(super) fn new(name: &str) -> Self {
        Self {
            name: name.trim_start_matches('\u{feff}').trim().into(),
            backend: None,
            profile: None,
            options: ModelOptions::default(),
            retry: RetryLimits::default(),
            http: HttpSettings::default(),
            secrets: Secrets::default(),
            #[cfg(feature = "blocking")]
            lanes: None,
        }
    }

    /// Sends requests here: `…/v1` for the OpenAI wires, the bare origin for Anthropic and Gemini.
    /// Another server than the provider's own gets only the key given to [`api_key`](Self::api_key).
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        self.http.base_url = Some(url.into());
        self
    }

    /// Uses this key, and not the one in the provider's variable.
    pub fn api_key(mut self, key: impl Into<String>) -> Self {
        self.http.api_key = Some(key.into());
        self
    }

    /// Overrides what the model is believed to support.
    pub fn profile(mut self, profile: Profile) -> Self {
        self.profile = Some(profile);
        self
    }

    /// Sets the sampling, reasoning, headers and body fields that every call starts from.
    pub fn options(mut self, options: ModelOptions) -> Self {
        self.options = options;
        self
    }

    /// Uses your own HTTP client, with its proxies, TLS roots and connect timeout.
    ///
    /// If it follows redirects, the key travels as a bearer token, which reqwest keeps from other
    /// origins. Gemini has no such form, so it needs a client with `redirect(Policy::none())`.
    pub fn http_client(mut self, client: reqwest::Client) -> Self {
        self.http.client = Some(client);
        self
    }

    /// Uses your own [`Backend`]. The client's name is then only a label.
    pub fn backend(mut self, backend: impl Backend) -> Self {
        self.backend = Some(Arc::new(backend));
        self
    }

    /// Sets how often a failed connection, a 408, a 429 or a 5xx is retried. The default is 3.
    pub fn max_retries(mut self, retries: u32) -> Self {
        self.retry.max_retries = retries;
        self
    }

    /// Sets the wait before the first retry, which then doubles, with jitter. The default is 250 ms.
    pub fn retry_delay(mut self, delay: Duration) -> Self {
        self.retry.first_delay = delay.min(Duration::from_secs(86_400));
        self
    }

    /// Sets the longest `Retry-After` that is obeyed; a longer one is an error. The default is 60 s.
    pub fn max_retry_after(mut self, wait: Duration) -> Self {
        self.retry.max_retry_after = wait;
        self
    }

    /// Sets the time to connect. The default is 10 s.
    pub fn connect_timeout(mut self, time: Duration) -> Self {
        self.http.limits.connect = time;
        self
    }

    /// Sets the time for one HTTP request, to the end of its reply. The default is 10 min.
    pub fn request_timeout(mut self, time: Duration) -> Self {
        self.http.limits.request = time;
        self
    }

    /// Sets the longest silence in a streamed HTTP reply. The default is 2 min.
    pub fn idle_timeout(mut self, time: Duration) -> Self {
        self.http.limits.idle = time;
        self
    }

    /// Sets the size of the largest reply. The default is 16 MiB.
    pub fn max_reply_bytes(mut self, bytes: usize) -> Self {
        self.http.limits.reply_bytes = bytes;
        self
    }

    /// Checks the settings and makes the client. Nothing is sent yet.
    pub fn build(mut self) -> Result<Client, ModelError> {
        let (provider, model) = self.name.split_once(':').unwrap_or((&self.name, ""));
        let (provider, model) = (provider.trim().to_ascii_lowercase(), model.trim().to_owned());
        let backend = match &self.backend {
            Some(backend) => backend.clone(),
            None if provider == "local" => self.local(&model)?,
            None => {
                let backend = HttpBackend::new(&provider, &model, &self.http)?;
                self.secrets = backend.secrets();
                #[cfg(feature = "blocking")]
                if self.http.client.is_none() {
                    self.lanes = Some(Arc::default());
                }
                Arc::new(backend)
            }
        };
        let model = if model.is_empty() { provider.clone() } else { model };
        Ok(self.assemble(provider, model, backend))
    }

    fn local(&self, model: &str) -> Result<Arc<dyn Backend>, ModelError> {
        let refuse = |why, advice| ModelError::new(ModelErrorKind::Config, why).with_advice(advice);
        if self.http.base_url.is_some() {
            let advice = "For a server, use `llamacpp:`, `ollama:`, `vllm:` or `openai:`";
            return Err(refuse("`local` runs in this process and takes no base URL", advice));
        }
        #[cfg(feature = "local")]
        return Ok(Arc::new(super::local::backend(Some(model).filter(|name| !name.is_empty()))?));
        #[cfg(not(feature = "local"))]
        {
            let _ = model;
            Err(refuse("this build has no local model", "Enable typed-llm's `local` feature"))
        }
    }

    pub(crate) fn assemble(
        self,
        provider: String,
        model: String,
        backend: Arc<dyn Backend>,
    ) -> Client {
        Client(Arc::new(Shared {
            provider,
            model,
            profile: self.profile.unwrap_or_else(|| backend.profile()),
            backend,
            options: self.options,
            retrier: Retrier::new(self.retry),
            max_reply_bytes: self.http.limits.reply_bytes,
            secrets: self.secrets,
            #[cfg(feature = "blocking")]
            lanes: self.lanes,
            memory: OnceLock::new(),
        }))
    }
}

impl fmt::Debug for ClientBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientBuilder").field("model", &self.name).finish_non_exhaustive()
    }
}
