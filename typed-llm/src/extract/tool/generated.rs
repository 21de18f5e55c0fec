//! What the code that `#[tool]` and `#[tools]` emit calls. Not public API.
#![allow(missing_docs, missing_debug_implementations)]

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::Serialize;

use super::{Answer, Arguments, Handler, Outcome, Tool, ToolError, render};
use crate::LlmOutput;

pub struct Method<S> {
    pub(super) name: &'static str,
    pub(super) description: &'static str,
    pub(super) receiver: Receiver<S>,
    pub(super) tool: for<'a> fn(Arc<str>, Arc<str>, Arc<dyn Handler + 'a>) -> Tool<'a>,
}

pub enum Receiver<S> {
    Shared(for<'s> fn(&'s S, Arguments) -> BoxFuture<'s, Outcome>),
    Exclusive(for<'s> fn(&'s mut S, Arguments) -> BoxFuture<'s, Outcome>),
}

impl<S> Method<S> {
    pub fn new<A: LlmOutput + Send>(
        name: &'static str,
        description: &'static str,
        receiver: Receiver<S>,
    ) -> Self {
        Self { name, description, receiver, tool: |name, text, run| Tool::of::<A>(name, text, run) }
    }
}

pub fn arguments<A: 'static>(arguments: Arguments) -> A {
    Answer::into_value(arguments)
}

/// What a tool returned. The inherent `outcome` takes a `Result`, and the trait's all else.
pub struct Returned<R>(pub R);

impl<R, E> Returned<Result<R, E>> {
    pub fn outcome(self) -> Outcome
    where
        R: ToolResult,
        E: Into<ToolError>,
    {
        self.0.map_err(Into::into)?.render()
    }
}

pub trait Infallible<R> {
    fn outcome(self) -> Outcome
    where
        R: ToolResult;
}

impl<R> Infallible<R> for Returned<R> {
    fn outcome(self) -> Outcome
    where
        R: ToolResult,
    {
        self.0.render()
    }
}

#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    note = "return a `String`, nothing, or anything that has `serde::Serialize`; or a `Result` of one"
)]
pub trait ToolResult {
    fn render(&self) -> Outcome;
}

#[diagnostic::do_not_recommend]
impl<R: Serialize> ToolResult for R {
    fn render(&self) -> Outcome {
        render(self)
    }
}
