use typed_llm::Strategy::{Json, Prompted, Provider, Tool};
use typed_llm::{
    AttemptOutcome, Client, Dialect, ExtractErrorKind, Mechanism, ModelError, ModelErrorKind,
    ModelOptions, Profile, Reasoning, Reply, ToolChoice,
};

use super::*;

fn refusal(kind: ModelErrorKind) -> ModelError {
    ModelError::new(kind, "no")
}

fn unsupported(mechanism: Mechanism) -> ModelError {
    refusal(ModelErrorKind::Unsupported(mechanism))
}

async fn route(client: &Client) -> Vec<Strategy> {
    strategies(&client.extract::<Movie>("text").detailed().await.unwrap().attempts)
}

#[derive(Debug, LlmOutput)]
struct Outline {
    #[allow(dead_code)]
    children: Vec<Outline>,
}

#[tokio::test]
async fn the_profile_decides_the_first_choice() {
    let all = Profile::all();
    for (profile, expected) in [
        (all, Provider),
        (all.with_native_schema(false), Tool),
        (Profile::text_only().with_json_mode(true), Json),
        (Profile::text_only(), Prompted),
    ] {
        assert_eq!(
            route(&ScriptedModel::new().reply(GOOD).with_profile(profile).client()).await,
            [expected]
        );
    }
}

#[tokio::test]
async fn a_schema_that_the_dialect_lacks_goes_as_a_tool_or_fails_before_any_request() {
    let model = ScriptedModel::new().call("Outline", r#"{"children": []}"#);
    let client =
        model.clone().with_profile(Profile::all().with_dialect(Dialect::Anthropic)).client();
    let error = client.extract::<Outline>("text").strategy(Provider).await.unwrap_err();
    assert_eq!((error.kind(), model.requests().len()), (ExtractErrorKind::Setup, 0));
    assert!(error.to_string().contains("Strategy::Tool"), "{error}");
    assert_eq!(
        strategies(&client.extract::<Outline>("text").detailed().await.unwrap().attempts),
        [Tool]
    );
}

#[tokio::test]
async fn refusals_step_down_use_no_repair_and_are_remembered_for_those_options() {
    let model = ScriptedModel::new()
        .fail(unsupported(Mechanism::NativeSchema))
        .fail(unsupported(Mechanism::ForcedTool))
        .fail(unsupported(Mechanism::Tools))
        .fail(unsupported(Mechanism::JsonMode))
        .otherwise(|_| Ok(GOOD.into()));
    let client = model.client();
    let got = client.extract::<Movie>("text").max_repairs(0).detailed().await.unwrap();
    assert_eq!(strategies(&got.attempts), [Provider, Tool, Tool, Json, Prompted]);
    assert!(matches!(got.attempts[0].outcome, AttemptOutcome::Failed(_)));
    assert_eq!(model.requests()[2].tool_choice, ToolChoice::Auto);
    assert_eq!(got.messages.len(), 2);

    assert_eq!(route(&client.clone()).await, [Prompted]);
    let other =
        client.extract::<Movie>("text").options(ModelOptions::new().reasoning(Reasoning::Off));
    assert_eq!(strategies(&other.detailed().await.unwrap().attempts), [Provider]);
    assert_eq!(route(&model.client()).await, [Provider]);
}

#[tokio::test]
async fn a_refused_schema_is_remembered_for_its_type_only() {
    let model = ScriptedModel::new().fail(refusal(ModelErrorKind::SchemaRefused));
    let client =
        model.call("Movie", GOOD).call("Movie", GOOD).reply(r#"{"children": []}"#).client();
    assert_eq!(route(&client).await, [Provider, Tool]);
    assert_eq!(route(&client).await, [Tool]);
    assert_eq!(
        strategies(&client.extract::<Outline>("text").detailed().await.unwrap().attempts),
        [Provider]
    );
}

#[tokio::test]
async fn another_bad_request_is_returned_as_it_is() {
    for kind in [ModelErrorKind::BadRequest, ModelErrorKind::Unsupported(Mechanism::JsonMode)] {
        let client = ScriptedModel::new().fail(refusal(kind)).reply(GOOD).client();
        let error = client.extract::<Movie>("text").await.unwrap_err();
        assert_eq!((error.kind(), error.attempts().len()), (ExtractErrorKind::Model(kind), 1));
        assert_eq!(error.model_error().unwrap().message(), "no");
        assert_eq!(route(&client).await, [Provider]);
    }
}

#[tokio::test]
async fn an_explicit_strategy_never_changes_and_names_another() {
    let model = ScriptedModel::new()
        .fail(unsupported(Mechanism::NativeSchema))
        .otherwise(|_| Ok("Prose.".into()));
    let extractor = model.client().extractor::<Movie>().strategy(Provider);
    for expected in [vec![Provider], vec![Provider; 3]] {
        let error = extractor.run("text").await.unwrap_err();
        assert_eq!(strategies(error.attempts()), expected);
        assert!(error.to_string().contains("try `Strategy::Tool`"), "{error}");
    }
}

#[tokio::test]
async fn an_ignored_mechanism_is_remembered_only_when_it_repeats() {
    let model = ScriptedModel::new().with_profile(Profile::text_only().with_tools(true));
    let model = model.reply("Prose.").reply(GOOD).call("Movie", GOOD);
    let client = model
        .otherwise(|request| Ok(if request.tools.is_empty() { GOOD } else { "Prose." }.into()))
        .client();
    for expected in
        [&[Tool, Prompted][..], &[Tool], &[Tool, Prompted], &[Tool, Prompted], &[Prompted]]
    {
        assert_eq!(route(&client).await, expected);
    }
}

#[tokio::test]
async fn a_tool_that_cannot_be_forced_gets_a_reminder_first() {
    let profile = Profile::all().with_native_schema(false).with_forced_tool(false);
    let client = ScriptedModel::new()
        .with_profile(profile)
        .reply("Prose.")
        .reply("Prose.")
        .reply(GOOD)
        .reply(GOOD)
        .client();
    assert_eq!(route(&client).await, [Tool, Tool, Json]);
    assert_eq!(route(&client).await, [Tool]);
}

#[tokio::test]
async fn a_profile_that_proved_wrong_does_not_rule_out_the_native_schema() {
    let only_tools = Profile::text_only().with_tools(true);
    let has_schema = |request: &Request| matches!(request.output, OutputFormat::Schema { .. });
    let model = ScriptedModel::new().with_profile(only_tools);
    let model = model
        .otherwise(move |request| Ok(if has_schema(request) { GOOD } else { "Prose." }.into()));
    assert_eq!(route(&model.client()).await, [Tool, Prompted, Provider]);

    let model = ScriptedModel::new().with_profile(only_tools).reply("Prose.").reply("Prose.");
    let model = model.fail(refusal(ModelErrorKind::BadRequest)).reply(GOOD);
    assert_eq!(route(&model.client()).await, [Tool, Prompted, Provider, Prompted]);

    let model = ScriptedModel::new()
        .with_profile(Profile::text_only())
        .otherwise(|_| Ok(Reply::from("Prose.")));
    let error = model.client().extract::<Movie>("text").await.unwrap_err();
    assert_eq!(strategies(error.attempts()), [Prompted; 3]);
}

#[tokio::test]
async fn the_next_mechanism_starts_afresh_also_after_prose_that_was_cut_off() {
    let ramble = || Reply::from("Well, as I was").with_finish(typed_llm::Finish::Length);
    let model = ScriptedModel::new().reply(ramble()).reply("Prose.").reply(GOOD);
    let got = model.client().extract::<Movie>("text").detailed().await.unwrap();
    assert_eq!(strategies(&got.attempts), [Provider, Tool, Json]);
    assert_eq!((got.replies().len(), got.messages.len()), (3, 2));
    assert!(model.requests().iter().all(|request| last_text(request) == "text"));

    for strategy in [Strategy::Auto, Provider] {
        let client = ScriptedModel::new().otherwise(move |_| Ok(ramble())).client();
        let error = client.extract::<Movie>("text").strategy(strategy).await.unwrap_err();
        assert_eq!(error.kind(), ExtractErrorKind::TokenLimit);
    }
}
