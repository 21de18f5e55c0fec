//! A typed state graph whose data flow is checked before it runs.
//!
//! A struct that derives [`State`] is a view of named, typed channels. A node is a function: its
//! argument is what it may read, and what it returns is what it writes. [`Graph::compile`] proves
//! that every read has a write before it on every path.
//!
//! ```
//! use typed_llm_graph::{END, Graph, START, State};
//!
//! #[derive(State)]
//! struct Overall {
//!     foo: i64,
//! }
//!
//! #[derive(State)]
//! struct Private {
//!     baz: i64,
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let graph = Graph::<Overall>::new()
//!     .node("first", |state: Overall| Private { baz: state.foo + 1 })
//!     .node("second", |state: Private| Overall { foo: state.baz + 1 })
//!     .edge(START, "first")
//!     .edge("first", "second")
//!     .edge("second", END)
//!     .compile()?;
//!
//! assert_eq!(graph.invoke(Overall { foo: 1 }).await?.foo, 3);
//! # Ok(())
//! # }
//! ```

mod check;
mod compiled;
mod due;
mod error;
mod graph;
mod json;
mod mermaid;
mod nested;
mod node;
mod plan;
mod problem;
mod ranks;
mod run;
mod snapshot;
mod state;

pub use compiled::{CompiledGraph, Event};
pub use error::{Error, ErrorKind};
pub use graph::Graph;
pub use json::{FromJson, InputIssue, JsonText};
pub use node::{Node, Outcome, Task};
pub use problem::{CompileError, Problem};
pub use snapshot::Snapshot;
pub use state::{Append, State};
/// Makes a struct a view of a graph's channels: one channel for each field, by name.
///
/// | attribute | meaning |
/// |---|---|
/// | `#[state(default)]`, `#[state(default = expr)]` | the channel's value before any write |
/// | `#[state(append)]` | writes are added to the collection, which starts empty |
/// | `#[state(reduce = path)]` | writes are merged by `fn(&mut T, T)` or `fn(T, T) -> T` |
/// | `#[state(keep_if_none)]` | an `Option<T>` that stands for a channel of `T`; `None` writes nothing |
/// | `#[state(crate = path)]`, on the struct | where this crate is, if it was renamed |
///
/// A field of type `Option` starts as `None`. A default or a reducer belongs to the channel, so one
/// view declares it for all. To a channel with a reducer, a node returns only what it adds.
pub use typed_llm_macros::State;

/// Where a run begins. Its edges name the first nodes.
pub const START: &str = "__start__";

/// Where a branch ends. The run is over when every branch has ended.
pub const END: &str = "__end__";

/// What the derive's output refers to. Not a public interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::json::{Json, Object, ReadJson};
    pub use crate::state::{Fallback, Field, Probe, Reader, Writes};
}
