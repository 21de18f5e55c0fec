//! Input about something else: nothing forces a guess.

use typed_llm::{Dialect, ExtractErrorKind, Profile, ToolChoice};

use super::*;

const WEATHER: &str = "It will rain on Tuesday.";
const NULL: &str = r#"{"value": null}"#;

#[tokio::test]
async fn an_option_can_be_none_or_some_under_every_strategy() {
    let some = format!(r#"{{"value": {GOOD}}}"#);
    for strategy in EXPLICIT {
        let tool = typed_llm::schema::<Option<Movie>>().tools()[0].name();
        let model = answering(strategy, tool, &[NULL, "null", &some, GOOD]);
        let extractor = model.client().extractor::<Option<Movie>>().strategy(strategy);
        for expected in [None, None, Some(inception()), Some(inception())] {
            assert_eq!(extractor.run(WEATHER).max_repairs(0).await.unwrap(), expected);
        }
        let request = &model.requests()[0];
        assert!(system_text(request).contains("null"));
        if matches!(strategy, Strategy::Provider | Strategy::Tool) {
            assert!(accepts(&sent_schema(request), NULL));
        }
    }
}

#[tokio::test]
async fn an_optional_union_has_a_tool_for_nothing() {
    let model = ScriptedModel::new().call("nothing_found", "").call("Event", r#"{"name": "Rain"}"#);
    let extractor = model.client().extractor::<Option<Entry>>();
    assert_eq!(extractor.run(WEATHER).await.unwrap(), None);
    assert_eq!(extractor.run(WEATHER).await.unwrap(), Some(Entry::Event { name: "Rain".into() }));
}

#[tokio::test]
async fn the_repair_of_a_missing_field_can_be_declined_under_every_strategy() {
    for strategy in EXPLICIT {
        let model = answering(strategy, "Movie", &[NO_TITLE]);
        let model = match strategy {
            Strategy::Tool => model.call("cannot_answer", r#"{"reason": "No film."}"#),
            _ => model.reply(NULL),
        };
        let error = model.client().extract::<Movie>(WEATHER).strategy(strategy).await.unwrap_err();
        assert_eq!(
            (error.kind(), paths(&error)),
            (ExtractErrorKind::Declined, vec!["title".into()])
        );
        let request = &model.requests()[1];
        assert!(last_text(request).contains("do not guess"));
        assert_eq!(request.tool_choice == ToolChoice::Required, strategy == Strategy::Tool);
    }
}

#[tokio::test]
async fn an_enforced_schema_allows_both_the_decline_and_the_correction() {
    let wrapped = format!(r#"{{"value": {GOOD}}}"#);
    for dialect in [Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini, Dialect::Local] {
        let model = ScriptedModel::new()
            .reply(NO_TITLE)
            .reply(&*wrapped)
            .with_profile(Profile::all().with_dialect(dialect));
        let got = model.client().extract::<Movie>(WEATHER).detailed().await.unwrap();
        assert_eq!((got.value, got.repairs), (inception(), vec![]));
        let schema = sent_schema(&model.requests()[1]);
        assert!(accepts(&schema, NULL) && accepts(&schema, &wrapped) && !accepts(&schema, "{}"));
    }
}

#[tokio::test]
async fn null_is_no_decline_where_none_was_offered() {
    let model = ScriptedModel::new().reply(BAD_YEAR).reply(NULL).reply(GOOD);
    assert_eq!(model.client().extract::<Movie>("text").await.unwrap(), inception());
}
