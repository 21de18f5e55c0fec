//! Reads a streamed reply.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use sse_parse::Event;

use super::call::Call;
use super::framing::Events;
use super::transfer::{Head, header};
use crate::model::wire::{Assembler, Decoder, Fault};
use crate::model::{Delta, ModelError, ModelErrorKind};

/// How long to wait for the end of the body after the last event, to keep the connection.
const LINGER: Duration = Duration::from_millis(50);

pub(super) struct Reader<'a> {
    call: Call<'a>,
    head: Head,
    /// `None` if the reply came whole.
    events: Option<Events>,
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
        let kind = header(transfer.response.headers(), "content-type").unwrap_or_default();
        // Some servers answer whole although a stream was asked for.
        let events = if kind.contains("json") || kind.contains("html") {
            call.read_whole(&head, &mut transfer, &mut *decoder, &mut out).await?;
            out.came_whole();
            None
        } else {
            Some(Events::new(transfer))
        };
        Ok(Self { call, head, events, decoder, out, failure: None })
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
            let event = self.events.as_mut()?.next().await.transpose()?;
            self.failure = event.and_then(|event| self.read(event)).err();
        }
    }

    fn read(&mut self, Event { event, data, .. }: Event) -> Result<(), ModelError> {
        if data.trim_start().is_empty() {
            return Ok(());
        }
        let read = match &*event {
            "error" => Err(Fault::Reported),
            "ping" | "keepalive" => Ok(()),
            name if name != "message" && !data.trim_start().starts_with(['{', '[']) => Ok(()),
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
            let rest = async { while let Ok(Some(_)) = events.transfer.chunk().await {} };
            let _ = tokio::time::timeout(LINGER, rest).await;
        }
        let reply = self.call.finish(&self.head, &mut *self.decoder, &mut self.out).await?;
        Ok(Delta::Done(Box::new(reply)))
    }
}
