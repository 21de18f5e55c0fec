//! The typed shells over the loop.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};

use super::answer::{Answer, Reading};
use super::feed::Feed;
use super::settings::Settings;
use super::{ExtractError, ExtractStream, Extraction, Input, run};
use crate::LlmOutput;
use crate::model::Client;

impl Client {
    /// Asks the model for a `T`. Set options on the result, then await it.
    ///
    /// With `Option<T>` the model may say that the input holds no `T`. With `String` the answer
    /// is plain text.
    ///
    /// ```no_run
    /// use typed_llm::{Client, LlmOutput};
    ///
    /// #[derive(LlmOutput)]
    /// struct Movie {
    ///     title: String,
    ///     #[llm(range = 1888..=2100)]
    ///     year: u16,
    /// }
    ///
    /// # async fn run() -> Result<(), Box<dyn std::error::Error>> {
    /// let client = Client::new("openai:gpt-5.5")?;
    /// let movie: Movie = client.extract("Salt Road came out in 2010.").await?;
    /// # Ok(()) }
    /// ```
    pub fn extract<T: LlmOutput + Send>(&self, input: impl Into<Input>) -> Extract<'static, T> {
        Extract { extractor: self.extractor(), input: input.into() }
    }

    /// Keeps the options of an extraction for many inputs.
    pub fn extractor<T: LlmOutput + Send>(&self) -> Extractor<'static, T> {
        Extractor::new(Settings::new(self, crate::schema::<T>(), Reading::of::<T>()))
    }
}

/// The options of an extraction, kept for many inputs. It is cheap to clone.
///
/// `'a` is how long its tools borrow; `'static` if they do not.
#[must_use]
pub struct Extractor<'a, T> {
    pub(super) settings: Arc<Settings<'a>>,
    output: PhantomData<fn() -> T>,
}

impl<'a, T> Extractor<'a, T> {
    pub(super) fn new(settings: Settings<'a>) -> Self {
        Self { settings: Arc::new(settings), output: PhantomData }
    }

    /// Extracts from one input. The result does not borrow the extractor.
    pub fn run(&self, input: impl Into<Input>) -> Extract<'a, T> {
        Extract { extractor: self.clone(), input: input.into() }
    }

    /// The client that it asks.
    pub fn client(&self) -> &Client {
        &self.settings.client
    }

    /// The same options for another model.
    pub fn with_client(self, client: Client) -> Self {
        self.edit(|settings| settings.client = client)
    }

    pub(super) fn edit(mut self, edit: impl FnOnce(&mut Settings<'a>)) -> Self {
        let settings = Arc::make_mut(&mut self.settings);
        settings.checked.take();
        edit(settings);
        self
    }
}

/// An extraction that has not started. Await it for the value, or call
/// [`detailed`](Self::detailed) or [`stream`](Self::stream). Dropping its future ends the request.
#[must_use = "nothing is sent until it is awaited"]
pub struct Extract<'a, T> {
    extractor: Extractor<'a, T>,
    input: Input,
}

impl<'a, T> Extract<'a, T> {
    pub(super) fn edit(self, edit: impl FnOnce(&mut Settings<'a>)) -> Self {
        Self { extractor: self.extractor.edit(edit), ..self }
    }
}

impl<'a, T: LlmOutput + Send> Extract<'a, T> {
    /// Gives the messages, attempts and usage with the value.
    pub fn detailed(self) -> Detailed<'a, T> {
        self.start(None, true)
    }

    /// Gives the value as it grows, and the validated value at the end.
    pub fn stream(self) -> ExtractStream<'a, T> {
        let feed = Arc::new(Feed::default());
        ExtractStream::new(self.start(Some(feed.clone()), true), feed)
    }

    pub(super) fn start(self, feed: Option<Arc<Feed>>, wants_record: bool) -> Detailed<'a, T> {
        let settings = self.extractor.settings;
        Detailed {
            run: run::start(settings.clone(), self.input, feed, wants_record),
            settings,
            output: PhantomData,
        }
    }
}

impl<'a, T: LlmOutput + Send> IntoFuture for Extract<'a, T> {
    type Output = Result<T, ExtractError>;
    type IntoFuture = BoxFuture<'a, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        self.start(None, false).map_ok(|extraction| extraction.value).boxed()
    }
}

/// The future of an [`Extraction`].
#[must_use = "nothing is sent until it is awaited"]
pub struct Detailed<'a, T> {
    run: run::Running<'a>,
    pub(super) settings: Arc<Settings<'a>>,
    output: PhantomData<fn() -> T>,
}

impl<T: 'static> Future for Detailed<'_, T> {
    type Output = Result<Extraction<T>, ExtractError>;

    fn poll(
        mut self: std::pin::Pin<&mut Self>,
        cx: &mut std::task::Context<'_>,
    ) -> std::task::Poll<Self::Output> {
        self.run.poll_unpin(cx).map_ok(|extraction| extraction.map(Answer::into_value))
    }
}

impl<T> Clone for Extractor<'_, T> {
    fn clone(&self) -> Self {
        Self { settings: self.settings.clone(), output: PhantomData }
    }
}

impl<T> fmt::Debug for Extractor<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extractor")
            .field("output", &self.settings.schema.name())
            .field("client", &self.settings.client)
            .field("strategy", &self.settings.strategy)
            .field("tools", &self.settings.tools)
            .finish_non_exhaustive()
    }
}

impl<T> fmt::Debug for Extract<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extract").field("extractor", &self.extractor).finish_non_exhaustive()
    }
}

impl<T> fmt::Debug for Detailed<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Detailed")
            .field("output", &self.settings.schema.name())
            .finish_non_exhaustive()
    }
}
