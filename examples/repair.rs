//! The four repair policies. A scripted model makes the same mistake for each, so no real one is
//! needed.
//!
//!     cargo run --example repair

use typed_llm::testing::ScriptedModel;
use typed_llm::{IssueKind, LlmOutput, OnInvalid};

#[derive(Debug, LlmOutput)]
struct Review {
    #[llm(range = 1..=5)]
    stars: u8,
}

#[tokio::main]
async fn main() {
    let only_ranges = OnInvalid::call(|invalid| {
        let issue = invalid.issues().iter().find(|issue| issue.kind() == IssueKind::Range)?;
        Some(format!("Rescale `{}` to {}.", issue.path(), issue.expected()))
    });
    let policies = [
        OnInvalid::SendIssues,
        OnInvalid::message("Rate from 1 to 5."),
        only_ranges,
        OnInvalid::Fail,
    ];

    for policy in policies {
        println!("{policy:?}");
        let model = ScriptedModel::new().reply(r#"{"stars": 10}"#).reply(r#"{"stars": 5}"#);
        let extract = model.client().extract::<Review>("Superb, ten out of ten!");
        match extract.on_invalid(policy).detailed().await {
            Ok(extraction) => {
                println!("  the model was told: {:?}", extraction.messages[2].text());
                println!("  {} stars", extraction.value.stars);
            }
            Err(error) => println!("  {error}\n  the replies: {:?}", error.replies()),
        }
    }
}
