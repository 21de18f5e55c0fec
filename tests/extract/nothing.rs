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

#[tokio::test]
async fn the_embedded_model_says_first_whether_it_found_one() {
    use futures_util::StreamExt;
    use typed_llm::StreamEvent;

    let (no, yes) = (r#"{"found": false}"#, format!(r#"{{"found": true, "value": {GOOD}}}"#));
    let profile = Profile::all().with_tools(false).with_dialect(Dialect::Local);
    let model = answering(Strategy::Provider, "", &[no, &yes, no, &yes]).with_profile(profile);
    let extractor = model.clone().with_chunk_chars(1).client().extractor::<Option<Movie>>();
    for expected in [None, Some(inception())] {
        let got =
            extractor.run(WEATHER).example("x", GOOD.parse().unwrap()).detailed().await.unwrap();
        assert_eq!((got.value, got.repairs), (expected, vec![]));
    }
    let request = &model.requests()[0];
    assert_eq!([request.messages[2].text(), request.messages[4].text()], [no, &yes]);
    assert!(accepts(&sent_schema(request), no) && accepts(&sent_schema(request), &yes));

    for (expected, fewest_events) in [(None, 1), (Some(inception()), 20)] {
        let events: Vec<_> =
            extractor.run(WEATHER).stream().snapshots().map(Result::unwrap).collect().await;
        assert!(
            events.len() >= fewest_events
                && !events.iter().any(|event| matches!(event, StreamEvent::Restart(_)))
        );
        assert!(matches!(events.last(), Some(StreamEvent::Done(got)) if got.value == expected));
    }
}

#[cfg(feature = "local")]
#[tokio::test]
#[ignore = "downloads and runs the default embedded model"]
async fn the_embedded_model_invents_no_movie() {
    let extractor = typed_llm::Client::new("local").unwrap().extractor::<Option<Movie>>();
    assert_eq!(extractor.run(WEATHER).await.unwrap(), None);
    let movie = extractor.run("Inception (2010) was directed by Christopher Nolan.").await.unwrap();
    assert_eq!(movie.unwrap().title, "Inception");
}
