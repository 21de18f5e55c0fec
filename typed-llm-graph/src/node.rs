//! What can be a node, and the one form that all nodes take inside a graph.

use std::any::Any;
use std::marker::PhantomData;

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};

use crate::error::Cause;
use crate::state::{Field, Reader, State, Writes};

/// What a node may return: a [`State`] to write, an `Option` of one (`None` writes nothing), or
/// either in a `Result`.
#[diagnostic::on_unimplemented(
    message = "a node cannot return `{Self}`",
    note = "return a struct that derives `State`, `()`, or an `Option` or a `Result` of one"
)]
pub trait Outcome {
    #[doc(hidden)]
    fn fields() -> Vec<Field>;

    #[doc(hidden)]
    fn into_writes(self) -> Result<Writes, Cause>;
}

impl<W: State> Outcome for W {
    fn fields() -> Vec<Field> {
        <W as State>::fields()
    }

    fn into_writes(self) -> Result<Writes, Cause> {
        Ok(Writes::of(self))
    }
}

impl<W: State> Outcome for Option<W> {
    fn fields() -> Vec<Field> {
        W::fields().into_iter().map(Field::optional).collect()
    }

    fn into_writes(self) -> Result<Writes, Cause> {
        Ok(self.map(Writes::of).unwrap_or_default())
    }
}

impl<W: Outcome, E: Into<Cause> + 'static> Outcome for Result<W, E> {
    fn fields() -> Vec<Field> {
        W::fields()
    }

    fn into_writes(self) -> Result<Writes, Cause> {
        self.map_err(into_cause)?.into_writes()
    }
}

/// An `anyhow::Error` is unwrapped, since its usual box hides the type of the error inside.
fn into_cause<E: Into<Cause> + 'static>(error: E) -> Cause {
    let mut error = Some(error);
    let wrapped = (&mut error as &mut dyn Any).downcast_mut().and_then(Option::take);
    let unwrapped = wrapped.map(anyhow::Error::reallocate_into_boxed_dyn_error_without_backtrace);
    unwrapped.or(error.map(Into::into)).expect("one of the two holds the error")
}

/// A node's work under way.
pub(crate) type Work<'a> = BoxFuture<'a, Result<Writes, Cause>>;

/// A function or closure, sync or async, from `Argument` to an [`Outcome`].
///
/// An async closure is cloned for each call, so it can use what it captured without more ado.
#[diagnostic::on_unimplemented(
    message = "this is not a function from `{Argument}` to the state that it writes",
    note = "it returns a struct that derives `State`, `()`, or an `Option` or a `Result` of one",
    note = "an async closure must be `Clone`, and its future `Send`"
)]
pub trait Task<Argument, Kind>: Send + Sync + 'static {
    #[doc(hidden)]
    fn writes() -> Vec<Field>;

    #[doc(hidden)]
    fn start(&self, argument: Argument) -> Work<'_>;
}

/// Marks the implementations for functions that return at once.
#[derive(Debug)]
pub struct SyncFn;

impl<F, A, W> Task<A, SyncFn> for F
where
    F: Fn(A) -> W + Send + Sync + 'static,
    A: Send + 'static,
    W: Outcome,
{
    fn writes() -> Vec<Field> {
        W::fields()
    }

    fn start(&self, argument: A) -> Work<'_> {
        Box::pin(async move { self(argument).into_writes() })
    }
}

/// Marks the implementations for functions that return a future.
#[derive(Debug)]
pub struct AsyncFn;

impl<F, A, Later> Task<A, AsyncFn> for F
where
    F: FnOnce(A) -> Later + Clone + Send + Sync + 'static,
    A: Send + 'static,
    Later: IntoFuture<Output: Outcome, IntoFuture: Send>,
{
    fn writes() -> Vec<Field> {
        Later::Output::fields()
    }

    fn start(&self, argument: A) -> Work<'_> {
        Box::pin(async move {
            let future = self.clone()(argument).into_future();
            future.await.into_writes()
        })
    }
}

/// A [`Task`] whose argument is a [`State`], or a [`CompiledGraph`](crate::CompiledGraph).
#[diagnostic::on_unimplemented(
    message = "this cannot be a node",
    note = "a node takes one struct that derives `State`, by value; name its type in a closure",
    note = "it returns a struct that derives `State`, `()`, or an `Option` or a `Result` of one",
    note = "an async closure must be `Clone`, and its future `Send`"
)]
pub trait Node<Kind> {
    #[doc(hidden)]
    fn into_body(self) -> Body;
}

#[diagnostic::do_not_recommend]
impl<F: Task<R, Kind>, R: State, Kind: 'static> Node<(R, Kind)> for F {
    fn into_body(self) -> Body {
        Body::new(R::fields(), F::writes(), Single(self, PhantomData))
    }
}

/// A node with its types erased.
#[allow(missing_debug_implementations)]
pub struct Body {
    pub(crate) reads: Vec<Field>,
    pub(crate) writes: Vec<Field>,
    pub(crate) fans_out: bool,
    pub(crate) action: Box<dyn Action>,
}

impl Body {
    pub(crate) fn new(reads: Vec<Field>, writes: Vec<Field>, action: impl Action) -> Self {
        Self { reads, writes, fans_out: false, action: Box::new(action) }
    }

    pub(crate) fn fan_out<R, Items, Worker, Kind>(
        split: impl Fn(R) -> Items + Send + Sync + 'static,
        worker: Worker,
    ) -> Self
    where
        R: State,
        Items: IntoIterator<Item: Send + 'static>,
        Worker: Task<Items::Item, Kind>,
        Kind: 'static,
    {
        // The list may be empty, so no write is certain.
        let writes = Worker::writes().into_iter().map(Field::optional).collect();
        let split = move |reads| split(reads).into_iter().collect();
        let action = FanOut { split: Box::new(split), worker, kind: PhantomData };
        Self { fans_out: true, ..Self::new(R::fields(), writes, action) }
    }
}

pub(crate) trait Action: Send + Sync + 'static {
    /// `None` when the node's argument cannot be read.
    fn start(&self, reader: &mut Reader<'_>, fan_out_limit: usize) -> Option<Work<'_>>;
}

struct Single<F, R, Kind>(F, PhantomData<fn(R, Kind)>);

impl<F: Task<R, Kind>, R: State, Kind: 'static> Action for Single<F, R, Kind> {
    fn start(&self, reader: &mut Reader<'_>, _: usize) -> Option<Work<'_>> {
        Some(self.0.start(R::read(reader)?))
    }
}

struct FanOut<R, Item, Worker, Kind> {
    split: Box<dyn Fn(R) -> Vec<Item> + Send + Sync>,
    worker: Worker,
    kind: PhantomData<fn(Kind)>,
}

impl<R, Item, Worker, Kind> Action for FanOut<R, Item, Worker, Kind>
where
    R: State,
    Item: Send + 'static,
    Worker: Task<Item, Kind>,
    Kind: 'static,
{
    fn start(&self, reader: &mut Reader<'_>, fan_out_limit: usize) -> Option<Work<'_>> {
        let items = (self.split)(R::read(reader)?);
        let works = items.into_iter().map(|item| self.worker.start(item));
        let all = all_in_order(works, fan_out_limit);
        Some(Box::pin(async move {
            let all = all.await.map_err(|(index, cause)| ItemError { index, cause })?;
            Ok(Writes(all.into_iter().flat_map(|writes| writes.0).collect()))
        }))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("item {index}: {cause}")]
pub(crate) struct ItemError {
    index: usize,
    #[source]
    pub cause: Cause,
}

/// Runs up to `limit` at once. The writes come back in the order given, whatever the order of
/// finishing; the first failure drops the rest.
pub(crate) fn all_in_order<'a>(
    works: impl ExactSizeIterator<Item = Work<'a>> + Send + 'a,
    limit: usize,
) -> BoxFuture<'a, Result<Vec<Writes>, (usize, Cause)>> {
    let mut all: Vec<Writes> = (0..works.len()).map(|_| Writes::default()).collect();
    let numbered = works.enumerate().map(|(index, work)| async move { (index, work.await) });
    let mut running = stream::iter(numbered).buffer_unordered(limit).boxed();
    Box::pin(async move {
        while let Some((index, result)) = running.next().await {
            all[index] = result.map_err(|cause| (index, cause))?;
        }
        Ok(all)
    })
}

/// A conditional edge's function, with its types erased. `None` when its argument cannot be read.
pub(crate) type Route = Box<dyn Fn(&mut Reader<'_>) -> Option<String> + Send + Sync>;
