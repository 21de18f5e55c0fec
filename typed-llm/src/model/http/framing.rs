//! A body as server-sent events.

use serde::de::IgnoredAny;
use sse_parse::{Event, SseParser};

use super::call::not_utf8;
use super::transfer::Transfer;
use crate::model::ModelError;

/// An event may be this much larger than its content.
const ENVELOPE: usize = 64 << 10;

/// The parser copies the last id into every event.
const MAX_ID: usize = 4 << 10;

pub(super) struct Events {
    pub transfer: Transfer,
    parser: SseParser,
    /// Checked before the parser sees them, since it puts U+FFFD for bytes that are not UTF-8.
    bytes: Vec<u8>,
    /// How many of the bytes the parser has seen, and how many are whole characters.
    fed: usize,
    checked: usize,
}

impl Events {
    pub fn new(transfer: Transfer) -> Self {
        let limit = transfer.limits().reply_bytes.saturating_add(ENVELOPE);
        let parser = SseParser::new().max_buffer(limit);
        Self { transfer, parser, bytes: Vec::new(), fed: 0, checked: 0 }
    }

    pub async fn next(&mut self) -> Result<Option<Event>, ModelError> {
        loop {
            if self.parser.overflows() > 0 || self.parser.last_event_id().len() > MAX_ID {
                return Err(self.transfer.limits().too_large());
            }
            if let Some(event) = self.parser.next_event() {
                return Ok(Some(event));
            }
            if self.fed < self.checked {
                // A line at a time, so that events do not pile up.
                let rest = &self.bytes[self.fed..self.checked];
                let line = memchr::memchr2(b'\n', b'\r', rest).map_or(rest, |end| &rest[..=end]);
                self.parser.feed(line);
                self.fed += line.len();
                continue;
            }
            let Some(chunk) = self.transfer.chunk().await? else { return Ok(self.last()) };
            self.bytes.drain(..std::mem::take(&mut self.fed));
            self.bytes.extend_from_slice(&chunk);
            self.checked = match std::str::from_utf8(&self.bytes) {
                Ok(text) => text.len(),
                Err(error) if error.error_len().is_none() => error.valid_up_to(),
                Err(_) => return Err(not_utf8()),
            };
        }
    }

    /// An event that lacks its blank line, if its JSON shows that it is whole.
    fn last(&mut self) -> Option<Event> {
        self.parser.feed(b"\n\n");
        let is_whole =
            |data: &str| data.starts_with('{') && serde_json::from_str::<IgnoredAny>(data).is_ok();
        self.parser.next_event().filter(|event| is_whole(&event.data))
    }
}
