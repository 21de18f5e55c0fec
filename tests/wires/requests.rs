//! What we send is valid, and has the form of what providers accepted.

use serde_json::value::to_raw_value;
use serde_json::{Value, json};
use typed_llm::{
    Client, Dialect, Message, ModelOptions, OutputFormat, Part, Reasoning, Request, Role, ToolCall,
    ToolChoice, ToolDefinition,
};

use crate::recordings::{ALL, Recording, assert_valid, named};
use crate::server::{Received, Server};
use crate::{WIRES, object_schema, schema_format, stream, tool};

async fn sent(model: &str, request: &Request, streamed: bool) -> Received {
    let server = Server::script([]);
    let client = server.client(model);
    let end =
        if streamed { stream(&client, request).await.end } else { client.send(request).await };
    assert_eq!(end.as_ref().unwrap_err().status(), Some(418), "{end:?}");
    server.requests().remove(0)
}

/// Every kind of part, with calls as broken as models make them.
fn conversation() -> Vec<Message> {
    let calls = [("c:1", "{\"city\":\"Oslo\"}"), ("", ""), ("", "null"), ("c4", "{\"city\":\"Os")];
    let calls = calls.map(|(id, arguments)| ToolCall::new(id, "find", arguments));
    let picture = Part::image_url("https://example.com/a.PNG?size=1");
    let mut messages = vec![
        Message::system("Answer in JSON."),
        Message::user("\"Where\"\n?")
            .with(Part::image("image/png", [1]))
            .with(picture)
            .with(Part::pdf([2])),
        Message::new(
            Role::Assistant,
            ["Looking.".into()].into_iter().chain(calls.clone().map(Part::from)),
        ),
        Message::tool_result(&calls[0], "Norway"),
    ];
    messages.extend(calls[1..].iter().map(|call| Message::tool_error(call, "no city")));
    messages.extend([Message::assistant(" "), Message::user("Well?")]);
    messages
}

#[tokio::test]
async fn every_kind_of_request_validates_against_its_wires_schema() {
    let schema = schema_format("City", &object_schema(), true);
    let variants = [
        (OutputFormat::Text, ToolChoice::Auto, Reasoning::Off),
        (OutputFormat::Json, ToolChoice::None, Reasoning::Low),
        (schema.clone(), ToolChoice::Required, Reasoning::High),
        (schema, ToolChoice::Named("find".into()), Reasoning::Budget(3000)),
    ];
    for (model, wire) in WIRES {
        for (index, (output, choice, reasoning)) in variants.iter().cloned().enumerate() {
            let mut request = Request::from(conversation());
            request.tools = vec![tool("find").strict(true), tool("other")];
            request.tool_choice = choice;
            request.options = ModelOptions::new().max_tokens(9000).seed(7).reasoning(reasoning);
            // That schema describes a later API version, which has no sampling options.
            if wire != "anthropic" {
                request.options = request.options.temperature(0.5).top_p(0.9);
            }
            if wire != "anthropic" || !matches!(output, OutputFormat::Json) {
                request.output = output;
            }
            if wire != "openai-responses" {
                request.options = request.options.stop("END");
            }
            assert_valid(wire, &sent(model, &request, index % 2 == 1).await.json());
        }
    }
}

#[tokio::test]
async fn a_history_with_broken_calls_is_made_valid() {
    let request = Request::from(conversation());
    let messages = &sent("anthropic:m", &request, false).await.json()["messages"];
    let column = |turn: usize, key: &str| {
        let blocks = messages[turn]["content"].as_array().unwrap();
        Value::from_iter(blocks.iter().filter_map(|block| block.get(key).cloned()))
    };
    assert_eq!(messages.as_array().unwrap().len(), 3, "the blank turn is left out");
    assert_eq!(column(1, "id"), json!(["c_1", "call00001", "call00002", "c4"]));
    assert_eq!(column(1, "id"), column(2, "tool_use_id"));
    let broken = json!({"invalid_arguments": "{\"city\":\"Os"});
    assert_eq!(column(1, "input"), json!([{"city": "Oslo"}, {}, {}, broken]));
}

/// The parts of a body that ask for structured output, wherever the wire puts them.
fn mechanisms(body: &Value) -> Value {
    let places = ["response_format", "text", "output_config", "tools", "tool_choice", "toolConfig"];
    let mut found = json!({});
    for place in places {
        found[place] = body[place].clone();
    }
    for place in ["responseMimeType", "responseJsonSchema"] {
        found[place] = body["generationConfig"][place].clone();
    }
    without_defaults(&found)
}

/// Leaves out what says no more than its absence would, and spells Gemini's schema key one way.
fn without_defaults(value: &Value) -> Value {
    let defaults = [json!(null), json!(false), json!(""), json!("auto"), json!({"type": "auto"})];
    let declaration = value.get("name").is_some() && value.get("type").is_none();
    match value {
        Value::Array(items) => items.iter().map(without_defaults).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(_, field)| !defaults.contains(field));
            Value::from_iter(kept.map(|(key, field)| match &**key {
                "parameters_json_schema" | "parametersJsonSchema" if declaration => {
                    ("parameters".into(), without_defaults(field))
                }
                _ => (key.clone(), without_defaults(field)),
            }))
        }
        other => other.clone(),
    }
}

fn first<'a>(value: &'a Value, pointers: &[&str]) -> Option<&'a Value> {
    pointers.iter().find_map(|pointer| value.pointer(pointer).filter(|found| !found.is_null()))
}

/// The request that asks for what the recorded one asked for.
fn equivalent(recording: &Recording) -> Request {
    let body = &recording.json["request"];
    let mut request = Request::from("hi");
    let format = [
        "/response_format/json_schema",
        "/response_format",
        "/text/format",
        "/output_config/format",
    ];
    let format = first(body, &format).unwrap_or(&body["generationConfig"]);
    if let Some(schema) = first(format, &["/schema", "/responseJsonSchema"]) {
        let name = format["name"].as_str().unwrap_or("unnamed");
        request.output = schema_format(name, schema, format["strict"] == true);
    } else if first(format, &["/type", "/responseMimeType"]).is_some() {
        request.output = OutputFormat::Json;
    }
    let tools = first(body, &["/tools/0/functionDeclarations", "/tools"]);
    for tool in tools.and_then(Value::as_array).into_iter().flatten() {
        let tool = tool.get("function").unwrap_or(tool);
        let schema = first(tool, &["/parameters", "/input_schema", "/parameters_json_schema"]);
        let (name, about) = (tool["name"].as_str().unwrap(), tool["description"].as_str());
        let schema = to_raw_value(&schema).unwrap();
        request.tools.push(
            ToolDefinition::new(name, about.unwrap_or(""), schema).strict(tool["strict"] == true),
        );
    }
    let named = first(body, &["/tool_choice/function/name", "/tool_choice/name"]);
    let mode = first(
        body,
        &["/tool_choice/type", "/tool_choice", "/toolConfig/functionCallingConfig/mode"],
    );
    request.tool_choice = match (named.and_then(Value::as_str), mode.and_then(Value::as_str)) {
        (Some(name), _) => ToolChoice::Named(name.into()),
        (_, Some("required" | "any" | "ANY")) => ToolChoice::Required,
        _ => ToolChoice::Auto,
    };
    request
}

#[tokio::test]
async fn schemas_tools_and_choices_are_written_as_in_every_recording() {
    for recording in ALL.iter() {
        let ours = sent(&recording.model(), &equivalent(recording), recording.is_stream()).await;
        let mut theirs = mechanisms(&recording.json["request"]);
        // A list of every tool allows no more than no list, and we send a schema no description.
        for (parent, key) in [
            ("/toolConfig/functionCallingConfig", "allowedFunctionNames"),
            ("/response_format/json_schema", "description"),
        ] {
            theirs.pointer_mut(parent).map(|fields| fields.as_object_mut().unwrap().remove(key));
        }
        assert_eq!(mechanisms(&ours.json()), theirs, "{}", recording.name);
        let last =
            |path: &str| path.split('?').next().unwrap().rsplit('/').next().unwrap().to_owned();
        assert_eq!(last(&ours.path), last(recording.json["url_path"].as_str().unwrap()));
        // Mistral's `any` is no part of OpenAI's schema.
        if ours.json()["tool_choice"] != "any" {
            assert_valid(recording.wire(), &ours.json());
        }
    }
}

#[tokio::test]
async fn images_and_pdfs_are_written_as_recorded() {
    let cases = [
        ("openai-chat/openai-pdf-input", "/messages/0/content/1", "/file/file_data"),
        ("openai-responses/openai-image-input", "/input/0/content/1", "/image_url"),
        ("anthropic/image-input", "/messages/0/content/1", "/source/data"),
        ("anthropic/pdf-input", "/messages/0/content/1", "/source/data"),
        ("gemini/pdf-input", "/contents/0/parts/1", "/inlineData/data"),
    ];
    for (name, place, data) in cases {
        let Some(recording) = named(name) else { return };
        let theirs = recording.json["request"].pointer(place).unwrap();
        let data = theirs.pointer(data).unwrap().as_str().unwrap();
        let url = |kind| {
            if data.contains(':') { data.into() } else { format!("data:{kind};base64,{data}") }
        };
        let part = match name.contains("pdf") {
            true => Part::pdf_url(url("application/pdf")),
            false => Part::image_url(url("image/jpeg")),
        };
        let ours = sent(&recording.model(), &Message::user("Look.").with(part).into(), false).await;
        let ours: Value =
            serde_json::from_str(&ours.body.replace("document.pdf", "filename.pdf")).unwrap();
        assert_eq!(ours.pointer(place).unwrap(), theirs, "{name}");
    }
}

#[tokio::test]
async fn reasoning_is_asked_for_in_each_models_own_way() {
    use Reasoning::{Budget, High, Low, Off};
    let config = "/generationConfig/thinkingConfig";
    let cases = [
        ("openai:gpt-5.5", Off, "/reasoning_effort", json!("none")),
        ("openai-responses:gpt-5-mini", Off, "/reasoning/effort", json!("minimal")),
        ("openai-responses:o3", Budget(20_000), "/reasoning/effort", json!("high")),
        ("deepseek:deepseek-flash", Off, "/thinking/type", json!("disabled")),
        ("qwen:qwen-plus", Low, "/enable_thinking", json!(true)),
        ("openrouter:a/b", Budget(1024), "/reasoning", json!({"max_tokens": 1024})),
        ("vllm:m", Off, "/chat_template_kwargs/enable_thinking", json!(false)),
        ("anthropic:claude-sonnet-4-5-20250929", Low, "/thinking/budget_tokens", json!(1024)),
        ("anthropic:claude-sonnet-4-20250514", High, "/max_tokens", json!(8192 + 16_384)),
        ("anthropic:claude-sonnet-4-6", High, "/thinking/type", json!("adaptive")),
        ("anthropic:claude-sonnet-5-5", Off, "/thinking/type", json!("between_tools")),
        ("anthropic:claude-sonnet-5-6", Off, "/output_config/effort", json!("low")),
        ("gemini:gemini-2.5-flash", Off, config, json!({"thinkingBudget": 0})),
        ("gemini:gemini-3-pro-preview", High, config, json!({"thinkingLevel": "HIGH"})),
    ];
    for (model, reasoning, place, value) in cases {
        let mut request = Request::from("hi");
        request.options.reasoning = Some(reasoning);
        assert_eq!(
            sent(model, &request, false).await.json().pointer(place),
            Some(&value),
            "{model}"
        );
    }
}

#[tokio::test]
async fn extra_headers_and_fields_override_ours_and_the_clients() {
    let server = Server::script([]);
    let base =
        ModelOptions::new().temperature(0.5).max_tokens(5).header("x-a", "1").header("x-b", "1");
    let client = server.builder("gemini:m").options(base).build().unwrap();
    let mut request = Request::from("hi");
    let patch = json!({"topK": 3, "maxOutputTokens": null});
    request.options = ModelOptions::new().header("X-B", "2").extra_body("generationConfig", patch);
    client.complete(request).await.unwrap_err();
    let got = &server.requests()[0];
    assert_eq!(got.json()["generationConfig"], json!({"temperature": 0.5, "topK": 3}));
    assert_eq!((got.header("x-a"), got.header("x-b")), (Some("1"), Some("2")));
}

#[tokio::test]
async fn llama_cpp_is_forced_to_a_tool_by_being_offered_no_other() {
    let mut request = Request::from("hi");
    request.tools = vec![tool("other"), tool("find")];
    request.tool_choice = ToolChoice::Named("find".into());
    let body = sent("llamacpp:m", &request, false).await.json();
    assert_eq!(
        json!([body["tool_choice"], body["tools"][0]["function"]["name"], body["tools"][1]]),
        json!(["required", "find", null])
    );
}

#[test]
fn profiles_follow_the_model_and_the_options() {
    let profile = |model, reasoning| {
        let mut options = ModelOptions::new();
        options.reasoning = reasoning;
        let client = Client::builder(model).base_url("http://localhost").build().unwrap();
        client.profile().under(&options)
    };
    let (off, high) = (Some(Reasoning::Off), Some(Reasoning::High));
    let forced = [
        ("deepseek:deepseek-flash", None, false),
        ("deepseek:deepseek-flash", off, true),
        ("anthropic:claude-sonnet-4-6", None, true),
        ("anthropic:claude-sonnet-4-6", high, false),
        ("anthropic:claude-fable-5", None, true),
        ("anthropic:claude-fable-5-1", None, false),
        ("openrouter:anthropic/claude-opus-5.5", None, false),
        ("openai-chat:gpt-5.6", None, false),
        ("openai-chat:gpt-5.6", off, true),
        ("openai-responses:gpt-5.6", high, true),
        ("ollama:qwen3:0.6b", None, false),
    ];
    for (model, reasoning, can) in forced {
        assert_eq!(profile(model, reasoning).forced_tool, can, "{model} {reasoning:?}");
    }
    for model in
        ["deepseek:m", "anthropic:claude-3-5-haiku", "ollama:gpt-oss:120b-cloud", "openai:gpt-4"]
    {
        assert!(!profile(model, None).native_schema, "{model}");
    }
    assert_eq!(profile("azure:gpt-4o", None).dialect, Dialect::Azure);
    assert!(!profile("gemini:gemini-2.5-pro", None).schema_with_tools);
}

#[test]
fn a_stored_conversation_keeps_its_form() {
    let stored = json!([
        {"role": "user", "parts": [
            {"text": "Look."},
            {"image": {"inline": {"media_type": "image/png", "base64": "AQ=="}}},
            {"pdf": {"url": "https://example.com/a.pdf"}},
        ]},
        {"role": "assistant", "parts": [
            {"reasoning": {"provider": "gemini", "kind": "thought_signature", "data": "c2ln"}},
            {"tool_call": {"id": "1", "name": "find", "arguments": "{}"}},
        ]},
        {"role": "tool", "parts": [
            {"tool_result": {"id": "1", "name": "find", "content": "Oslo", "is_error": false}},
        ]},
    ]);
    let messages: Vec<Message> = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!(messages[0].parts[1], Part::image("image/png", [1]));
    assert_eq!(json!(messages), stored);
}

#[test]
fn a_file_is_attached_by_its_content() {
    let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
    std::fs::write(&file, "\u{feff}%PDF-1.4").unwrap();
    assert!(matches!(Part::file(&file), Ok(Part::Pdf(_))));
    std::fs::write(&file, "plain text").unwrap();
    assert!(Part::file(&file).unwrap_err().to_string().contains("not a PNG"));
}
