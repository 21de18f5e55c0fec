//! The seam between the client and whatever produces replies.

use std::pin::Pin;
use std::sync::Arc;

use futures_util::{FutureExt, Stream, StreamExt, stream};

use super::{Delta, ModelError, Profile, Reply, Request};

/// A reply on its way. Dropping it ends the request.
pub type ReplyFuture<'a> = Pin<Box<dyn Future<Output = Result<Reply, ModelError>> + Send + 'a>>;

/// A reply arriving in pieces. It ends with [`Delta::Done`] or an error, and dropping it ends
/// the request.
pub type DeltaStream<'a> = Pin<Box<dyn Stream<Item = Result<Delta, ModelError>> + Send + 'a>>;

/// Something that answers requests. The [`Client`](super::Client) adds retries on top.
///
/// ```
/// use typed_llm::{Backend, Client, Reply, ReplyFuture, Request};
///
/// struct Echo;
///
/// impl Backend for Echo {
///     fn complete<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
///         let last = request.messages.last().map(|message| message.text().into_owned());
///         Box::pin(async move { Ok(Reply::from(last.unwrap_or_default())) })
///     }
/// }
///
/// let client = Client::from_backend(Echo);
/// ```
pub trait Backend: Send + Sync + 'static {
    /// Answers one request.
    fn complete<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a>;

    /// Answers one request piece by piece. By default the whole reply comes at once.
    fn stream<'a>(&'a self, request: &'a Request) -> DeltaStream<'a> {
        let deltas = self.complete(request).map(|reply| match reply {
            Ok(reply) => stream::iter(reply.into_deltas()).map(Ok).left_stream(),
            Err(error) => stream::iter([Err(error)]).right_stream(),
        });
        Box::pin(deltas.flatten_stream())
    }

    /// What the model supports. By default, only plain text.
    fn profile(&self) -> Profile {
        Profile::text_only()
    }
}

impl<B: Backend + ?Sized> Backend for Arc<B> {
    fn complete<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
        (**self).complete(request)
    }

    fn stream<'a>(&'a self, request: &'a Request) -> DeltaStream<'a> {
        (**self).stream(request)
    }

    fn profile(&self) -> Profile {
        (**self).profile()
    }
}
