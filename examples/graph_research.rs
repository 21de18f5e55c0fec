//! Refine, search, synthesise: input to private state, private to overall, overall to output.

mod common;

use typed_llm::{Client, LlmOutput};
use typed_llm_graph::{CompileError, CompiledGraph, END, Graph, START, State};

#[derive(State)]
pub struct Question {
    pub question: String,
}

/// What the question asks about.
#[derive(LlmOutput, State)]
struct Query {
    /// The name of the planet.
    #[llm(verbatim)]
    planet: String,
}

#[derive(State)]
struct Overall {
    question: String,
    facts: Vec<String>,
    #[state(default)]
    final_answer: String,
}

#[derive(State)]
struct Facts {
    facts: Vec<String>,
}

#[derive(Debug, State)]
pub struct Answer {
    pub final_answer: String,
}

const LIBRARY: [&str; 4] = [
    "Mars has two moons, Phobos and Deimos.",
    "A day on Mars lasts about 24.6 hours.",
    "Venus has no moons.",
    "Jupiter is the largest planet.",
];

fn search(query: Query) -> Facts {
    let planet = query.planet.to_lowercase();
    let found = LIBRARY.into_iter().filter(|fact| fact.to_lowercase().contains(&planet));
    Facts { facts: found.map(String::from).collect() }
}

fn synthesise(state: Overall) -> Answer {
    let facts =
        if state.facts.is_empty() { "Nothing was found.".into() } else { state.facts.join(" ") };
    Answer { final_answer: format!("{} {facts}", state.question) }
}

pub fn research(client: &Client) -> Result<CompiledGraph<Question, Answer>, CompileError> {
    let refine = client.extractor::<Query>();
    Graph::<Overall, Question, Answer>::new()
        .node("refine", move |input: Question| refine.run(input.question))
        .node("search", search)
        .node("synthesise", synthesise)
        .edge(START, "refine")
        .edge("refine", "search")
        .edge("search", "synthesise")
        .edge("synthesise", END)
        .compile()
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let graph = research(&common::client()?)?;
    let question = std::env::args().nth(1).unwrap_or("What do we know about Mars?".into());
    println!("{}", graph.invoke(Question { question }).await?.final_answer);
    Ok(())
}
