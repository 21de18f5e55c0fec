use serde_json::{Value, json};
use typed_llm::{
    Dialect, Mechanism, ModelError, ModelErrorKind, OutputFormat, Profile, Role, Strategy, Tool,
};

use super::*;

const CALLS: &str = r#"{"tool_calls": [{"tool": "add_sugar", "arguments": {"customer": "Tom"}}, {"tool": "wipe", "arguments": {}}]}"#;
const ANSWER: &str = r#"{"value": {"cents": 350}}"#;

fn constrained() -> Profile {
    Profile::text_only().with_native_schema(true).with_dialect(Dialect::Local)
}

#[tokio::test]
async fn a_model_without_tools_gets_them_by_prompt() {
    for (profile, strategy) in [
        (Profile::text_only(), Strategy::Prompted),
        (Profile::text_only().with_json_mode(true), Strategy::Json),
        (constrained(), Strategy::Provider),
    ] {
        let model = ScriptedModel::new().with_profile(profile).reply(CALLS).reply(ANSWER);
        let mut shop = Shop::default();
        let got = model.client().extract::<Bill>("text").tools(&mut shop).detailed().await.unwrap();
        assert_eq!(
            (got.value.cents, got.attempts[0].strategy, shop.sugared),
            (350, strategy, vec!["Tom".into()])
        );
        let requests = model.requests();
        let system = requests[0].messages[0].text();
        assert!(
            system.contains("Adds sugar to a coffee.") && system.contains("Whose coffee it is."),
            "{system}"
        );
        assert!(requests[0].tools.is_empty());
        let results = r#"[{"tool": "add_sugar", "result": "1 spoons in all"}, {"tool": "wipe", "result": "Done."}]"#;
        assert!(last_text(&requests[1]).contains(results), "{}", last_text(&requests[1]));
    }
}

#[tokio::test]
async fn the_constraining_schema_allows_just_calls_or_the_answer() {
    #[derive(LlmOutput)]
    struct Tree {
        branches: Vec<Tree>,
    }
    let count = Tool::new("count", "", |tree: Tree| async move { Ok(tree.branches.len()) });
    let model = ScriptedModel::new().with_profile(constrained()).reply(ANSWER);
    model.client().extract::<Bill>("text").tools(&mut Shop::default()).tool(count).await.unwrap();
    let OutputFormat::Schema { schema, .. } = &model.requests()[0].output else { panic!() };
    let schema = jsonschema::validator_for(&serde_json::from_str(schema.get()).unwrap()).unwrap();
    let call =
        |tool, arguments: Value| json!({"tool_calls": [{"tool": tool, "arguments": arguments}]});
    for good in [
        CALLS.parse().unwrap(),
        ANSWER.parse().unwrap(),
        call("count", json!({"branches": [{"branches": []}]})),
    ] {
        assert!(schema.is_valid(&good), "{good}");
    }
    for bad in [
        json!({"tool_calls": []}),
        json!({"value": 3}),
        call("add_sugar", json!({})),
        call("count", json!({"branches": [1]})),
    ] {
        assert!(!schema.is_valid(&bad), "{bad}");
    }
}

#[tokio::test]
async fn untidy_calls_run_and_text_ends_the_run() {
    for call in [
        "I will.\n```json\n{calls: [{tool: 'add_sugar', arguments: {customer: 'Tom'}},]}\n```",
        r#"{"name": "add_sugar", "arguments": {"customer": "Tom"}}"#,
        r#"[{"tool": "add_sugar", "arguments": "{\"customer\": \"Tom\"}"}]"#,
    ] {
        for answer in ["I used one tool: sugar.", r#"{"value": "I used one tool: sugar."}"#] {
            let model =
                ScriptedModel::new().with_profile(Profile::text_only()).reply(call).reply(answer);
            let mut shop = Shop::default();
            let text: String = model.client().extract("text").tools(&mut shop).await.unwrap();
            assert_eq!(
                (&*text, shop.sugared),
                ("I used one tool: sugar.", vec!["Tom".into()]),
                "{call}"
            );
        }
    }
}

#[tokio::test]
async fn a_broken_call_is_repaired_and_never_taken_for_the_answer() {
    for broken in [
        &CALLS[..80],
        r#"{"tool_calls": [{"tool": "add_sugar", "customer": "Tom"}]}"#,
        r#"{"tool": "add_salt", "arguments": {}}"#,
    ] {
        let model = || {
            ScriptedModel::new()
                .with_profile(Profile::text_only())
                .reply(broken)
                .reply(r#"{"value": "No."}"#)
        };
        let mut shop = Shop::default();
        assert_eq!(
            model().client().extract::<String>("text").tools(&mut shop).await.unwrap(),
            "No."
        );
        assert_eq!(
            model().client().extract::<Value>("text").tools(&mut shop).await.unwrap(),
            "No."
        );
        assert!(shop.sugared.is_empty());
    }
}

#[tokio::test]
async fn an_answer_beside_prompted_calls_drops_no_call() {
    let both = CALLS.replacen('{', r#"{"value": {"cents": 1}, "#, 1);
    let model = ScriptedModel::new().with_profile(Profile::text_only()).reply(both).reply(ANSWER);
    let mut shop = Shop::default();
    let bill: Bill = model.client().extract("text").tools(&mut shop).await.unwrap();
    assert_eq!((bill.cents, shop.sugared.len()), (350, 1));
}

#[tokio::test]
async fn large_numbers_reach_the_tool_exactly() {
    #[derive(LlmOutput)]
    struct Id {
        id: u128,
    }
    let call =
        format!(r#"{{"tool_calls": [{{"tool": "echo", "arguments": {{"id": {}}}}}]}}"#, u128::MAX);
    let model = ScriptedModel::new().with_profile(Profile::text_only()).reply(call).reply(ANSWER);
    let echo = Tool::new("echo", "", |Id { id }| async move { Ok(id) });
    let got = model.client().extract::<Bill>("text").tool(echo).detailed().await.unwrap();
    assert_eq!(got.tool_runs[0].result, u128::MAX.to_string());
}

#[tokio::test]
async fn a_step_down_from_native_tools_rewrites_the_history_and_reruns_nothing() {
    let refused = ModelError::new(ModelErrorKind::Unsupported(Mechanism::Tools), "no");
    let model = ScriptedModel::new().with_profile(Profile::text_only().with_tools(true));
    let model = model.call("add_sugar", TOM).fail(refused).reply(ANSWER);
    let mut shop = Shop::default();
    model.client().extract::<Bill>("text").tools(&mut shop).await.unwrap();
    assert_eq!(shop.sugared, ["Tom"]);
    let history = &model.requests()[2].messages;
    assert_eq!(
        history[2],
        Message::assistant(format!(
            r#"{{"tool_calls": [{{"tool": "add_sugar", "arguments": {TOM}}}]}}"#
        ))
    );
    assert!(history[3].role == Role::User && history[3].text().contains("1 spoons in all"));
}

#[tokio::test]
async fn starting_afresh_after_prose_keeps_the_results_so_far() {
    let model = ScriptedModel::new().call("add_sugar", TOM).reply("Prose.").call("Bill", BILL);
    model.client().extract::<Bill>("text").tools(&mut Shop::default()).await.unwrap();
    let requests = model.requests();
    assert_eq!(requests[2].messages[1..], requests[1].messages[1..]);
}
