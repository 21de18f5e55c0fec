//! An extractor as a node: the graph of the `graph_research` example.

#[allow(dead_code)]
#[path = "../../examples/graph_research.rs"]
mod example;

use example::{Question, research};
use typed_llm::testing::ScriptedModel;
use typed_llm::{Client, ExtractError, Reply};

async fn ask(client: Client) -> Result<String, typed_llm_graph::Error> {
    let question = Question { question: "Does Venus have a moon?".into() };
    Ok(research(&client).unwrap().invoke(question).await?.final_answer)
}

const ANSWER: &str = "Does Venus have a moon? Venus has no moons.";

#[tokio::test]
async fn an_extracted_value_becomes_private_state() {
    let model = ScriptedModel::new().reply(r#"{"planet": "Venus"}"#);
    assert_eq!(ask(model.client()).await.unwrap(), ANSWER);
}

#[tokio::test]
async fn a_failed_extraction_keeps_its_replies() {
    let model = ScriptedModel::new().otherwise(|_| Ok(Reply::from(r#"{"planet": "Pluto"}"#)));
    let error = ask(model.client()).await.unwrap_err();
    assert_eq!(error.node(), Some("refine"));
    assert_eq!(error.cause::<ExtractError>().unwrap().replies().len(), 3);
}

#[cfg(feature = "local")]
#[tokio::test]
#[ignore = "runs the embedded model"]
async fn the_embedded_model_refines_the_question() {
    assert_eq!(ask(Client::new("local").unwrap()).await.unwrap(), ANSWER);
}
