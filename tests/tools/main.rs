//! Tools beside the typed answer.

mod calls;
#[cfg(feature = "local")]
mod local;
mod macros;
mod once;
mod prompted;
#[path = "../support/server.rs"]
mod server;

use typed_llm::testing::ScriptedModel;
use typed_llm::{LlmOutput, Message, Part, Request, ToolError, ToolRun, ToolStatus};

const TOM: &str = r#"{"customer": "Tom"}"#;
const ADA: &str = r#"{"customer": "Ada"}"#;
const BILL: &str = r#"{"cents": 350}"#;

#[derive(Debug, PartialEq, LlmOutput)]
struct Bill {
    cents: u32,
}

#[derive(Default)]
struct Shop {
    /// One name for each spoon of sugar.
    sugared: Vec<String>,
}

#[typed_llm::tools]
impl Shop {
    /// Adds sugar to a coffee.
    fn add_sugar(
        &mut self,
        /// Whose coffee it is.
        customer: String,
        #[llm(range = 1..=3)] spoons: Option<u8>,
    ) -> Result<String, ToolError> {
        match customer.as_str() {
            "Nobody" => return Err("no such customer".into()),
            "Inspector" => return Err(ToolError::stop("the shop is closed")),
            _ => self.sugared.extend(vec![customer; spoons.unwrap_or(1).into()]),
        }
        Ok(format!("{} spoons in all", self.sugared.len()))
    }

    /// Wipes the counter.
    async fn wipe(&self) {}
}

fn statuses(runs: &[ToolRun]) -> Vec<ToolStatus> {
    runs.iter().map(|run| run.status).collect()
}

fn last_text(request: &Request) -> String {
    request.messages.last().unwrap().text().into_owned()
}

/// Each call is followed by its own result, in order and before anything else is said.
fn assert_sendable(messages: &[Message]) {
    let mut waiting = std::collections::VecDeque::new();
    for message in messages {
        match &message.parts[..] {
            [Part::ToolResult(result)] => {
                assert_eq!(waiting.pop_front(), Some((&result.id, &result.name)))
            }
            _ => {
                assert!(waiting.is_empty(), "{messages:#?}");
                waiting.extend(message.tool_calls().map(|call| (&call.id, &call.name)));
            }
        }
    }
    assert!(waiting.is_empty(), "{messages:#?}");
}
