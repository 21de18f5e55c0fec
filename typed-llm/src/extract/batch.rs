//! One extractor over many inputs.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::future::{self, BoxFuture};
use futures_util::stream::{self, BoxStream, FuturesUnordered};
use futures_util::{FutureExt, Stream, StreamExt};

use super::{ExtractError, Extraction, Extractor, Input};
use crate::LlmOutput;

impl<'a, T: LlmOutput + Send> Extractor<'a, T> {
    /// Extracts from each input, eight at a time. One input's failure costs no other its result.
    ///
    /// Await the batch for all results in the order of the inputs, or call [`Batch::next`] for each
    /// as it finishes, with its input's index, in constant memory.
    ///
    /// ```no_run
    /// # #[derive(Debug, typed_llm::LlmOutput)] struct Contact { name: String }
    /// # async fn run(client: typed_llm::Client, emails: Vec<String>) {
    /// let mut batch = client.extractor::<Contact>().batch(emails).concurrency(16);
    /// while let Some((index, result)) = batch.next().await {
    ///     println!("{index}: {result:?}");
    /// }
    /// # }
    /// ```
    pub fn batch<'b, Inputs>(&self, inputs: Inputs) -> Batch<'b, T>
    where
        'a: 'b,
        Inputs: IntoIterator<Item: Into<Input>, IntoIter: Send + 'b>,
    {
        self.batch_keyed(stream::iter(inputs.into_iter().enumerate()))
    }

    /// As [`batch`](Self::batch), for a stream of inputs that have keys of their own, such as ids
    /// or paths. Each result comes with its key.
    pub fn batch_keyed<'b, Key: Send + 'b, Text: Into<Input>>(
        &self,
        inputs: impl Stream<Item = (Key, Text)> + Send + 'b,
    ) -> Batch<'b, T, Key>
    where
        'a: 'b,
    {
        let extractor = self.clone();
        let jobs = inputs.map(move |(key, input)| {
            let run = extractor.run(input).detailed();
            async move { (key, run.await) }.boxed()
        });
        Batch {
            waiting: Some(jobs.boxed()),
            running: FuturesUnordered::new(),
            started: 0,
            concurrency: 8,
            keep: |extraction| extraction.value,
        }
    }
}

/// The extractions of [`Extractor::batch`]: a stream of `(key, result)` as they finish, or a future
/// of all results in order.
///
/// An input is taken only when a slot is free. A rate limit pauses all slots together. Nothing is
/// spawned, so requests advance only while the batch is polled, and dropping it cancels them.
#[must_use = "a batch does nothing until it is awaited or polled"]
pub struct Batch<'a, T, Key = usize, Value = T> {
    /// `None` once the inputs have run out.
    waiting: Option<BoxStream<'a, Job<'a, T, Key>>>,
    running: FuturesUnordered<Numbered<'a, T, Key>>,
    started: usize,
    concurrency: usize,
    keep: fn(Extraction<T>) -> Value,
}

type Finished<T, Key> = (Key, Result<Extraction<T>, ExtractError>);
type Job<'a, T, Key> = BoxFuture<'a, Finished<T, Key>>;
type Numbered<'a, T, Key> = future::Join<future::Ready<usize>, Job<'a, T, Key>>;

impl<'a, T, Key, Value> Batch<'a, T, Key, Value> {
    /// How many requests may be in flight: 8 by default, and at least 1.
    pub fn concurrency(self, requests: usize) -> Self {
        Self { concurrency: requests.max(1), ..self }
    }

    /// Gives each value's whole [`Extraction`], with its attempts and usage.
    pub fn detailed(self) -> Batch<'a, T, Key, Extraction<T>> {
        let Self { waiting, running, started, concurrency, .. } = self;
        Batch { waiting, running, started, concurrency, keep: std::convert::identity }
    }

    /// The next result to finish, with its input's index or key; `None` after the last.
    pub async fn next(&mut self) -> Option<(Key, Result<Value, ExtractError>)> {
        StreamExt::next(self).await
    }

    fn poll_numbered(
        &mut self,
        cx: &mut Context<'_>,
    ) -> Poll<Option<(usize, <Self as Stream>::Item)>> {
        while self.running.len() < self.concurrency {
            match self.waiting.as_mut().map(|waiting| waiting.poll_next_unpin(cx)) {
                Some(Poll::Ready(Some(job))) => {
                    self.running.push(future::join(future::ready(self.started), job));
                    self.started += 1;
                }
                Some(Poll::Ready(None)) => self.waiting = None,
                Some(Poll::Pending) | None => break,
            }
        }
        match std::task::ready!(self.running.poll_next_unpin(cx)) {
            Some((number, (key, result))) => {
                Poll::Ready(Some((number, (key, result.map(self.keep)))))
            }
            None if self.waiting.is_some() => Poll::Pending,
            None => Poll::Ready(None),
        }
    }
}

impl<T, Key, Value> Stream for Batch<'_, T, Key, Value> {
    type Item = (Key, Result<Value, ExtractError>);

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.poll_numbered(cx).map(|next| next.map(|(_, item)| item))
    }
}

/// The results that [`next`](Batch::next) has not given, in the order of the inputs.
impl<'a, T: Send + 'a, Key: Send + 'a, Value: Send + 'a> IntoFuture for Batch<'a, T, Key, Value> {
    type Output = Vec<Result<Value, ExtractError>>;
    type IntoFuture = BoxFuture<'a, Self::Output>;

    fn into_future(mut self) -> Self::IntoFuture {
        Box::pin(async move {
            let mut all: Vec<_> = stream::poll_fn(|cx| self.poll_numbered(cx)).collect().await;
            all.sort_unstable_by_key(|(number, _)| *number);
            all.into_iter().map(|(_, (_, result))| result).collect()
        })
    }
}

impl<T, Key, Value> fmt::Debug for Batch<'_, T, Key, Value> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch")
            .field("started", &self.started)
            .field("running", &self.running.len())
            .field("concurrency", &self.concurrency)
            .finish_non_exhaustive()
    }
}
