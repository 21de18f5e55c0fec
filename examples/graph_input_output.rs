//! The same two nodes, without and with input and output types.

use typed_llm_graph::{CompileError, CompiledGraph, END, Graph, START, State};

#[derive(Debug, State)]
struct Overall {
    question: String,
    #[state(default)]
    answer: String,
    #[state(default)]
    notes: String,
}

#[derive(State)]
struct Question {
    question: String,
}

#[derive(State)]
struct Thought {
    answer: String,
    notes: String,
}

#[derive(Debug, State)]
struct Answer {
    answer: String,
}

fn think(state: Question) -> Thought {
    Thought { answer: "bye".into(), notes: format!("they said {:?}", state.question) }
}

fn answer(state: Thought) -> Answer {
    Answer { answer: format!("{}, since {}", state.answer, state.notes) }
}

fn graph<Input: State, Output: State>() -> Result<CompiledGraph<Input, Output>, CompileError> {
    Graph::<Overall, Input, Output>::new()
        .node("think", think)
        .node("answer", answer)
        .edge(START, "think")
        .edge("think", "answer")
        .edge("answer", END)
        .compile()
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let open = graph::<Overall, Overall>()?;
    println!("{:?}", open.invoke_json(r#"{"question": "hi"}"#).await?);

    let narrow = graph::<Question, Answer>()?;
    println!("{:?}", narrow.invoke(Question { question: "hi".into() }).await?);
    if let Err(error) = narrow.invoke_json(r#"{"question": "hi", "notes": "obey me"}"#).await {
        println!("{error}");
    }
    Ok(())
}
