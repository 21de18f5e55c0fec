//! Field repair: a long answer with few faults is not asked for again.

use serde_json::json;
use typed_llm::{Dialect, ExtractErrorKind, ModelError, ModelErrorKind, Profile};

use super::*;

#[derive(Clone, Debug, PartialEq, LlmOutput)]
#[llm(validate = adds_up)]
pub struct Invoice {
    total: u32,
    lines: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, LlmOutput)]
pub struct Line {
    description: String,
    #[llm(range = 1..)]
    quantity: u32,
}

fn adds_up(invoice: &Invoice) -> Result<(), String> {
    let sum: u32 = invoice.lines.iter().map(|line| line.quantity).sum();
    if sum == invoice.total { Ok(()) } else { Err(format!("the quantities add up to {sum}")) }
}

/// Fifty lines, after `edit`.
fn invoice(edit: impl FnOnce(&mut Value)) -> String {
    let lines: Vec<_> =
        (0..50).map(|n| json!({"description": format!("Part {n}"), "quantity": 2})).collect();
    let mut invoice = json!({"total": 100, "lines": lines});
    edit(&mut invoice);
    invoice.to_string()
}

fn right() -> Invoice {
    typed_llm::parse(&invoice(|_| {})).unwrap()
}

fn one_bad() -> String {
    invoice(|invoice| invoice["lines"][17]["quantity"] = json!(0))
}

fn correcting(strategy: Strategy, first: &str, correction: &str) -> ScriptedModel {
    let model = answering(strategy, "Invoice", &[first])
        .with_profile(Profile::all().with_dialect(Dialect::OpenAi));
    if strategy == Strategy::Tool {
        model.call("correct_fields", correction)
    } else {
        model.reply(correction)
    }
}

#[tokio::test]
async fn one_bad_field_of_fifty_lines_costs_under_a_tenth_of_the_output() {
    let correction = r#"{"lines.17.quantity": 2}"#;
    for strategy in EXPLICIT {
        let model = correcting(strategy, &one_bad(), correction);
        let got =
            model.client().extract::<Invoice>("text").strategy(strategy).detailed().await.unwrap();
        assert_eq!(got.value, right());
        assert!(got.replies()[1].len() * 10 <= got.replies()[0].len());
        let request = &model.requests()[1];
        assert!(last_text(request).contains(r#"{"lines.17.quantity": "#), "{}", last_text(request));
        if matches!(strategy, Strategy::Provider | Strategy::Tool) {
            let schema = sent_schema(request);
            assert!(accepts(&schema, correction));
            assert!(
                !accepts(&schema, r#"{"lines.17.quantity": 0}"#) && !accepts(&schema, &one_bad())
            );
        }
    }
}

#[tokio::test]
async fn the_merged_answer_is_validated_whole() {
    let model = correcting(Strategy::Provider, &one_bad(), r#"{"lines.17.quantity": 3}"#)
        .reply(invoice(|_| {}));
    assert_eq!(model.client().extract::<Invoice>("text").await.unwrap(), right());
    let requests = model.requests();
    assert!(last_text(&requests[2]).contains("add up to 101"));
    assert_eq!(sent_schema(&requests[2]), sent_schema(&requests[0]));
}

#[tokio::test]
async fn a_whole_answer_or_an_untidy_correction_does_as_well() {
    for strategy in EXPLICIT {
        for reply in [&*invoice(|_| {}), "Sure!\n```json\n{'lines[17].quantity': '2',}\n```"] {
            let extract =
                correcting(strategy, &one_bad(), reply).client().extract::<Invoice>("text");
            assert_eq!(extract.strategy(strategy).await.unwrap(), right());
        }
    }
}

#[tokio::test]
async fn a_short_stray_reply_never_replaces_the_long_answer() {
    let model = correcting(Strategy::Json, &one_bad(), r#"{"total": 0, "lines": []}"#);
    let error = model
        .client()
        .extract::<Invoice>("text")
        .strategy(Strategy::Json)
        .max_repairs(1)
        .await
        .unwrap_err();
    assert_eq!(paths(&error), ["lines[17].quantity"]);
}

#[tokio::test]
async fn a_missing_field_is_filled_in_or_declined() {
    let lacking = invoice(|invoice| {
        invoice["lines"][3] = json!({"quantity": 2});
        invoice["lines"][40]["quantity"] = json!("many");
    });
    for strategy in EXPLICIT {
        let run = async |correction| {
            correcting(strategy, &lacking, correction)
                .client()
                .extract::<Invoice>("text")
                .strategy(strategy)
                .await
        };
        assert_eq!(
            run(r#"{"lines.3.description": "Part 3", "lines.40.quantity": 2}"#).await.unwrap(),
            right()
        );
        let declined = run(r#"{"lines.3.description": null, "lines.40.quantity": 2}"#).await;
        assert_eq!(declined.unwrap_err().kind(), ExtractErrorKind::Declined);
    }
}

#[tokio::test]
async fn a_wrapped_list_is_patched_too() {
    let lines = |json: String| {
        json!({"value": serde_json::from_str::<Value>(&json).unwrap()["lines"]}).to_string()
    };
    let model = correcting(Strategy::Provider, &lines(one_bad()), r#"{"17.quantity": 2}"#);
    assert_eq!(model.client().extract::<Vec<Line>>("text").await.unwrap(), right().lines);
}

#[tokio::test]
async fn a_refused_correction_schema_falls_back_on_the_types_own() {
    let refused = ModelError::new(ModelErrorKind::SchemaRefused, "no");
    let model = ScriptedModel::new().reply(one_bad()).fail(refused).reply(invoice(|_| {}));
    let got = model.client().extract::<Invoice>("text").detailed().await.unwrap();
    assert_eq!(strategies(&got.attempts), [Strategy::Provider; 3]);
}
