use serde_json::json;
use typed_llm::{ExtractErrorKind, StreamEvent, Tool, ToolStatus};

use super::*;

fn schema() -> Value {
    json!({
        "title": "Box",
        "type": "object",
        "properties": {"label": {"type": "string"}, "size": {"$ref": "#/$defs/Size"}},
        "required": ["label", "size"],
        "$defs": {"Size": {"type": "integer", "multipleOf": 5}},
    })
}

#[tokio::test]
async fn every_strategy_validates_in_full_repairs_and_is_lenient() {
    for strategy in EXPLICIT {
        let model = answering(
            strategy,
            "Box",
            &[r#"{"label": "a", "size": 7}"#, "{label: 'a', size: '10'}"],
        );
        let value =
            model.client().extract_json(&schema(), "text").strategy(strategy).await.unwrap();
        assert_eq!(value, json!({"label": "a", "size": 10}));
        assert!(last_text(&model.requests()[1]).contains("size: "));
    }
}

#[tokio::test]
async fn an_invalid_schema_is_refused_before_any_request() {
    let model = ScriptedModel::new();
    for (schema, place) in [
        (json!({"properties": {"size": {"type": "intger"}}}), "size"),
        (json!({"properties": {"size": {"$ref": "other.json"}}}), "other.json"),
    ] {
        let error = model.client().extract_json(&schema, "text").await.unwrap_err();
        assert_eq!(error.kind(), ExtractErrorKind::Setup);
        assert!(error.to_string().contains(place), "{error}");
    }
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn a_root_union_becomes_candidate_tools() {
    let branch = |title, key: &str| json!({"title": title, "type": "object", "properties": {key: {"type": "string"}}, "required": [key]});
    let schema = json!({"anyOf": [branch("Contact", "name"), branch("Event", "date")]});
    let model = ScriptedModel::new().call("Event", r#"{"date": "today"}"#);
    assert_eq!(
        model.client().extract_json(&schema, "text").await.unwrap(),
        json!({"date": "today"})
    );
    assert_eq!(model.requests()[0].tools.len(), 2);
}

#[tokio::test]
async fn it_streams() {
    let model = ScriptedModel::new().reply(r#"{"label": "abcdef", "size": 5}"#).with_chunk_chars(1);
    let (mut stream, mut partials) =
        (model.client().extract_json(&schema(), "text").stream(), vec![]);
    while let Some(event) = stream.next().await {
        if let StreamEvent::Partial(partial) = event.unwrap() {
            partials.push(json!(partial));
        }
    }
    assert!(partials.contains(&json!({"label": "abc"})));
}

#[tokio::test]
async fn a_tool_can_be_declared_from_a_schema() {
    let pack = Tool::from_schema("pack", "Packs a box.", &schema(), |value| async move {
        Ok(value["size"].clone())
    });
    let model = ScriptedModel::new()
        .calls([
            ("pack", r#"{"label": "a", "size": 7}"#),
            ("pack", r#"{"label": "a", "size": 15}"#),
        ])
        .reply("Packed.");
    let runs = model
        .client()
        .extract::<String>("text")
        .tool(pack.unwrap())
        .detailed()
        .await
        .unwrap()
        .tool_runs;
    assert_eq!(
        (runs[0].status, runs[1].status, &*runs[1].result),
        (ToolStatus::InvalidArguments, ToolStatus::Succeeded, "15")
    );
    assert!(Tool::from_schema("pack", "", &json!({"type": 3}), |_| async { Ok(()) }).is_err());
}
