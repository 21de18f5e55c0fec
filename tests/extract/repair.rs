use typed_llm::{
    AttemptOutcome, ExtractErrorKind, Finish, InvalidReply, IssueKind, ModelError, ModelErrorKind,
    OnInvalid, RepairKind, Reply, ToolCall,
};

use super::server::{Response, Server};
use super::*;

const MISNAMED: &str =
    r#"{"title1": "Inception", "year2": 2010, "director": "Christopher Nolan", "rating": 8.8}"#;
const RATING2: &str =
    r#"{"title": "Inception", "year": 2010, "director": "Christopher Nolan", "rating2": 8.8}"#;

#[tokio::test]
async fn misnamed_fields_from_deepseek_give_no_movie() {
    let server = Server::with(|_| Response::chat_calls(&[("Movie", MISNAMED)]));
    let error =
        server.client("deepseek:deepseek-flash").extract::<Movie>("text").await.unwrap_err();
    assert_eq!(error.kind(), ExtractErrorKind::Invalid);
    assert_eq!(paths(&error), ["title", "year"]);
    assert!(error.issues().iter().all(|issue| issue.kind() == IssueKind::Missing));
    assert_eq!(error.replies(), [MISNAMED; 3]);
    assert_eq!((error.usage().input, error.usage().output), (30, 15));
    assert_eq!(error.messages().last().unwrap().role, Role::Tool);
    assert!(error.to_string().contains("max_repairs"), "{error}");
    assert!(!format!("{error} {error:?} {:?}", error.attempts()).contains("Christopher"));
}

#[tokio::test]
async fn deepseek_corrects_itself_when_told_both_problems() {
    let server =
        Server::script([MISNAMED, GOOD].map(|json| Response::chat_calls(&[("Movie", json)])));
    let movie: Movie = server.client("deepseek:deepseek-flash").extract("text").await.unwrap();
    assert_eq!(movie, inception());
    let body = server.requests()[1].json();
    let [.., call, result] = body["messages"].as_array().unwrap().as_slice() else { panic!() };
    assert_eq!(result["tool_call_id"], call["tool_calls"][0]["id"]);
    let told = result["content"].as_str().unwrap();
    assert!(told.contains("title: missing") && told.contains("year: missing"), "{told}");
}

#[tokio::test]
async fn every_strategy_repairs_and_network_retries_are_counted_apart() {
    for strategy in EXPLICIT {
        let busy = || ModelError::new(ModelErrorKind::Server, "busy");
        let model = answering(strategy, "Movie", &[BAD_YEAR])
            .fail(busy())
            .fail(busy())
            .reply("Prose.")
            .reply(GOOD);
        let got =
            model.client().extract::<Movie>("text").strategy(strategy).detailed().await.unwrap();
        assert_eq!((got.value, strategies(&got.attempts)), (inception(), vec![strategy; 3]));
        assert!(last_text(&model.requests()[1]).contains("year: expected"));
    }
}

#[tokio::test]
async fn each_policy_does_what_it_says() {
    let first_path = OnInvalid::call(|invalid| Some(format!("Fix {}", invalid.issues()[0].path())));
    for strategy in EXPLICIT {
        for (policy, told) in [
            (OnInvalid::message(" Again {error} "), Some(" Again {error} ")),
            (first_path.clone(), Some("Fix title")),
            (OnInvalid::call(|_| None), None),
            (OnInvalid::Fail, None),
        ] {
            let model = answering(strategy, "Movie", &[NO_TITLE, GOOD]);
            let result =
                model.client().extract::<Movie>("text").strategy(strategy).on_invalid(policy).await;
            assert_eq!(model.requests().get(1).map(last_text).as_deref(), told);
            assert_eq!(
                result.map_err(|error| paths(&error)),
                told.map(|_| inception()).ok_or(vec!["title".into()])
            );
        }
    }
}

#[tokio::test]
async fn repairs_are_bounded() {
    for repairs in [0, 1, 5] {
        let model = ScriptedModel::new().otherwise(|_| Ok(BAD_YEAR.into()));
        let error = model.client().extract::<Movie>("text").max_repairs(repairs).await.unwrap_err();
        assert_eq!(error.attempts().len(), repairs as usize + 1);
    }
}

#[tokio::test]
async fn different_answers_in_one_reply_are_repaired_and_each_call_is_answered() {
    let model = ScriptedModel::new()
        .calls([("Contact", r#"{"name": "Ada"}"#), ("Event", r#"{"name": "Ada"}"#)])
        .calls([("Contact", r#"{"name": "Ada"}"#), ("Contact", r#"{"name": "Bo"}"#)])
        .calls([("Contact", r#"{"name": "Ada"}"#), ("Contact", "{name: 'Ada'}")]);
    let got = model.client().extract::<Entry>("text").detailed().await.unwrap();
    assert_eq!(got.value, Entry::Contact { name: "Ada".into() });
    for attempt in &got.attempts[..2] {
        assert!(matches!(
            attempt.outcome,
            AttemptOutcome::Invalid(InvalidReply::SeveralAnswers(2))
        ));
    }
    let roles: Vec<_> = got.messages[1..].iter().map(|message| message.role).collect();
    assert_eq!(roles, [Role::Assistant, Role::Tool, Role::Tool].repeat(3));
}

#[tokio::test]
async fn an_unknown_tool_and_an_output_that_the_provider_rejects_are_repaired() {
    let rejected = ModelError::new(ModelErrorKind::InvalidGeneration, "tool_use_failed")
        .with_generation("<call>");
    let model = ScriptedModel::new().call("delete_movie", GOOD).fail(rejected).call("Movie", GOOD);
    let got =
        model.client().extract::<Movie>("text").strategy(Strategy::Tool).detailed().await.unwrap();
    assert_eq!(got.replies(), [GOOD, "<call>", GOOD]);
    assert!(last_text(&model.requests()[1]).contains("no tool named `delete_movie`"));
    assert!(last_text(&model.requests()[2]).contains("tool_use_failed"));
}

#[tokio::test]
async fn an_unknown_key_beside_an_absent_field_is_asked_about_once() {
    for strategy in EXPLICIT {
        let model = answering(
            strategy,
            "Movie",
            &[BAD_YEAR, BAD_YEAR, RATING2, GOOD, RATING2, RATING2, RATING2],
        );
        let extractor = model.client().extractor::<Movie>().strategy(strategy);
        assert_eq!(extractor.run("text").await.unwrap(), inception());
        assert!(last_text(&model.requests()[3]).contains("`rating2`"));

        let insisted = extractor.run("text").detailed().await.unwrap();
        assert_eq!((insisted.value.rating, insisted.attempts.len()), (None, 2));
        assert_eq!(insisted.repairs[0].kind(), RepairKind::UnknownKeyBesideAbsentField);
        assert_eq!(
            extractor.max_repairs(0).run("text").detailed().await.unwrap().attempts.len(),
            1
        );
    }
}

#[tokio::test]
async fn a_refusal_a_filter_and_the_token_limit_are_errors_of_their_own() {
    let call = Reply::from(ToolCall::new("1", "Movie", GOOD));
    for (reply, kind) in [
        (Reply::from("").with_refusal("I will not."), ExtractErrorKind::Refusal),
        (Reply::from(GOOD).with_finish(Finish::ContentFilter), ExtractErrorKind::ContentFilter),
        (Reply::from(GOOD).with_finish(Finish::Length), ExtractErrorKind::TokenLimit),
        (call.with_finish(Finish::Length), ExtractErrorKind::TokenLimit),
    ] {
        let calls = reply.tool_calls().len();
        let error =
            ScriptedModel::new().reply(reply).client().extract::<Movie>("text").await.unwrap_err();
        assert_eq!((error.kind(), error.replies().len()), (kind, 1));
        assert_eq!(error.messages().len(), 2 + calls);
    }
}
