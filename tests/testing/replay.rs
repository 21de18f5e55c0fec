use std::path::Path;

use futures_util::{StreamExt, TryStreamExt};
use serde_json::json;
use tempfile::TempDir;
use typed_llm::testing::{Recorder, Replay, ScriptedModel};
use typed_llm::{Delta, Message, ModelErrorKind, ModelOptions, Request};

use crate::server::{KEY, Response, Server};

fn saved(recorder: &Recorder) -> (TempDir, std::path::PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/recording.json");
    recorder.save(&path).unwrap();
    (folder, path)
}

fn replay_of(recorder: &Recorder) -> Replay {
    Replay::open(saved(recorder).1).unwrap()
}

#[tokio::test]
async fn exchanges_are_replayed_in_any_order_with_the_models_profile_and_options() {
    let server = Server::script([
        Response::error(503, "busy"),
        Response::chat("one"),
        Response::chat_calls(&[("add", "{\"a\":1}")]),
        Response::error(400, "maximum context length is 8 tokens"),
    ]);
    let options = ModelOptions::new().temperature(0.1);
    let real = server.builder("deepseek:deepseek-flash").options(options).build().unwrap();
    let recorder = Recorder::new(&real);
    recorder.client().complete("a").await.unwrap();
    let called = recorder.client().complete("b").await.unwrap();
    recorder.client().complete("c").await.unwrap_err();

    let (_folder, path) = saved(&recorder);
    let replay = Replay::open(path).unwrap();
    let client = replay.client();
    assert_eq!(
        (client.profile(), client.options(), client.model()),
        (real.profile(), real.options(), real.model())
    );
    assert_eq!(replay.remaining(), 3, "the retried 503 is not recorded");
    assert_eq!(client.complete("c").await.unwrap_err().kind(), ModelErrorKind::ContextLength);
    let again = client.complete("b").await.unwrap();
    assert_eq!((again.message(), again.usage()), (called.message(), called.usage()));
    assert_eq!(client.complete("a").await.unwrap().text(), "one");
    assert!(client.complete("a").await.unwrap_err().to_string().contains("more often"));
}

#[tokio::test]
async fn no_key_is_written() {
    let server = Server::script([Response::chat(KEY), Response::error(401, KEY)]);
    let options =
        ModelOptions::new().header("x-auth", "header-secret").extra_body("api_key", "body-secret");
    let recorder = Recorder::new(&server.builder("openai:m").options(options).build().unwrap());
    recorder.client().complete("a").await.unwrap();
    recorder.client().complete(format!("Is {KEY} or header-secret mine?")).await.unwrap_err();
    let (_folder, path) = saved(&recorder);
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(!text.contains(KEY) && !text.contains("secret"), "{text}");
    Replay::open(path).unwrap().client().complete("a").await.unwrap();
}

#[tokio::test]
async fn an_unrecorded_request_shows_its_difference_from_the_nearest() {
    let recorder = Recorder::new(&ScriptedModel::new().reply("1").reply("2").client());
    let long = |word| format!("{} {word} {}", "before ".repeat(200), "after ".repeat(200));
    let chat = |word| [Message::system("Be brief.\nBe kind."), Message::user(long(word))];
    recorder.client().complete("something else").await.unwrap();
    recorder.client().complete(chat("Paris")).await.unwrap();
    let error =
        replay_of(&recorder).client().complete(chat("Tokyo")).await.unwrap_err().to_string();
    let line = |sign| error.lines().find(|line| line.starts_with(sign)).expect(&error);
    assert!(line('-').contains("Paris") && line('+').contains("Tokyo"), "{error}");
    assert!(error.len() < 600, "{error}");
}

#[tokio::test]
async fn streams_are_replayed_even_if_they_were_dropped_early() {
    let recorder =
        Recorder::new(&ScriptedModel::new().reply("all of it").reply("only some").client());
    let (whole, dropped) = (Request::from("a"), Request::from("b"));
    let read = async |client: typed_llm::Client| {
        let all: Vec<_> = client.send_streamed(&whole).try_collect().await.unwrap();
        assert!(matches!(all.last(), Some(Delta::Done(reply)) if reply.text() == "all of it"));
        let first = client.send_streamed(&dropped).next().await.unwrap();
        assert!(matches!(first, Ok(Delta::Text(text)) if text == "only"));
    };
    read(recorder.client()).await;
    read(replay_of(&recorder).client()).await;
}

/// Every later release must open this.
#[tokio::test]
async fn version_1_opens_however_an_editor_saved_it() {
    let user = json!({"role": "user", "parts": [{"text": "a"}]});
    let reply =
        json!({"message": {"role": "assistant", "parts": [{"text": "b"}]}, "finish": "stop"});
    let request = json!({"tools": [], "tool_choice": "auto", "output": "text", "options": {}, "messages": [user]});
    let file = json!({
        "format": "typed-llm-recording", "version": 1, "provider": "openai", "model": "m",
        "profile": {"tools": true, "dialect": "openai"}, "options": {},
        "exchanges": [{"request": request, "reply": reply}],
    });
    let saved = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&saved, format!("\u{feff}{file:#}\n\n").replace('\n', "\r\n")).unwrap();
    assert_eq!(Replay::open(&saved).unwrap().client().complete("a").await.unwrap().text(), "b");
}

#[test]
fn a_file_that_cannot_be_replayed_says_why() {
    let refusal = |path: &Path| Replay::open(path).unwrap_err().to_string();
    assert!(refusal(Path::new("absent.json")).contains("absent.json"));
    let file = tempfile::NamedTempFile::new().unwrap();
    let later = r#"{"format": "typed-llm-recording", "version": 2}"#;
    for (text, why) in [(later, "Update typed-llm"), ("[]", "Recorder::save"), ("{", "line 1")] {
        std::fs::write(&file, text).unwrap();
        assert!(refusal(file.path()).contains(why), "{}", refusal(file.path()));
    }
}
