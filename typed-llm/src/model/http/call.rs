//! One request and its answer.

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Url};

use super::HttpBackend;
use super::transfer::{Clock, Head, Transfer};
use crate::model::wire::{Assembler, Decoder, Failure, Fault};
use crate::model::{ModelError, ModelErrorKind, Reply, Request};

/// One request to one back end. Every error that it returns has been through [`Call::report`].
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub backend: &'a HttpBackend,
    pub request: &'a Request,
}

impl Call<'_> {
    pub async fn send(self, stream: bool) -> Result<(Head, Transfer), ModelError> {
        let body = self.backend.target.encode(self.request, stream)?;
        let url = if stream { &self.backend.stream_url } else { &self.backend.url };
        self.fetch(url, Some(body), stream).await
    }

    /// A POST, or without a body a GET. Returns a response only if its status is a success.
    pub async fn fetch(
        self,
        url: &Url,
        body: Option<Vec<u8>>,
        stream: bool,
    ) -> Result<(Head, Transfer), ModelError> {
        let method = if body.is_some() { Method::POST } else { Method::GET };
        let mut request = reqwest::Request::new(method, url.clone());
        *request.headers_mut() = self.headers()?;
        *request.body_mut() = body.map(Into::into);
        let connections = self.backend.pools.current()?;
        let mut clock = Clock::start(self.backend.limits, stream);
        let response = clock.wait(connections.execute(request)).await;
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
        // With room for those that reqwest and hyper add.
        let mut headers = HeaderMap::with_capacity(self.backend.headers.len() + 3);
        for (name, value) in &self.backend.headers {
            headers.insert(name, value.clone());
        }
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

    pub async fn read_whole(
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
            Err(_) => Err(not_utf8()),
        };
        read.map_err(|error| self.report(head, error.with_usage(out.usage)))
    }

    pub async fn finish(
        self,
        head: &Head,
        decoder: &mut dyn Decoder,
        out: &mut Assembler,
    ) -> Result<Reply, ModelError> {
        decoder.end(out);
        let mut reply = out.finish().map_err(|error| self.report(head, error))?;
        self.backend.check(self, &reply, out.is_ollama).await?;
        reply.request_id.clone_from(&head.request_id);
        Ok(reply)
    }

    pub fn fault(self, head: &Head, fault: Fault, body: &str) -> ModelError {
        let has_retry_after = head.retry_after.is_some();
        let failure = Failure {
            status: head.status,
            body,
            has_retry_after,
            model: &self.backend.target.model,
        };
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
    pub fn report(self, head: &Head, mut error: ModelError) -> ModelError {
        error.0.status = Some(head.status).filter(|status| *status != 0);
        error.0.request_id = head.request_id.clone().or(error.0.request_id.take());
        error.0.advice = error.0.advice.take().or_else(|| self.backend.advice(&error));
        self.backend.secrets().with_headers(&self.request.options.headers).hide_in(error)
    }
}

fn cut_short() -> ModelError {
    ModelError::new(ModelErrorKind::Transport, "the reply's JSON is cut short")
}

pub(super) fn not_utf8() -> ModelError {
    ModelError::new(ModelErrorKind::Protocol, "the reply is not UTF-8")
}
