//! One HTTP exchange, within its limits of time and size.

use std::error::Error;
use std::pin::{Pin, pin};
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use futures_util::future::{Either, select};
use reqwest::header::{AsHeaderName, HeaderMap, HeaderName};
use tokio::time::{Instant, Sleep, sleep};

use crate::model::{ModelError, ModelErrorKind};

#[derive(Clone, Copy)]
pub(in crate::model) struct Limits {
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

impl Limits {
    pub fn too_large(&self) -> ModelError {
        let message = format!("it is past `max_reply_bytes` ({})", self.reply_bytes);
        ModelError::new(ModelErrorKind::TooLarge, message)
    }
}

/// The time that a request has left.
pub(super) struct Clock {
    limits: Limits,
    started: Instant,
    /// One timer for the whole exchange, since a stream has thousands of steps. It may ring early.
    alarm: Pin<Box<Sleep>>,
}

impl Clock {
    pub fn start(mut limits: Limits, streamed: bool) -> Self {
        if !streamed {
            limits.idle = Duration::MAX;
        }
        let started = Instant::now();
        Self { limits, started, alarm: Box::pin(sleep(limits.request.min(limits.idle))) }
    }

    /// Waits for one step of the exchange.
    pub async fn wait<T>(
        &mut self,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, ModelError> {
        let (mut step, since) = (pin!(step), Instant::now());
        // A server that never pauses would never let the alarm be heard.
        self.left(since, since)?;
        loop {
            match select(step.as_mut(), self.alarm.as_mut()).await {
                Either::Left((outcome, _)) => return outcome.map_err(|error| self.broken(error)),
                Either::Right(_) => {
                    let left = self.left(Instant::now(), since)?;
                    self.alarm.set(sleep(left));
                }
            }
        }
    }

    /// The time to the nearer limit, for a step that has waited since `since`.
    fn left(&self, now: Instant, since: Instant) -> Result<Duration, ModelError> {
        let Limits { request, idle, .. } = self.limits;
        let message =
            match (request.saturating_sub(now - self.started), idle.saturating_sub(now - since)) {
                (Duration::ZERO, _) => {
                    format!("there was no whole reply within `request_timeout` ({request:?})")
                }
                (_, Duration::ZERO) => {
                    format!("the stream was silent for `idle_timeout` ({idle:?})")
                }
                (whole, silent) => return Ok(whole.min(silent)),
            };
        Err(ModelError::new(ModelErrorKind::Timeout, message))
    }

    fn broken(&self, error: reqwest::Error) -> ModelError {
        use ModelErrorKind::{Timeout, Transport};
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        let failure = match (error.is_connect(), error.is_timeout()) {
            (true, true) => {
                let limit = self.limits.connect;
                ModelError::new(
                    Timeout,
                    format!("no connection within `connect_timeout` ({limit:?})"),
                )
            }
            (false, true) => ModelError::new(Timeout, cause),
            // A certificate will be no better on the next try.
            _ => ModelError::new(Transport, &cause).with_retryable(!cause.contains("certificate")),
        };
        failure.with_source(error)
    }
}

/// A response whose head has come.
pub(super) struct Transfer {
    pub response: reqwest::Response,
    pub clock: Clock,
}

impl Transfer {
    pub fn limits(&self) -> Limits {
        self.clock.limits
    }
    pub async fn chunk(&mut self) -> Result<Option<Bytes>, ModelError> {
        self.clock.wait(self.response.chunk()).await
    }

    /// The whole body, if it is within the size limit.
    pub async fn body(&mut self) -> Result<Bytes, ModelError> {
        let limits = self.clock.limits;
        let size = self.response.content_length().unwrap_or(0);
        if size > limits.reply_bytes as u64 {
            return Err(limits.too_large());
        }
        // Most bodies are one chunk, which is then never copied.
        let first = self.chunk().await?.unwrap_or_default();
        let mut all = Vec::new();
        while first.len().max(all.len()) <= limits.reply_bytes {
            let Some(chunk) = self.chunk().await? else {
                return Ok(if all.is_empty() { first } else { all.into() });
            };
            if all.is_empty() {
                // The size is only a claim, so room that cannot be had is no error.
                let _ = all.try_reserve_exact(size as usize);
                all.extend_from_slice(&first);
            }
            all.extend_from_slice(&chunk);
        }
        Err(limits.too_large())
    }
}

static REQUEST_IDS: [HeaderName; 4] = [
    HeaderName::from_static("x-request-id"),
    HeaderName::from_static("request-id"),
    HeaderName::from_static("apim-request-id"),
    HeaderName::from_static("mistral-correlation-id"),
];

/// What a response's head says about it.
#[derive(Clone, Default)]
pub(super) struct Head {
    pub status: u16,
    pub request_id: Option<String>,
    pub retry_after: Option<Duration>,
    pub should_retry: Option<bool>,
}

impl Head {
    pub fn of(response: &reqwest::Response) -> Self {
        let headers = response.headers();
        let request_id =
            REQUEST_IDS.iter().find_map(|name| header(headers, name)).map(String::from);
        let head = Self { status: response.status().as_u16(), request_id, ..Self::default() };
        if response.status().is_success() {
            return head;
        }
        let should_retry = header(headers, "x-should-retry").and_then(|value| value.parse().ok());
        Self { retry_after: retry_after(headers), should_retry, ..head }
    }
}

pub(super) fn header(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let span = |name: &str, per_second: f64| {
        let count = header(headers, name)?.trim().parse::<f64>().ok().filter(|n| *n >= 0.0)?;
        Some(Duration::try_from_secs_f64(count / per_second).unwrap_or(Duration::MAX))
    };
    span("retry-after-ms", 1000.0).or_else(|| span("retry-after", 1.0)).or_else(|| {
        let date = httpdate::parse_http_date(header(headers, "retry-after")?).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    })
}
