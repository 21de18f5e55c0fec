//! Two nodes pass a value through a channel that the caller never sees.

use typed_llm_graph::{END, Graph, START, State};

#[derive(Debug, State)]
struct Overall {
    foo: i64,
}

#[derive(State)]
struct Private {
    baz: i64,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let graph = Graph::<Overall>::new()
        .node("first", |state: Overall| Private { baz: state.foo + 1 })
        .node("second", |state: Private| Overall { foo: state.baz + 1 })
        .edge(START, "first")
        .edge("first", "second")
        .edge("second", END)
        .compile()?;

    println!("{:?}", graph.invoke(Overall { foo: 1 }).await?);
    Ok(())
}
