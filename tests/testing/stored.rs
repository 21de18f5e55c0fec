//! A recording that release 0.1.0 saved, in format 1. It must replay, so it is never saved again.

use std::collections::BTreeMap;

use typed_llm::testing::Replay;
use typed_llm::{Client, LlmOutput, Strategy};

/// What a customer wants.
#[derive(Debug, PartialEq, LlmOutput)]
#[llm(tag = "type", rename_all = "lowercase")]
enum Wish {
    /// A table.
    Book {
        #[llm(range = 1..=8)]
        guests: u8,
        #[llm(format = "date")]
        day: Option<String>,
    },
    Order {
        dishes: BTreeMap<String, u8>,
    },
}

/// Under each strategy: prose or a bad value, and then its repair.
async fn ask(client: &Client) {
    for strategy in [Strategy::Provider, Strategy::Tool, Strategy::Json, Strategy::Prompted] {
        let wish: Wish = client.extract("A table for two.").strategy(strategy).await.unwrap();
        assert_eq!(wish, Wish::Book { guests: 2, day: None });
    }
}

#[tokio::test]
async fn a_recording_of_the_first_release_replays_whole() {
    let replay = Replay::open("tests/testing/format-1.json").unwrap();
    ask(&replay.client()).await;
    assert_eq!(replay.remaining(), 0);
}
