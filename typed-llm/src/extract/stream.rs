//! An extraction as it happens.

use std::fmt;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures_util::{FutureExt, Stream, stream};

use super::feed::{Feed, Restart, Signal};
use super::{Detailed, ExtractError, Extraction, ToolRun};
use crate::model::ToolCall;
use crate::parse::StreamParser;
use crate::{LlmOutput, Partial};

/// Up to this many bytes of answer, every change makes a snapshot.
const SMALL_ANSWER_BYTES: usize = 512;
/// After that, an answer must grow by this fraction of its size between snapshots.
const GROWTH_DIVISOR: usize = 8;

/// What happens in a streamed extraction. `P` is the partial value, lent or owned.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum StreamEvent<T, P> {
    /// The answer has grown. It is not validated, and may yet be discarded.
    Partial(P),
    /// Discard the partials so far.
    Restart(Restart),
    /// The model calls one of the caller's tools.
    ToolCall(ToolCall),
    /// That call has ended.
    ToolResult(ToolRun),
    /// The validated value. Nothing follows.
    Done(Box<Extraction<T>>),
}

/// What happens in a streamed extraction of a list.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ItemEvent<I> {
    /// The next item, complete and valid in itself.
    Item(I),
    /// Discard the items so far: they come again from the first.
    Restart(Restart),
    /// The validated list, which is the items since the last restart. Nothing follows.
    Done(Box<Extraction<Vec<I>>>),
}

/// An extraction as it happens. It ends with [`StreamEvent::Done`] or an error, and dropping it
/// ends the request.
///
/// ```no_run
/// use typed_llm::{Client, StreamEvent};
///
/// # async fn run(client: Client) -> Result<(), typed_llm::ExtractError> {
/// let mut stream = client.extract::<Vec<String>>("Name three rivers.").stream();
/// while let Some(event) = stream.next().await {
///     match event? {
///         StreamEvent::Partial(rivers) => println!("so far: {rivers:?}"),
///         StreamEvent::Done(extraction) => println!("{:?}", extraction.value),
///         _ => {}
///     }
/// }
/// # Ok(()) }
/// ```
#[must_use = "nothing is sent until it is read"]
pub struct ExtractStream<'a, T: LlmOutput> {
    run: Option<Detailed<'a, T>>,
    /// Held back until the signals before it have been taken.
    result: Option<Result<Extraction<T>, ExtractError>>,
    feed: Arc<Feed>,
    parser: StreamParser<T>,
    watched: bool,
    /// The size of the current answer so far.
    bytes: usize,
    /// Whether a partial has been shown since the last restart.
    dirty: bool,
}

type Step<T> = Option<Result<StreamEvent<T, ()>, ExtractError>>;

impl<'a, T: LlmOutput + Send> ExtractStream<'a, T> {
    pub(super) fn new(run: Detailed<'a, T>, feed: Arc<Feed>) -> Self {
        let parser = StreamParser::new();
        Self { run: Some(run), result: None, feed, parser, watched: false, bytes: 0, dirty: false }
    }

    /// The next event. The partial is lent, so nothing is copied. Dropping this future loses no
    /// event.
    #[allow(clippy::should_implement_trait, reason = "a `Stream` cannot lend its items")]
    pub async fn next(&mut self) -> Option<Result<StreamEvent<T, &Partial<T>>, ExtractError>> {
        let step = std::future::poll_fn(|cx| self.poll_step(cx)).await?;
        Some(step.map(|event| event.with(|| self.parser.partial())))
    }

    /// The same events as a [`Stream`], with owned partials. These come ever less often as the
    /// answer grows, so that the copies take time linear in its size.
    pub fn snapshots(
        mut self,
    ) -> impl Stream<Item = Result<StreamEvent<T, Partial<T>>, ExtractError>> + Send + Unpin + 'a
    {
        let mut due = 0;
        stream::poll_fn(move |cx| {
            loop {
                let step = ready!(self.poll_step(cx));
                match step {
                    Some(Ok(StreamEvent::Partial(()))) if self.bytes < due => continue,
                    Some(Ok(StreamEvent::Partial(()))) if self.bytes > SMALL_ANSWER_BYTES => {
                        due = self.bytes + self.bytes / GROWTH_DIVISOR;
                    }
                    Some(Ok(StreamEvent::Restart(_))) => due = 0,
                    _ => {}
                }
                let owned =
                    |event: StreamEvent<T, ()>| event.with(|| self.parser.partial().clone());
                return Poll::Ready(step.map(|step| step.map(owned)));
            }
        })
    }

    fn poll_step(&mut self, cx: &mut Context<'_>) -> Poll<Step<T>> {
        loop {
            let signal = match (self.feed.pop(), &mut self.run) {
                (Some(signal), _) => signal,
                (None, None) => {
                    let done = |extraction| StreamEvent::Done(Box::new(extraction));
                    return Poll::Ready(self.result.take().map(|result| result.map(done)));
                }
                (None, Some(run)) => {
                    if let Poll::Ready(result) = run.poll_unpin(cx) {
                        (self.run, self.result) = (None, Some(result));
                        continue;
                    }
                    let Some(signal) = self.feed.pop() else { return Poll::Pending };
                    signal
                }
            };
            if let Some(event) = self.take(signal) {
                return Poll::Ready(Some(Ok(event)));
            }
        }
    }

    fn take(&mut self, signal: Signal) -> Option<StreamEvent<T, ()>> {
        match signal {
            Signal::Begin { parser, watched } => {
                self.parser = if watched { parser.stream().answer_only() } else { parser.stream() };
                (self.watched, self.bytes) = (watched, 0);
                None
            }
            Signal::Text(text) => {
                let revision = self.parser.revision();
                self.bytes += text.len();
                // The loop parses the whole reply and reports what is wrong with it.
                let _ = self.parser.push(&text);
                if let Some(issue) = self.watched.then(|| self.parser.error()).flatten() {
                    self.feed.report(issue);
                }
                let grew = self.parser.revision() != revision;
                self.dirty |= grew;
                grew.then_some(StreamEvent::Partial(()))
            }
            Signal::Restart(why) => {
                let is_news =
                    std::mem::take(&mut self.dirty) || !matches!(why, Restart::Superseded);
                is_news.then_some(StreamEvent::Restart(why))
            }
            Signal::ToolCall(call) => Some(StreamEvent::ToolCall(call)),
            Signal::ToolResult(run) => Some(StreamEvent::ToolResult(run)),
        }
    }
}

impl<'a, I: LlmOutput + Send> ExtractStream<'a, Vec<I>> {
    /// Each item of the list as soon as it is complete and valid.
    pub fn items(
        mut self,
    ) -> impl Stream<Item = Result<ItemEvent<I>, ExtractError>> + Send + Unpin + 'a {
        stream::poll_fn(move |cx| {
            loop {
                if let Some(item) = self.parser.next_item() {
                    return Poll::Ready(Some(Ok(ItemEvent::Item(item))));
                }
                let event = match ready!(self.poll_step(cx)) {
                    Some(Ok(StreamEvent::Restart(why))) => Ok(ItemEvent::Restart(why)),
                    Some(Ok(StreamEvent::Done(extraction))) => Ok(ItemEvent::Done(extraction)),
                    Some(Ok(_)) => continue,
                    Some(Err(error)) => Err(error),
                    None => return Poll::Ready(None),
                };
                return Poll::Ready(Some(event));
            }
        })
    }
}

impl<T> StreamEvent<T, ()> {
    fn with<P>(self, partial: impl FnOnce() -> P) -> StreamEvent<T, P> {
        match self {
            Self::Partial(()) => StreamEvent::Partial(partial()),
            Self::Restart(why) => StreamEvent::Restart(why),
            Self::ToolCall(call) => StreamEvent::ToolCall(call),
            Self::ToolResult(run) => StreamEvent::ToolResult(run),
            Self::Done(extraction) => StreamEvent::Done(extraction),
        }
    }
}

impl<T: LlmOutput> fmt::Debug for ExtractStream<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExtractStream").field("bytes", &self.bytes).finish_non_exhaustive()
    }
}
