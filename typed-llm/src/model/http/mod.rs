//! Models behind HTTP.

mod connect;
mod endpoint;
mod events;
mod llamacpp;
mod ollama;
mod transfer;

use std::error::Error;

use futures_util::TryFutureExt;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Url};

use super::provider::{ModelName, Provider};
use super::secrets::Secrets;
use super::wire::{Assembler, Decoder, Failure, Fault, Target, Wire};
use super::{
    Backend, DeltaStream, ModelError, ModelErrorKind, Profile, Reply, ReplyFuture, Request,
};
use endpoint::Endpoint;
use transfer::{Clock, Head, Limits, Transfer};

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
    check: Option<Check>,
    headers: HeaderMap,
    client: reqwest::Client,
    limits: Limits,
}

/// Two servers drop part of a request and still answer 200, so their replies are checked.
enum Check {
    OllamaContext(Url),
    LlamaTools(llamacpp::ToolCheck),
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
        let client = match &settings.client {
            Some(client) => client.clone(),
            None => connect::client(&endpoint, settings.limits.connect)?,
        };
        let (url, mut stream_url) =
            (endpoint.url(&target.path(false)), endpoint.url(&target.path(true)));
        if row.wire == Wire::Gemini {
            stream_url.query_pairs_mut().append_pair("alt", "sse");
        }
        let in_cloud = model.ends_with("cloud") || endpoint.base.domain() == Some("ollama.com");
        let check = match row.name {
            "ollama" if !in_cloud => Some(Check::OllamaContext(endpoint.beside_v1("api/chat"))),
            "llamacpp" => {
                Some(Check::LlamaTools(llamacpp::ToolCheck::new(endpoint.beside_v1("props"))))
            }
            _ => None,
        };
        let limits = settings.limits;
        Ok(Self { target, endpoint, url, stream_url, check, headers, client, limits })
    }

    pub fn secrets(&self) -> Secrets {
        Secrets::new(self.endpoint.key.as_deref())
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

/// One request to one back end. Every error that it returns has been through [`Call::report`].
#[derive(Clone, Copy)]
struct Call<'a> {
    backend: &'a HttpBackend,
    request: &'a Request,
}

impl Call<'_> {
    async fn send(self, stream: bool) -> Result<(Head, Transfer), ModelError> {
        let body = self.backend.target.encode(self.request, stream)?;
        let url = if stream { &self.backend.stream_url } else { &self.backend.url };
        self.fetch(url, Some(body), stream).await
    }

    /// A POST, or without a body a GET. Returns a response only if its status is a success.
    async fn fetch(
        self,
        url: &Url,
        body: Option<Vec<u8>>,
        stream: bool,
    ) -> Result<(Head, Transfer), ModelError> {
        let method = if body.is_some() { Method::POST } else { Method::GET };
        let mut request = reqwest::Request::new(method, url.clone());
        *request.headers_mut() = self.headers()?;
        *request.body_mut() = body.map(Into::into);
        let mut clock = Clock::start(self.backend.limits, stream);
        let response = clock.wait(self.backend.client.execute(request)).await;
        let response = response.map_err(|error| self.report(&Head::default(), error))?;
        let (head, status) = (Head::of(&response), response.status());
        let mut transfer = Transfer { response, clock };
        if status.is_success() {
            return Ok((head, transfer));
        }
        let mut error = if status.is_redirection() {
            ModelError::new(ModelErrorKind::Protocol, "it is a redirect, and none is followed")
                .with_advice("Set `base_url` to the server's final address")
        } else {
            // The status says enough if the body cannot be read.
            let body = transfer.body().await.unwrap_or_default();
            self.fault(&head, Fault::Reported, &String::from_utf8_lossy(&body))
        };
        error.0.retry_after = head.retry_after.or(error.0.retry_after);
        let hopeless = error.kind() == ModelErrorKind::Quota;
        error.0.retryable = head.should_retry.unwrap_or(error.0.retryable) && !hopeless;
        Err(self.report(&head, error))
    }

    fn headers(self) -> Result<HeaderMap, ModelError> {
        let mut headers = self.backend.headers.clone();
        for (name, value) in &self.request.options.headers {
            let (Ok(parsed), Ok(mut value)) =
                (HeaderName::try_from(name), HeaderValue::try_from(value))
            else {
                // A whole `name: value` line may have been given as the name.
                let name = name.split([':', ' ']).next().unwrap_or_default();
                let message = format!("the header {name:?} holds a character that HTTP forbids");
                return Err(ModelError::new(ModelErrorKind::Config, message));
            };
            value.set_sensitive(true);
            headers.insert(parsed, value);
        }
        Ok(headers)
    }

    async fn read_whole(
        self,
        head: &Head,
        transfer: &mut Transfer,
        decoder: &mut dyn Decoder,
        out: &mut Assembler,
    ) -> Result<(), ModelError> {
        let body = transfer.body().await.map_err(|error| self.report(head, error))?;
        let read = match std::str::from_utf8(&body) {
            Ok(json) => decoder
                .body(json.trim_start_matches('\u{feff}'), out)
                .map_err(|fault| self.fault(head, fault, json)),
            Err(error) if error.error_len().is_none() => Err(cut_short()),
            Err(_) => Err(ModelError::new(ModelErrorKind::Protocol, "the reply is not UTF-8")),
        };
        read.map_err(|error| self.report(head, error.with_usage(out.usage)))
    }

    async fn finish(
        self,
        head: &Head,
        decoder: &mut dyn Decoder,
        out: &mut Assembler,
    ) -> Result<Reply, ModelError> {
        decoder.end(out);
        let mut reply = out.finish().map_err(|error| self.report(head, error))?;
        match &self.backend.check {
            None => {}
            Some(Check::LlamaTools(check)) => Box::pin(check.run(self, &reply)).await?,
            Some(Check::OllamaContext(url)) => {
                Box::pin(ollama::check_nothing_was_cut(self, url, &reply)).await?;
            }
        }
        reply.request_id.clone_from(&head.request_id);
        Ok(reply)
    }

    fn fault(self, head: &Head, fault: Fault, body: &str) -> ModelError {
        let has_retry_after = head.retry_after.is_some();
        let failure = Failure { status: head.status, body, has_retry_after };
        match fault {
            Fault::Reported => failure.into_error(self.request),
            Fault::Malformed(error) if error.is_eof() => cut_short(),
            Fault::Malformed(error) => {
                let message = match body.trim_start().starts_with('<') {
                    true => {
                        format!("it is a web page: {}", failure.into_error(self.request).message())
                    }
                    false => format!("it is not this wire's JSON: {error}"),
                };
                ModelError::new(ModelErrorKind::Protocol, message)
            }
        }
    }

    /// Adds what the head says and what to do, and takes out the secrets.
    fn report(self, head: &Head, mut error: ModelError) -> ModelError {
        error.0.status = Some(head.status).filter(|status| *status != 0);
        error.0.request_id = head.request_id.clone().or(error.0.request_id.take());
        error.0.advice = error.0.advice.take().or_else(|| self.backend.advice(&error));
        self.backend.secrets().with_headers(&self.request.options.headers).hide_in(error)
    }
}

fn cut_short() -> ModelError {
    ModelError::new(ModelErrorKind::Transport, "the reply's JSON is cut short")
}
