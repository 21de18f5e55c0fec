//! Input from JSON.

use serde::Deserialize;
use serde_json::json;
use typed_llm::LlmOutput;
use typed_llm_graph::{END, FromJson, Graph, JsonText, START, State};

async fn read<S: State + FromJson>(json: impl JsonText) -> Result<S, Vec<String>> {
    let graph = Graph::<S>::new().edge(START, END).compile().unwrap();
    let paths =
        |error: typed_llm_graph::Error| error.issues().iter().map(|i| i.path().into()).collect();
    graph.invoke_json(json).await.map_err(paths)
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
struct Line {
    quantity: u8,
}

#[derive(Debug, PartialEq, State)]
struct Order {
    id: u32,
    customer: String,
    lines: Vec<Line>,
    note: Option<String>,
    #[state(default = 2)]
    priority: u8,
}

#[tokio::test]
async fn text_and_values_are_read_with_defaults_filled_in() {
    let order = || Order { id: 1, customer: "é".into(), lines: vec![], note: None, priority: 2 };
    assert_eq!(read(json!({"id": 1, "customer": "é", "lines": []})).await, Ok(order()));
    let saved = "\u{feff}{\r\n\"id\": 1, \"customer\": \"é\", \"lines\": [], \"note\": null}\r\n";
    assert_eq!(read(saved).await, Ok(order()));
}

#[tokio::test]
async fn every_extra_missing_or_invalid_field_is_refused_with_its_path() {
    let json =
        json!({"id": "7", "lines": [{"quantity": 1, "gift": true}, {"quantity": -1}], "admin": 1});
    let paths = read::<Order>(json).await.unwrap_err();
    assert_eq!(paths, ["id", "customer", "lines[0].gift", "lines[1].quantity", "admin"]);
}

#[tokio::test]
async fn a_repeated_key_or_anything_but_one_object_is_refused() {
    let repeated = r#"{"id": 1, "id": 2, "customer": "", "lines": []}"#;
    assert_eq!(read::<Order>(repeated).await.unwrap_err(), ["id"]);
    for text in ["", "[]", "null", "{", "{} {}", "```json\n{}\n```"] {
        assert_eq!(read::<Order>(text).await.unwrap_err(), [""], "{text}");
    }
    let deep = format!(
        r#"{{"id": 1, "customer": "", "lines": {}{}}}"#,
        "[".repeat(99_999),
        "]".repeat(99_999)
    );
    assert!(read::<Order>(deep).await.is_err());
}

#[tokio::test]
async fn serde_attributes_apply() {
    #[derive(Debug, PartialEq, State, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Person {
        first_name: String,
    }
    assert_eq!(read(json!({"firstName": "A"})).await, Ok(Person { first_name: "A".into() }));
    assert_eq!(read::<Person>(json!({"firstName": "A", "x": 1})).await.unwrap_err(), ["x"]);
}

#[tokio::test]
async fn constraints_apply_and_every_issue_within_a_field_is_found() {
    #[derive(Debug, Clone, LlmOutput, State)]
    struct Rating {
        #[llm(range = 1..=5)]
        stars: u8,
    }
    #[derive(Debug, State)]
    struct Ratings {
        all: Vec<Rating>,
    }
    assert_eq!(read::<Rating>(json!({"stars": 5})).await.unwrap().stars, 5);
    assert_eq!(read::<Rating>(json!({"stars": 6})).await.unwrap_err(), ["stars"]);

    let all = json!({"all": [{"stars": 0}, {"stars": 1, "x": 1}, {}, {"stars": "2"}]});
    let mut paths = read::<Ratings>(all).await.unwrap_err();
    paths.sort();
    assert_eq!(paths, ["all[0].stars", "all[1].x", "all[2].stars", "all[3].stars"]);
}

#[tokio::test]
async fn nothing_is_read_as_a_model_might_have_meant_it() {
    #[derive(Debug, PartialEq, State)]
    struct Plain {
        text: Option<String>,
        #[state(default)]
        list: Vec<String>,
    }
    for text in
        ["", "null", "N/A", " padded ", "```json\n{}\n```", "<think>x</think>", r#"{"a": 1}"#]
    {
        let plain = Plain { text: Some(text.into()), list: vec![text.into()] };
        assert_eq!(read(json!({"text": text, "list": [text]})).await, Ok(plain));
    }
    for wrong in [json!(1), json!(true), json!(["a"]), json!({"value": "a"})] {
        assert_eq!(read::<Plain>(json!({"text": wrong})).await.unwrap_err(), ["text"]);
    }
    for wrong in [json!("a"), json!(null), json!("[\"a\"]"), json!({"items": ["a"]})] {
        assert_eq!(read::<Plain>(json!({"list": wrong})).await.unwrap_err(), ["list"]);
    }
}
