//! The options, which [`Extract`] and [`Extractor`] share.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use serde_json::Value;

use super::{Extract, Extractor, IntoTool, IntoTools, OnInvalid, SchemaStyle, Strategy, ToolError};
use crate::model::{ModelOptions, ToolCall};

macro_rules! options {
    ($name:ident) => {
        /// Options.
        impl<'a, T> $name<'a, T> {
            /// Sets the instructions that go before the input.
            pub fn system(self, text: impl Into<String>) -> Self {
                self.edit(|settings| settings.system = Some(text.into()))
            }

            /// Shows the model the right answer to an input. An invalid one fails the run before
            /// any request.
            pub fn example(self, input: impl Into<String>, answer: Value) -> Self {
                self.edit(|settings| settings.examples.push((input.into(), answer)))
            }

            /// Sets how the model is asked. Any strategy but the default, [`Strategy::Auto`], is
            /// kept whatever the provider says.
            pub fn strategy(self, strategy: Strategy) -> Self {
                self.edit(|settings| settings.strategy = strategy)
            }

            /// Sets whether the provider is to enforce the schema. By default it does under
            /// [`Strategy::Provider`] if it can, and does not for tools. The reply is validated
            /// either way.
            pub fn strict_schema(self, strict: bool) -> Self {
                self.edit(|settings| settings.strict = Some(strict))
            }

            /// Sets how the schema is written where it goes in the prompt.
            pub fn schema_style(self, style: SchemaStyle) -> Self {
                self.edit(|settings| settings.schema_style = style)
            }

            /// Sets sampling, reasoning and extras. What they leave unset comes from the client.
            pub fn options(self, options: ModelOptions) -> Self {
                self.edit(|settings| settings.options = options)
            }

            /// Narrows the string field at `path`, such as `lines[].category`, to these values.
            pub fn choices(
                self,
                path: &str,
                values: impl IntoIterator<Item = impl Into<String>>,
            ) -> Self {
                let values = values.into_iter().map(Into::into).collect();
                self.edit(|settings| settings.narrow(path, values))
            }

            /// Gives a value to the validators that declare `context = C`, those of tools too.
            pub fn context<C: Any + Send + Sync>(self, value: C) -> Self {
                self.edit(|settings| settings.edit_parser(|parser| parser.context(value)))
            }

            /// Sets whether the parser may tidy a reply that has one reasonable reading. It does
            /// by default.
            pub fn allow_repairs(self, allow: bool) -> Self {
                self.edit(|settings| settings.edit_parser(|parser| parser.allow_repairs(allow)))
            }

            /// Sets how deep a reply may nest. The default is 128.
            pub fn max_depth(self, depth: usize) -> Self {
                self.edit(|settings| settings.edit_parser(|parser| parser.max_depth(depth)))
            }

            /// Sets how often the model is asked again after an invalid reply. The default is 2.
            pub fn max_repairs(self, repairs: u32) -> Self {
                self.edit(|settings| settings.max_repairs = repairs)
            }

            /// Sets what follows an invalid reply. By default the model is told every issue.
            pub fn on_invalid(self, policy: OnInvalid) -> Self {
                self.edit(|settings| settings.on_invalid = policy)
            }

            /// Sets the tool result that records an answer given by a tool call.
            pub fn tool_message(self, text: impl Into<String>) -> Self {
                self.edit(|settings| settings.tool_message = Some(text.into()))
            }

            /// Makes a stream cancel its request at the first certain issue, and repair at once.
            /// A run that has tools reads on, since calls may follow.
            pub fn cancel_on_issue(self, cancel: bool) -> Self {
                self.edit(|settings| settings.cancel_on_issue = cancel)
            }

            /// Offers a [`Tool`](super::Tool), or a function marked [`#[tool]`](macro@crate::tool).
            pub fn tool<Form>(self, tool: impl IntoTool<'a, Form>) -> Self {
                self.edit(|settings| settings.tools.push(tool.into_tool()))
            }

            /// Offers the methods of a [`#[tools]`](macro@crate::tools) block, or a list of tools.
            pub fn tools(self, tools: impl IntoTools<'a>) -> Self {
                self.edit(|settings| settings.tools.extend(tools.into_tools()))
            }

            /// Asks `hook` before each call whose arguments are valid, which it sees as the tool
            /// will read them. An error refuses the call and goes to the model;
            /// [`ToolError::stop`] ends the run.
            pub fn before_tool(
                self,
                hook: impl Fn(&ToolCall) -> Result<(), ToolError> + Send + Sync + 'a,
            ) -> Self {
                self.before_tool_async(move |call| std::future::ready(hook(call)))
            }

            /// As [`before_tool`](Self::before_tool), for a hook that waits, say for a person.
            pub fn before_tool_async<F>(
                self,
                hook: impl Fn(&ToolCall) -> F + Send + Sync + 'a,
            ) -> Self
            where
                F: Future<Output = Result<(), ToolError>> + Send + 'static,
            {
                let hook = move |call: &ToolCall| hook(call).boxed();
                self.edit(|settings| settings.before_tool = Some(Arc::new(hook)))
            }

            /// Runs the calls of one reply at the same time, instead of in order.
            pub fn concurrent_tools(self, concurrent: bool) -> Self {
                self.edit(|settings| settings.concurrent_tools = concurrent)
            }

            /// Sets how many replies may call tools. The default is 20.
            pub fn max_tool_steps(self, steps: u32) -> Self {
                self.edit(|settings| settings.max_tool_steps = steps)
            }

            /// Sets the time for one tool call. The default is 5 minutes.
            pub fn tool_timeout(self, timeout: Duration) -> Self {
                self.edit(|settings| settings.tool_timeout = timeout)
            }

            /// Sets the time for the whole run. The default is 30 minutes.
            pub fn timeout(self, timeout: Duration) -> Self {
                self.edit(|settings| settings.timeout = timeout)
            }

            /// Sends no further request once the run has used this many tokens, in and out.
            pub fn max_total_tokens(self, tokens: u64) -> Self {
                self.edit(|settings| settings.max_total_tokens = Some(tokens))
            }

            /// Puts messages, arguments and results in the `tracing` spans, which by default hold
            /// no content.
            pub fn trace_content(self, trace: bool) -> Self {
                self.edit(|settings| settings.trace_content = trace)
            }
        }
    };
}

options!(Extract);
options!(Extractor);
