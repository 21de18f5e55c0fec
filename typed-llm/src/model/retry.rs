//! Network retries, and the pause that a rate limit puts on a whole client.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use futures_util::{StreamExt, stream};
use tokio::time::{Instant, sleep, sleep_until};

use super::{Backend, Delta, DeltaStream, ModelError, ModelErrorKind, Reply, Request, Usage};

#[derive(Clone, Copy, Debug)]
pub(super) struct RetryLimits {
    pub max_retries: u32,
    pub first_delay: Duration,
    pub max_retry_after: Duration,
}

impl Default for RetryLimits {
    fn default() -> Self {
        Self {
            max_retries: 3,
            first_delay: Duration::from_millis(250),
            max_retry_after: Duration::from_secs(60),
        }
    }
}

pub(super) struct Retrier {
    pub limits: RetryLimits,
    /// After a rate limit, no request of this client starts before then.
    paused_until: Mutex<Option<Instant>>,
}

/// The retries of one request.
#[derive(Default)]
pub(crate) struct Tries {
    retries: u32,
    /// What the failed tries are known to have used.
    usage: Usage,
    delays: Option<ExponentialBackoff>,
}

impl Retrier {
    pub fn new(limits: RetryLimits) -> Self {
        Self { limits, paused_until: Mutex::new(None) }
    }

    pub async fn complete(
        &self,
        backend: &dyn Backend,
        request: &Request,
    ) -> Result<Reply, ModelError> {
        let mut tries = Tries::default();
        loop {
            self.wait_out_pause().await;
            match backend.complete(request).await {
                Ok(mut reply) => {
                    (reply.retries, reply.usage) = (tries.retries, reply.usage + tries.usage);
                    return Ok(reply);
                }
                Err(error) => sleep(self.delay_after(error, &mut tries)?).await,
            }
        }
    }

    /// Retries until the first delta: after that the caller has seen part of a reply.
    pub fn stream<'a>(&'a self, backend: &'a dyn Backend, request: &'a Request) -> DeltaStream<'a> {
        let opened = async move {
            let mut tries = Tries::default();
            loop {
                self.wait_out_pause().await;
                let mut deltas = backend.stream(request);
                match deltas.next().await.unwrap_or_else(|| Err(unfinished())) {
                    Ok(first) => return until_done(first, deltas, tries).left_stream(),
                    Err(error) => match self.delay_after(error, &mut tries) {
                        Ok(delay) => {
                            drop(deltas);
                            sleep(delay).await;
                        }
                        Err(error) => return stream::iter([Err(error)]).right_stream(),
                    },
                }
            }
        };
        Box::pin(futures_util::FutureExt::flatten_stream(opened))
    }

    fn pause(&self) -> std::sync::MutexGuard<'_, Option<Instant>> {
        self.paused_until.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn wait_out_pause(&self) {
        loop {
            let Some(until) = *self.pause() else { return };
            if until <= Instant::now() {
                return;
            }
            sleep_until(until).await;
        }
    }

    /// How long to wait before the next try, or the error if there is to be none.
    pub fn delay_after(
        &self,
        mut error: ModelError,
        tries: &mut Tries,
    ) -> Result<Duration, ModelError> {
        let RetryLimits { max_retries, first_delay, max_retry_after } = self.limits;
        // A stream that broke after its first delta may have had retries of its own before that.
        tries.retries = tries.retries.saturating_add(error.retries());
        tries.usage += error.usage();
        (error.0.retries, error.0.usage) = (tries.retries, tries.usage);
        if !error.is_retryable() {
            return Err(error);
        }
        let asked = error.retry_after();
        if let Some(asked) = asked.filter(|asked| *asked > max_retry_after) {
            return Err(error.with_advice(format!(
                "The provider asks to wait {asked:.0?}, longer than `max_retry_after` \
                 ({max_retry_after:?}): try again later, or raise that limit"
            )));
        }
        let delays = tries.delays.get_or_insert_with(|| {
            ExponentialBuilder::new()
                .with_min_delay(first_delay)
                .with_max_delay(first_delay.saturating_mul(16))
                .without_max_times()
                .with_jitter()
                .build()
        });
        let backoff = delays.next().unwrap_or(first_delay);
        if error.kind() == ModelErrorKind::RateLimit {
            let until = Instant::now().checked_add(asked.unwrap_or(backoff));
            let mut pause = self.pause();
            *pause = until.max(*pause);
        }
        // Output that failed the provider's own check twice will rarely pass a third time.
        let once = error.kind() == ModelErrorKind::InvalidGeneration && tries.retries > 0;
        if once || tries.retries >= max_retries {
            return Err(error);
        }
        tries.retries += 1;
        tracing::debug!(kind = ?error.kind(), status = error.status(), tries.retries, "retrying");
        // A little of the jitter stays, so that those who were told the same wait do not return as one.
        Ok(asked.map_or(backoff, |asked| asked.saturating_add(backoff.min(asked) / 8)))
    }
}

fn unfinished() -> ModelError {
    ModelError::new(ModelErrorKind::Transport, "the stream ended before the reply did")
}

/// Holds any back end to the contract: one `Done` or one error, and nothing after it.
fn until_done<'a>(
    first: Delta,
    mut rest: DeltaStream<'a>,
    Tries { retries, usage, .. }: Tries,
) -> impl futures_util::Stream<Item = Result<Delta, ModelError>> + Send + 'a {
    let mut first = Some(first);
    let mut ended = false;
    stream::poll_fn(move |cx| {
        if ended {
            return None.into();
        }
        let mut next = match first.take() {
            Some(first) => Ok(first),
            None => {
                std::task::ready!(rest.poll_next_unpin(cx)).unwrap_or_else(|| Err(unfinished()))
            }
        };
        match &mut next {
            Ok(Delta::Done(reply)) => {
                (reply.retries, reply.usage, ended) = (retries, reply.usage + usage, true)
            }
            Err(error) => {
                (error.0.retries, error.0.usage, ended) = (retries, error.0.usage + usage, true)
            }
            Ok(_) => {}
        }
        Some(next).into()
    })
}
