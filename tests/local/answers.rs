//! With a real model, the smallest there is. It is not asked to be right, only to keep the rules.

use std::io::Write;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::join_all;
use tokio::sync::OnceCell;
use typed_llm::{
    Client, Delta, ExtractError, ExtractErrorKind, Finish, LlmOutput, Message, ModelErrorKind,
    ModelOptions, Part, Request,
};

const MODEL: &str = "local:HuggingFaceTB/SmolLM2-135M-Instruct";

/// `None` when the model cannot be downloaded, and the caller must skip. CI may not skip.
async fn client() -> Option<Client> {
    static REACHABLE: OnceCell<bool> = OnceCell::const_new();
    let client = Client::new(MODEL).unwrap();
    let probe = || async {
        match client.send(&request("Hi", 1)).await {
            Err(error)
                if error.kind() == ModelErrorKind::Transport
                    && std::env::var_os("CI").is_none() =>
            {
                writeln!(std::io::stderr(), "skipped: {error}").is_err()
            }
            reply => reply.map(|_| true).unwrap(),
        }
    };
    REACHABLE.get_or_init(probe).await.then_some(client)
}

fn request(text: &str, max_tokens: u32) -> Request {
    let mut request = Request::from(text);
    request.options = ModelOptions::new().max_tokens(max_tokens);
    request
}

#[derive(Debug, LlmOutput, PartialEq)]
#[llm(example(
    input = "Bo Lin moved to Oslo at 41.",
    output = {"name": "Bo Lin", "age": 41, "city": "Oslo"}
))]
struct Person {
    #[llm(verbatim)]
    name: String,
    #[llm(range = 0..=130)]
    age: u8,
    #[llm(verbatim)]
    city: Option<String>,
}

#[tokio::test]
async fn extracts_and_keeps_the_prefix_for_the_next_input() {
    let Some(client) = client().await else { return };
    let extractor = client.extractor::<Person>();
    let first = extractor.run("Ana Silva moved to Porto at 29.").detailed().await.unwrap();
    assert_eq!(
        first.value,
        Person { name: "Ana Silva".into(), age: 29, city: Some("Porto".into()) }
    );
    extractor.run("Tom Hill moved to Leeds at 63.").await.unwrap();
    let again = extractor.run("Ana Silva moved to Porto at 29.").detailed().await.unwrap();
    assert_eq!(again.value, first.value);
    assert!(again.usage.input - again.usage.cached < 20, "{:?}", again.usage);
}

#[tokio::test]
async fn a_short_prefix_is_kept_even_after_a_long_input() {
    let Some(client) = client().await else { return };
    let ask = async |input: &str| {
        let mut request = request(input, 1);
        request.messages.insert(0, Message::system("Answer in one word, and no more than that."));
        client.send(&request).await.unwrap().usage()
    };
    ask(&"one two ".repeat(40)).await;
    assert!(ask("three").await.cached > 10);
}

#[tokio::test]
async fn concurrent_callers_each_get_words_of_their_own_input() {
    #[derive(LlmOutput)]
    struct Place {
        #[llm(verbatim)]
        city: String,
    }
    let Some(client) = client().await else { return };
    let inputs =
        ["我住在北京市。", "No place \"here\",\r\n\tC:\\at\\all", "🙂", "She flew to São Paulo."];
    let calls = inputs.map(|input| client.extract::<Place>(input).max_repairs(0).into_future());
    for (input, place) in inputs.iter().zip(join_all(calls).await) {
        match place {
            Ok(Place { city }) => assert!(!city.is_empty() && input.contains(&city), "{city}"),
            Err(error) => assert!(is_declined(&error) && !input.ends_with(['.', '。']), "{error}"),
        }
    }
}

fn is_declined(error: &ExtractError) -> bool {
    error.kind() == ExtractErrorKind::Declined && error.to_string().contains("no value for `")
}

#[tokio::test]
async fn a_quotation_that_the_model_does_not_believe_is_an_error() {
    #[derive(Debug, LlmOutput)]
    struct Job {
        #[llm(verbatim)]
        company: String,
        #[llm(verbatim)]
        role: String,
        #[llm(verbatim)]
        city: String,
    }
    let Some(client) = client().await else { return };
    let jobs = client.extractor::<Job>();
    let error = jobs.run("Thanks, that was really helpful!").await.unwrap_err();
    assert!(is_declined(&error), "{error}");
    let job = jobs.run("She joined Siemens in Munich as an engineer.").await.unwrap();
    assert_eq!([job.company, job.role, job.city], ["Siemens", "engineer", "Munich"]);
}

#[tokio::test]
async fn a_number_out_of_range_is_reported_and_not_bent_to_fit() {
    let Some(client) = client().await else { return };
    let error = client
        .extract::<Person>("Ana Silva moved to Porto at 290.")
        .max_repairs(0)
        .await
        .unwrap_err();
    assert_eq!(error.issues()[0].path().to_string(), "age", "{error}");
}

#[tokio::test]
async fn the_pieces_of_a_stream_are_the_reply() {
    let Some(client) = client().await else { return };
    let request = request("Translate to Chinese: 你好，世界", 24);
    let deltas: Vec<_> = client.send_streamed(&request).map(Result::unwrap).collect().await;
    let Some((Delta::Done(reply), pieces)) = deltas.split_last() else { panic!("{deltas:?}") };
    let text: String = pieces
        .iter()
        .map(|delta| if let Delta::Text(text) = delta { &**text } else { "?" })
        .collect();
    assert!(pieces.len() > 1);
    assert_eq!(text, reply.text());
    assert_eq!(client.send(&request).await.unwrap().text(), text);
}

#[tokio::test]
async fn dropping_a_request_stops_it_while_the_runtime_goes_on() {
    let Some(client) = client().await else { return };
    client.send(&request("Hi", 1)).await.unwrap();
    let long = request(&"one two three four ".repeat(100), 1);
    // On this one-thread runtime the timer can fire only if the model does not block it.
    tokio::time::timeout(Duration::from_millis(1), client.send(&long)).await.unwrap_err();
    let usage = client.send(&long).await.unwrap().usage();
    assert!(usage.cached < usage.input - 1, "the first request was read to its end: {usage:?}");
}

#[tokio::test]
async fn a_value_that_never_closes_ends_at_the_token_limit() {
    #[derive(Debug, LlmOutput)]
    struct Words {
        #[llm(length = 500..)]
        _words: Vec<String>,
    }
    let Some(client) = client().await else { return };
    let options = ModelOptions::new().max_tokens(24);
    let error = client.extract::<Words>("red green blue").options(options).await.unwrap_err();
    assert_eq!(error.kind(), ExtractErrorKind::TokenLimit, "{error}");
}

#[tokio::test]
async fn input_past_the_context_is_refused_and_not_cut() {
    let Some(client) = client().await else { return };
    for words in [9_000, 1_000_000] {
        let error = client.extract::<Person>("word ".repeat(words)).await.unwrap_err();
        assert_eq!(error.kind(), ExtractErrorKind::Model(ModelErrorKind::ContextLength));
        assert!(
            error.to_string().contains("context of 8192") && error.to_string().contains("split"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn sampling_follows_its_seed_and_stops_where_told() {
    let Some(client) = client().await else { return };
    let sample = async |options: ModelOptions| {
        let mut request = Request::from("Tell me a story.");
        request.options = options.temperature(1.5).max_tokens(8);
        client.send(&request).await.unwrap()
    };
    let first = sample(ModelOptions::new().seed(1)).await;
    assert_ne!(sample(ModelOptions::new().seed(2)).await.text(), first.text());
    let stopped = sample(ModelOptions::new().seed(1).stop(" ")).await;
    assert_eq!(
        (stopped.text(), stopped.finish()),
        (first.text().split(' ').next().unwrap(), Finish::Stop)
    );
}

#[tokio::test]
async fn an_image_is_refused() {
    let message = Message::user("What is this?").with(Part::image("image/png", [0]));
    let error = Client::new(MODEL).unwrap().send(&message.into()).await.unwrap_err();
    assert_eq!(error.kind(), ModelErrorKind::Config);
    assert!(error.to_string().contains("only text"), "{error}");
}
