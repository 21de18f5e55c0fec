//! Models behind HTTP.

mod call;
mod connect;
mod endpoint;
mod events;
mod framing;
mod llamacpp;
mod ollama;
mod pools;
mod transfer;

use std::error::Error;

use futures_util::TryFutureExt;
use reqwest::Url;
use reqwest::header::HeaderMap;

use super::provider::{ModelName, Provider};
use super::quirks::Wire;
use super::secrets::{Secrets, suggests_a_secret};
use super::wire::{Assembler, Target};
use super::{
    Backend, DeltaStream, ModelError, ModelErrorKind, Profile, Reply, ReplyFuture, Request,
};
use call::Call;
use connect::Connector;
use endpoint::Endpoint;
use pools::Pools;
pub(crate) use pools::no_runtime;
use transfer::Limits;

#[derive(Clone, Default)]
pub(super) struct HttpSettings {
    pub base_url: Option<String>,
    pub api_key: Option<String>,
    pub client: Option<reqwest::Client>,
    pub limits: Limits,
}

pub(super) struct HttpBackend {
    target: Target,
    endpoint: Endpoint,
    url: Url,
    stream_url: Url,
    ollama_chat: Option<Url>,
    llama_tools: Option<llamacpp::ToolCheck>,
    headers: HeaderMap,
    pools: Pools,
    limits: Limits,
}

impl HttpBackend {
    pub fn new(provider: &str, model: &str, settings: &HttpSettings) -> Result<Self, ModelError> {
        let row = Provider::find(provider, settings.base_url.is_some())?;
        // llama-server has one model, and ignores the name.
        if model.is_empty() && provider != "llamacpp" {
            return Err(ModelError::new(ModelErrorKind::Config, "no model is named")
                .with_advice(format!("Write `{provider}:MODEL`")));
        }
        let target = Target { provider: row, model: model.into(), name: ModelName::new(model) };
        let endpoint = Endpoint::new(row, settings)?;
        let redirects = settings.client.as_ref().is_some_and(connect::follows_redirects);
        let headers = endpoint.headers(row, redirects)?;
        let pools = match &settings.client {
            Some(client) => Pools::Users(client.clone()),
            None => Pools::ours(Connector::new(&endpoint, settings.limits.connect))?,
        };
        let (url, mut stream_url) =
            (endpoint.url(&target.path(false)), endpoint.url(&target.path(true)));
        if row.wire == Wire::Gemini {
            stream_url.query_pairs_mut().append_pair("alt", "sse");
        }
        let in_cloud = model.ends_with("cloud") || endpoint.base.domain() == Some("ollama.com");
        let ollama_chat = (!in_cloud).then(|| endpoint.beside_v1("api/chat"));
        let llama_tools =
            (row.name == "llamacpp").then(|| llamacpp::ToolCheck::new(endpoint.beside_v1("props")));
        let limits = settings.limits;
        Ok(Self {
            target,
            endpoint,
            url,
            stream_url,
            ollama_chat,
            llama_tools,
            headers,
            pools,
            limits,
        })
    }

    pub fn secrets(&self) -> Secrets {
        let query = self.endpoint.base.query().unwrap_or_default().split('&');
        let pairs = query.filter_map(|pair| pair.split_once('='));
        let in_url = pairs.filter(|(name, _)| suggests_a_secret(name)).map(|(_, value)| value);
        Secrets::new(self.endpoint.key.as_deref().into_iter().chain(in_url))
    }

    /// Two servers drop part of a request and still answer 200, so their replies are checked.
    async fn check(
        &self,
        call: Call<'_>,
        reply: &Reply,
        is_ollama: bool,
    ) -> Result<(), ModelError> {
        if let Some(check) = &self.llama_tools {
            Box::pin(check.run(call, reply)).await?;
        }
        // Ollama is also reached as `openai:` or `vllm:`, and through gateways.
        let is_ollama = is_ollama || self.target.provider.name == "ollama";
        if let Some(url) = self.ollama_chat.as_ref().filter(|_| is_ollama) {
            Box::pin(ollama::check_nothing_was_cut(call, url, reply)).await?;
        }
        Ok(())
    }

    /// What the user can do about an error that has no advice yet.
    fn advice(&self, error: &ModelError) -> Option<String> {
        let (base, provider) = (self.endpoint.label(), self.target.provider);
        let unreached = error.source().and_then(|cause| cause.downcast_ref::<reqwest::Error>());
        Some(match (error.kind(), provider.start) {
            (_, start) if unreached.is_some_and(reqwest::Error::is_connect) => match start {
                Some(start) => format!(
                    "Nothing answers at {base}: start the server with `{start}`, or set `base_url`"
                ),
                None => format!(
                    "Cannot reach {base}: check the URL, that the server is running, and any proxy settings"
                ),
            },
            (ModelErrorKind::Auth, _) => self.endpoint.key_advice(),
            (ModelErrorKind::Quota, _) => "Check the account's plan and billing".into(),
            (ModelErrorKind::ContextLength, _) => "Send less, or use a larger context".into(),
            (ModelErrorKind::NotFound, _) => {
                format!("Check the model's name, {:?}, and the base URL, {base}", self.target.model)
            }
            (ModelErrorKind::Protocol, _) => {
                format!("Check that {base} is the base URL of a server for `{}:`", provider.name)
            }
            _ => return None,
        })
    }
}

impl Backend for HttpBackend {
    fn complete<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
        Box::pin(async move {
            let call = Call { backend: self, request };
            let (head, mut transfer) = call.send(false).await?;
            let (mut decoder, mut out) =
                (self.target.decoder(), Assembler::new(self.target.maker(), false));
            call.read_whole(&head, &mut transfer, &mut *decoder, &mut out).await?;
            call.finish(&head, &mut *decoder, &mut out).await
        })
    }

    fn stream<'a>(&'a self, request: &'a Request) -> DeltaStream<'a> {
        let reader = events::Reader::open(Call { backend: self, request });
        Box::pin(reader.map_ok(events::Reader::into_stream).try_flatten_stream())
    }

    fn profile(&self) -> Profile {
        (self.target.provider.profile)(&self.target.name)
    }
}
