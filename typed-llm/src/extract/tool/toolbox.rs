//! The methods of one value as tools.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio::sync::RwLock;

use super::generated::{Method, Receiver};
use super::{Arguments, Handler, Outcome, Tool};

/// A type whose methods are tools. [`#[tools]`](macro@crate::tools) implements it.
pub trait Toolbox: Send + Sync + Sized {
    #[doc(hidden)]
    fn methods() -> Vec<Method<Self>>;
}

/// A [`Toolbox`] whose tools all take `&self`, so that it can be shared.
pub trait SharedToolbox: Toolbox {}

/// Several tools: a `&mut`, `&` or `Arc` of a [`Toolbox`], or a list of [`Tool`]s.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set of tools",
    note = "pass a list of `Tool`s, or `&mut` of a type with a `#[typed_llm::tools]` block",
    note = "`&` or an `Arc` will do if none of its tools takes `&mut self`"
)]
pub trait IntoTools<'a> {
    /// The tools.
    fn into_tools(self) -> Vec<Tool<'a>>;
}

impl<'a, 'b: 'a, S: Toolbox> IntoTools<'a> for &'b mut S {
    fn into_tools(self) -> Vec<Tool<'a>> {
        bind(Exclusive(RwLock::new(self)))
    }
}

impl<'a, 'b: 'a, S: SharedToolbox> IntoTools<'a> for &'b S {
    fn into_tools(self) -> Vec<Tool<'a>> {
        bind(Shared(self))
    }
}

impl<'a, S: SharedToolbox + 'a> IntoTools<'a> for Arc<S> {
    fn into_tools(self) -> Vec<Tool<'a>> {
        bind(Shared(self))
    }
}

impl<'a, 'b: 'a> IntoTools<'a> for Vec<Tool<'b>> {
    fn into_tools(self) -> Vec<Tool<'a>> {
        self
    }
}

impl<'a, 'b: 'a, const N: usize> IntoTools<'a> for [Tool<'b>; N] {
    fn into_tools(self) -> Vec<Tool<'a>> {
        self.into()
    }
}

/// Lends a toolbox to its methods.
trait Holder: Send + Sync {
    type Held: Toolbox;

    fn call(
        &self,
        method: &Receiver<Self::Held>,
        arguments: Arguments,
    ) -> impl Future<Output = Outcome> + Send;
}

struct Shared<P>(P);

impl<P: Deref<Target: SharedToolbox> + Send + Sync> Holder for Shared<P> {
    type Held = P::Target;

    async fn call(&self, method: &Receiver<Self::Held>, arguments: Arguments) -> Outcome {
        match method {
            Receiver::Shared(run) => run(&self.0, arguments).await,
            Receiver::Exclusive(_) => unreachable!("a `SharedToolbox` has no `&mut self` tool"),
        }
    }
}

/// The lock is fair, so concurrent calls that need `&mut self` still take turns in order.
struct Exclusive<P>(RwLock<P>);

impl<P: DerefMut<Target: Toolbox> + Send + Sync> Holder for Exclusive<P> {
    type Held = P::Target;

    async fn call(&self, method: &Receiver<Self::Held>, arguments: Arguments) -> Outcome {
        match method {
            Receiver::Shared(run) => run(&*self.0.read().await, arguments).await,
            Receiver::Exclusive(run) => run(&mut *self.0.write().await, arguments).await,
        }
    }
}

struct Bound<H: Holder>(Arc<H>, Receiver<H::Held>);

impl<H: Holder> Handler for Bound<H> {
    fn call(&self, arguments: Arguments) -> BoxFuture<'_, Outcome> {
        Box::pin(self.0.call(&self.1, arguments))
    }
}

fn bind<'a, H: Holder + 'a>(holder: H) -> Vec<Tool<'a>> {
    let holder = Arc::new(holder);
    let bind = |method: Method<H::Held>| {
        let handler = Arc::new(Bound(holder.clone(), method.receiver));
        (method.tool)(method.name.into(), method.description.into(), handler)
    };
    H::Held::methods().into_iter().map(bind).collect()
}
