//! Tools: what a model can call on its way to the answer.

pub mod generated;
mod toolbox;

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::Serialize;
pub use toolbox::{IntoTools, SharedToolbox, Toolbox};

use super::answer::{Answer, Reading};
use crate::LlmOutput;
use crate::model::ToolCall;
use crate::parse::Parser;
use crate::schema::Schema;

/// What the model is told when a tool returns nothing.
pub(super) const DONE: &str = "Done.";

type Arguments = Box<dyn Any + Send>;
type Outcome = Result<String, ToolError>;
pub(super) type Hook<'a> =
    dyn Fn(&ToolCall) -> BoxFuture<'static, Result<(), ToolError>> + Send + Sync + 'a;

/// Something that a model can call. [`#[tool]`](macro@crate::tool) makes one of a function;
/// [`Tool::new`] makes one of a closure.
///
/// ```
/// use typed_llm::{LlmOutput, Tool};
///
/// #[derive(LlmOutput)]
/// struct Sum {
///     /// The numbers to add.
///     terms: Vec<f64>,
/// }
///
/// let add = Tool::new("add", "Adds numbers.", |sum: Sum| async move {
///     Ok(sum.terms.iter().sum::<f64>())
/// });
/// ```
#[derive(Clone)]
pub struct Tool<'a> {
    pub(super) name: Arc<str>,
    pub(super) description: Arc<str>,
    pub(super) schema: Schema,
    pub(super) reading: Reading,
    #[cfg(feature = "dynamic")]
    pub(super) json_schema: Option<crate::dynamic::JsonSchema>,
    pub(super) handler: Arc<dyn Handler + 'a>,
}

pub(super) trait Handler: Send + Sync {
    /// Nothing happens until the future is polled.
    fn call(&self, arguments: Arguments) -> BoxFuture<'_, Outcome>;
}

struct Closure<F, A>(F, PhantomData<fn(A)>);

impl<F, A, Fut, R> Handler for Closure<F, A>
where
    F: Fn(A) -> Fut + Send + Sync,
    A: 'static,
    Fut: Future<Output = Result<R, ToolError>> + Send,
    R: Serialize,
{
    fn call(&self, arguments: Arguments) -> BoxFuture<'_, Outcome> {
        Box::pin(async move {
            let running = (self.0)(Answer::into_value(arguments));
            render(&running.await?)
        })
    }
}

impl<'a> Tool<'a> {
    /// A tool that runs an async closure on valid arguments. A string result goes to the model as
    /// it is, and any other as JSON.
    pub fn new<A, R, Fut>(
        name: impl Into<Arc<str>>,
        description: impl Into<Arc<str>>,
        run: impl Fn(A) -> Fut + Send + Sync + 'a,
    ) -> Self
    where
        A: LlmOutput + Send,
        R: Serialize,
        Fut: Future<Output = Result<R, ToolError>> + Send,
    {
        Self::of::<A>(name.into(), description.into(), Arc::new(Closure(run, PhantomData)))
    }

    /// As [`new`](Self::new), for a closure that blocks. It runs on tokio's blocking threads, so
    /// that `tool_timeout` can end the run while it hangs.
    pub fn blocking<A, R>(
        name: impl Into<Arc<str>>,
        description: impl Into<Arc<str>>,
        run: impl Fn(A) -> Result<R, ToolError> + Send + Sync + 'static,
    ) -> Self
    where
        A: LlmOutput + Send,
        R: Serialize,
    {
        let run = Arc::new(run);
        Self::new(name, description, move |arguments: A| {
            let (run, span) = (run.clone(), tracing::Span::current());
            let work = move || span.in_scope(|| render(&run(arguments)?));
            async move {
                match tokio::task::spawn_blocking(work).await.map_err(|e| e.try_into_panic()) {
                    Ok(outcome) => outcome,
                    Err(Ok(panic)) => std::panic::resume_unwind(panic),
                    Err(Err(cancelled)) => Err(ToolError::stop(cancelled)),
                }
            }
        })
    }

    fn of<A: LlmOutput + Send>(
        name: Arc<str>,
        description: Arc<str>,
        handler: Arc<dyn Handler + 'a>,
    ) -> Self {
        let schema = crate::schema::<A>().clone();
        Self {
            name,
            description,
            schema,
            reading: Reading::of::<A>(),
            #[cfg(feature = "dynamic")]
            json_schema: None,
            handler,
        }
    }

    /// The parser for its arguments.
    pub(super) fn parser(&self, common: Parser) -> Parser {
        #[cfg(feature = "dynamic")]
        if let Some(schema) = &self.json_schema {
            return schema.parser(common);
        }
        common
    }

    /// The name that the model calls.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the model is told that it does.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The schema of its arguments.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }
}

impl fmt::Debug for Tool<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tool").field(&self.name).finish()
    }
}

/// A result as the model reads it.
fn render(result: &impl Serialize) -> Outcome {
    // The tool has had its effect, so an error that invited another call would repeat it.
    let unwritable = |error| ToolError::stop(format_args!("its result is not JSON: {error}"));
    let json = serde_json::to_string(result).map_err(unwritable)?;
    match json.as_str() {
        "null" if size_of_val(result) == 0 => Ok(DONE.to_owned()),
        text if text.starts_with('"') => serde_json::from_str(text).map_err(unwritable),
        _ => Ok(json),
    }
}

/// A [`Tool`], or a function marked [`#[tool]`](macro@crate::tool).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tool",
    note = "mark the function `#[typed_llm::tool]`, or wrap a closure in `Tool::new`"
)]
pub trait IntoTool<'a, Form> {
    /// The tool.
    fn into_tool(self) -> Tool<'a>;
}

// `Form` keeps the two apart, and makes the compiler report this trait when neither fits.
#[diagnostic::do_not_recommend]
impl<'a, T: Into<Tool<'a>>> IntoTool<'a, ()> for T {
    fn into_tool(self) -> Tool<'a> {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl<'a, F: FnOnce() -> Tool<'static>> IntoTool<'a, fn()> for F {
    fn into_tool(self) -> Tool<'a> {
        self()
    }
}

/// A tool's failure. Anything that has `Display` converts to one, so `?` works in a tool.
///
/// It goes back to the model, which may try again, unless it was made by [`stop`](Self::stop).
// It has no `Display` of its own, which is what permits that conversion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolError {
    pub(super) message: String,
    pub(super) stops: bool,
}

impl ToolError {
    /// An error that the model is told.
    pub fn new(message: impl fmt::Display) -> Self {
        // The alternate form is how anyhow shows an error's causes.
        Self { message: format!("{message:#}"), stops: false }
    }

    /// Ends the run with [`ToolStopped`](super::ExtractErrorKind::ToolStopped).
    pub fn stop(message: impl fmt::Display) -> Self {
        Self { stops: true, ..Self::new(message) }
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl<E: fmt::Display> From<E> for ToolError {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

/// A call to one of the caller's tools, and what came of it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ToolRun {
    /// The call, as the model wrote it.
    pub call: ToolCall,
    /// Whether the tool ran, and how it ended.
    pub status: ToolStatus,
    /// What the model was told.
    pub result: String,
    /// How long the tool ran.
    pub time: Duration,
}

/// What came of a [`ToolRun`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ToolStatus {
    /// It ran and gave a result.
    Succeeded,
    /// It ran and gave an error.
    Failed,
    /// It began, and panicked.
    Panicked,
    /// It began, and a time limit passed. Its effect is unknown.
    Interrupted,
    /// It did not run: no tool has that name.
    Unknown,
    /// It did not run: the arguments were invalid, doubtful or cut off.
    InvalidArguments,
    /// It did not run: the `before_tool` hook refused.
    Refused,
    /// It did not run: the run ended first.
    Skipped,
}

impl ToolStatus {
    /// Whether the tool began to run, and so may have had an effect.
    pub fn ran(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Panicked | Self::Interrupted)
    }
}
