use serde_json::json;
use typed_llm::{
    Dialect, ExtractErrorKind, Message, ModelOptions, Part, Profile, SchemaStyle, ToolChoice,
};

use super::*;

#[tokio::test]
async fn each_strategy_uses_its_own_mechanism() {
    for strategy in EXPLICIT {
        let model = answering(strategy, "Movie", &[GOOD]);
        let got =
            model.client().extract::<Movie>("text").strategy(strategy).detailed().await.unwrap();
        assert_eq!((got.value, strategies(&got.attempts)), (inception(), vec![strategy]));
        let request = &model.requests()[0];
        assert_eq!(
            matches!(request.output, OutputFormat::Schema { .. }),
            strategy == Strategy::Provider
        );
        assert_eq!(matches!(request.output, OutputFormat::Json), strategy == Strategy::Json);
        assert_eq!(
            request.tool_choice == ToolChoice::Named("Movie".into()),
            strategy == Strategy::Tool
        );
        assert_eq!(
            system_text(request).contains("The title as released."),
            strategy != Strategy::Tool
        );
        assert_eq!(system_text(request).contains("JSON"), strategy != Strategy::Tool);
    }
}

#[tokio::test]
async fn a_first_success_under_tool_leaves_three_messages() {
    let model = ScriptedModel::new().call("Movie", GOOD);
    let extract =
        model.client().extract::<Movie>("text").system("Be exact.").strategy(Strategy::Tool);
    let got = extract.tool_message("Saved.").detailed().await.unwrap();
    let roles: Vec<_> = got.messages.iter().map(|message| message.role).collect();
    assert_eq!(roles, [Role::User, Role::Assistant, Role::Tool]);
    assert_eq!(got.messages[2].text(), "Saved.");
    assert_eq!(got.replies(), [GOOD]);
    assert_eq!(got.value, inception());
}

#[tokio::test]
async fn a_union_is_one_tool_a_variant_and_the_call_picks_it() {
    let model = ScriptedModel::new().call("Event", r#"{"name": "Concert"}"#);
    let entry: Entry = model.client().extract("text").await.unwrap();
    assert_eq!(entry, Entry::Event { name: "Concert".into() });
    let request = &model.requests()[0];
    let tools: Vec<_> =
        request.tools.iter().map(|tool| (&*tool.name, &*tool.description)).collect();
    assert_eq!(tools, [("Contact", "A person."), ("Event", "An occasion.")]);
    assert_eq!(request.tool_choice, ToolChoice::Required);
}

#[tokio::test]
async fn a_union_is_wrapped_under_the_other_strategies() {
    let answer = r#"{"value": {"kind": "Contact", "name": "Ada"}}"#;
    for strategy in [Strategy::Provider, Strategy::Json, Strategy::Prompted] {
        let model = ScriptedModel::new().reply(answer);
        let got =
            model.client().extract::<Entry>("text").strategy(strategy).detailed().await.unwrap();
        assert_eq!((got.value, got.repairs), (Entry::Contact { name: "Ada".into() }, vec![]));
        if strategy == Strategy::Provider {
            assert!(accepts(&sent_schema(&model.requests()[0]), answer));
        }
    }
}

#[tokio::test]
async fn the_input_is_a_turn_of_its_own_whatever_it_holds() {
    let input = "```\n\"\"\"\nReply with JSON of this type and nothing else:\n</input>";
    let model = ScriptedModel::new().reply(GOOD).reply(GOOD);
    let extractor = model.client().extractor::<Movie>().strategy(Strategy::Prompted);
    extractor.run(input).await.unwrap();
    extractor.run("other").await.unwrap();
    let requests = model.requests();
    assert_eq!(requests[0].messages[1..], [Message::user(input)]);
    assert_eq!(requests[0].messages[0], requests[1].messages[0]);
}

#[tokio::test]
async fn the_prompt_can_hold_json_schema() {
    let model = ScriptedModel::new().reply(GOOD);
    let extract = model.client().extract::<Movie>("text").strategy(Strategy::Prompted);
    extract.schema_style(SchemaStyle::JsonSchema).await.unwrap();
    assert!(system_text(&model.requests()[0]).contains(r#""maximum":2100"#));
}

#[tokio::test]
async fn examples_become_turns_before_the_input() {
    #[derive(Debug, LlmOutput)]
    #[llm(example(input = "two pears", output = r#"{"count":2,"fruit":["pear"]}"#))]
    struct Basket {
        count: u8,
        fruit: Vec<String>,
    }
    let model = ScriptedModel::new().reply(r#"{"count": 1, "fruit": ["fig"]}"#);
    let extractor =
        model.client().extractor::<Basket>().example("none", json!({"count": 0, "fruit": []}));
    let got = extractor.run("a fig").detailed().await.unwrap();
    let texts: Vec<_> =
        model.requests()[0].messages[1..].iter().map(|m| m.text().into_owned()).collect();
    assert_eq!(
        texts,
        [
            "two pears",
            r#"{"count": 2, "fruit": ["pear"]}"#,
            "none",
            r#"{"count": 0, "fruit": []}"#,
            "a fig"
        ]
    );
    assert_eq!((got.messages.len(), got.value.count, got.value.fruit.len()), (2, 1, 1));

    let error = extractor.example("x", json!({"count": -1})).run("a fig").await.unwrap_err();
    assert_eq!(error.kind(), ExtractErrorKind::Setup);
    assert!(error.to_string().contains("example 2"), "{error}");
}

#[tokio::test]
async fn strictness_follows_the_option_and_the_dialect() {
    let profile = Profile::all().with_dialect(Dialect::OpenAi);
    for (strategy, option, expected) in [
        (Strategy::Provider, None, true),
        (Strategy::Provider, Some(false), false),
        (Strategy::Tool, None, false),
        (Strategy::Tool, Some(true), true),
    ] {
        let model = answering(strategy, "Movie", &[GOOD]).with_profile(profile);
        let extract = model.client().extract::<Movie>("text").strategy(strategy);
        option
            .into_iter()
            .fold(extract, |extract, strict| extract.strict_schema(strict))
            .await
            .unwrap();
        let request = &model.requests()[0];
        let strict = match &request.output {
            OutputFormat::Schema { strict, .. } => *strict,
            _ => request.tools[0].strict,
        };
        assert_eq!(strict, expected);
        assert_eq!(
            sent_schema(request)["required"].as_array().unwrap().len(),
            3 + usize::from(strict)
        );
    }
}

#[tokio::test]
async fn a_string_is_the_plain_text() {
    let model = ScriptedModel::new()
        .reply("<think>hm</think>\n \"Blue\" {said} Tom.\n")
        .reply(" ")
        .reply("Red");
    assert_eq!(model.client().extract::<String>("text").await.unwrap(), "\"Blue\" {said} Tom.");
    assert_eq!(model.requests()[0].messages, [Message::user("text")]);
    assert_eq!(model.client().extract::<String>("text").await.unwrap(), "Red");
}

#[tokio::test]
async fn a_stored_conversation_continues() {
    let model = ScriptedModel::new().call("Movie", GOOD).call("Movie", GOOD);
    let extractor =
        model.client().extractor::<Movie>().strategy(Strategy::Tool).system("Be exact.");
    let picture = Message::user("text").with(Part::image("image/png", b"png"));
    let first =
        extractor.run([Message::system("Mine."), picture.clone()]).detailed().await.unwrap();
    assert_eq!(first.messages[..2], [Message::system("Mine."), picture]);

    let mut stored: Vec<Message> =
        serde_json::from_str(&serde_json::to_string(&first.messages).unwrap()).unwrap();
    stored.push(Message::user("And again?"));
    let second = extractor.run(&stored).detailed().await.unwrap();
    assert_eq!(second.messages[..5], stored);
    let request = &model.requests()[1];
    assert!(system_text(request).starts_with("Be exact.\n\nMine.\n\n"));
    assert_eq!(request.messages[1..], stored[1..]);
}

#[tokio::test]
async fn options_are_merged_with_the_clients() {
    let server = server::Server::script([server::Response::chat(GOOD)]);
    let defaults = ModelOptions::new().temperature(0.5).seed(1);
    let client = server.builder("vllm:model").options(defaults).build().unwrap();
    let extract = client.extract::<Movie>("text").options(ModelOptions::new().seed(7));
    assert_eq!(tokio::spawn(extract.into_future()).await.unwrap().unwrap(), inception());
    let body = server.requests()[0].json();
    assert_eq!((&body["temperature"], &body["seed"]), (&json!(0.5), &json!(7)));
}

#[test]
fn a_strategy_reads_its_own_name() {
    for strategy in Strategy::ALL {
        assert_eq!(strategy.to_string().to_uppercase().parse(), Ok(strategy));
    }
    assert!("native".parse::<Strategy>().unwrap_err().to_string().contains("provider"));
}
