//! Reads a streamed reply.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use sse_stream::SseByteStream;

use super::Call;
use super::transfer::{Head, Limits, Transfer, header};
use crate::model::wire::{Assembler, Decoder, Fault};
use crate::model::{Delta, ModelError, ModelErrorKind};

/// How long to wait for the end of the body after the last event, to keep the connection.
const LINGER: Duration = Duration::from_millis(50);

/// An event may be this much larger than its content.
const ENVELOPE: usize = 64 << 10;

pub(super) struct Reader<'a> {
    call: Call<'a>,
    head: Head,
    /// `None` once there are no more.
    events: Option<SseByteStream<BoxStream<'static, Result<Bytes, ModelError>>>>,
    /// The bytes received since the last event.
    unframed: Arc<AtomicUsize>,
    decoder: Box<dyn Decoder>,
    out: Assembler,
    /// Reported after the deltas that came before it.
    failure: Option<ModelError>,
}

impl<'a> Reader<'a> {
    pub async fn open(call: Call<'a>) -> Result<Self, ModelError> {
        let (head, mut transfer) = call.send(true).await?;
        let target = &call.backend.target;
        let (mut decoder, mut out) = (target.decoder(), Assembler::new(target.maker(), true));
        let unframed = Arc::new(AtomicUsize::new(0));
        let kind = header(transfer.response.headers(), "content-type").unwrap_or_default();
        // Some servers answer whole although a stream was asked for.
        let events = if kind.contains("json") || kind.contains("html") {
            call.read_whole(&head, &mut transfer, &mut *decoder, &mut out).await?;
            out.ended = true;
            None
        } else {
            Some(SseByteStream::new(chunks(transfer, call.backend.limits, unframed.clone())))
        };
        Ok(Self { call, head, events, unframed, decoder, out, failure: None })
    }

    pub fn into_stream(self) -> BoxStream<'a, Result<Delta, ModelError>> {
        // Boxed, since `unfold` moves its state for every item.
        let deltas = stream::unfold(Some(Box::new(self)), |reader| async {
            let mut reader = reader?;
            Some(match reader.next_delta().await {
                Some(delta) => (Ok(delta), Some(reader)),
                None => (Box::pin(reader.finish()).await, None),
            })
        });
        deltas.boxed()
    }

    async fn next_delta(&mut self) -> Option<Delta> {
        loop {
            if let Some(delta) = self.out.deltas.as_mut()?.pop_front() {
                return Some(delta);
            }
            if self.out.ended || self.failure.is_some() {
                return None;
            }
            self.failure = match self.events.as_mut()?.next().await? {
                Ok(event) => self.read(event).err(),
                Err(error) => Some(unframe(error)),
            };
        }
    }

    fn read(&mut self, event: sse_stream::Sse) -> Result<(), ModelError> {
        self.unframed.store(0, Relaxed);
        let Some(data) = event.data.filter(|data| !data.trim_start().is_empty()) else {
            return Ok(());
        };
        let read = match event.event.as_deref() {
            Some("error") => Err(Fault::Reported),
            Some("ping" | "keepalive") => Ok(()),
            _ => self.decoder.event(&data, &mut self.out),
        };
        read.map_err(|fault| self.call.fault(&self.head, fault, &data))?;
        let limits = self.call.backend.limits;
        if self.out.size > limits.reply_bytes { Err(limits.too_large()) } else { Ok(()) }
    }

    async fn finish(&mut self) -> Result<Delta, ModelError> {
        let cut =
            || ModelError::new(ModelErrorKind::Transport, "the stream ended before the reply did");
        if let Some(error) = self.failure.take().or_else(|| (!self.out.is_complete()).then(cut)) {
            return Err(self.call.report(&self.head, error.with_usage(self.out.usage)));
        }
        if let Some(events) = &mut self.events {
            let _ = tokio::time::timeout(LINGER, events.count()).await;
        }
        let reply = self.call.finish(&self.head, &mut *self.decoder, &mut self.out).await?;
        Ok(Delta::Done(Box::new(reply)))
    }
}

/// The body, which fails if one event outgrows the size limit.
fn chunks(
    transfer: Transfer,
    limits: Limits,
    unframed: Arc<AtomicUsize>,
) -> BoxStream<'static, Result<Bytes, ModelError>> {
    let chunks = stream::try_unfold(Box::new((transfer, unframed)), move |mut state| async move {
        let (transfer, unframed) = &mut *state;
        if unframed.load(Relaxed) > limits.reply_bytes.saturating_add(ENVELOPE) {
            return Err(limits.too_large());
        }
        let Some(chunk) = transfer.chunk().await? else { return Ok(None) };
        unframed.fetch_add(chunk.len(), Relaxed);
        Ok(Some((chunk, state)))
    });
    chunks.boxed()
}

fn unframe(error: sse_stream::Error) -> ModelError {
    let message = match error {
        sse_stream::Error::Body(cause) => match cause.downcast::<ModelError>() {
            Ok(error) => return *error,
            Err(cause) => cause.to_string(),
        },
        other => other.to_string(),
    };
    ModelError::new(ModelErrorKind::Protocol, message)
}
