//! Extraction from a real llama-server, which these tests start themselves:
//!
//! `LLAMA_SERVER=…/llama-server LLAMA_MODEL=…/135m.gguf cargo test --test llama_server -- --ignored`

mod fields;

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tokio::sync::{Mutex, MutexGuard};
use typed_llm::{
    Client, ClientBuilder, ExtractErrorKind, LlmOutput, Mechanism, ModelErrorKind, ModelOptions,
    Profile, Request, Strategy, StreamEvent, ToolDefinition,
};

const TEXT: &str = "Contact: John Doe, john@example.com";

/// A person's contact details.
#[derive(Debug, LlmOutput)]
struct Contact {
    name: String,
    #[llm(format = "email")]
    email: String,
}

/// Ends the server when dropped.
struct Llama {
    process: Child,
    url: String,
    _alone: MutexGuard<'static, ()>,
}

impl Llama {
    async fn start() -> Self {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());
        let alone = ONE_AT_A_TIME.lock().await;
        let path =
            |name| std::env::var_os(name).unwrap_or_else(|| panic!("set {name} to its path"));
        let port =
            TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
        let process = Command::new(path("LLAMA_SERVER"))
            .arg("-m")
            .arg(path("LLAMA_MODEL"))
            .args([
                "--host",
                "127.0.0.1",
                "--port",
                &port,
                "--jinja",
                "-t",
                "1",
                "-c",
                "2048",
                "-np",
                "1",
            ])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("LLAMA_SERVER starts");
        let mut llama = Self { process, url: format!("http://127.0.0.1:{port}/v1"), _alone: alone };
        // It refuses connections at first, and answers 503 while it loads.
        let patient = llama.builder().max_retries(200).retry_delay(Duration::from_millis(20));
        let mut hello = Request::from("Hi");
        hello.options.max_tokens = Some(1);
        let ready = patient.build().unwrap().complete(hello).await;
        assert!(ready.is_ok(), "{ready:?}, exit: {:?}", llama.process.try_wait());
        llama
    }

    fn builder(&self) -> ClientBuilder {
        let options = ModelOptions::new().temperature(0.0).max_tokens(200);
        let builder = Client::builder("llamacpp:smollm2").base_url(&self.url).options(options);
        builder.request_timeout(Duration::from_secs(120))
    }
}

impl Drop for Llama {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn assert_is_john(contact: &Contact) {
    assert_eq!((&*contact.name, &*contact.email), ("John Doe", "john@example.com"));
}

#[tokio::test]
#[ignore = "needs LLAMA_SERVER and LLAMA_MODEL"]
async fn a_contact_is_extracted_whole_and_streamed() {
    let llama = Llama::start().await;
    let client = llama.builder().build().unwrap();
    let whole = client.extract::<Contact>(TEXT).detailed().await.unwrap();
    assert_is_john(&whole.value);
    assert_eq!(whole.attempts[0].strategy, Strategy::Provider);

    let (mut events, mut partials) = (client.extract::<Contact>(TEXT).stream(), 0);
    let streamed = loop {
        match events.next().await.unwrap().unwrap() {
            StreamEvent::Done(extraction) => break extraction,
            _ => partials += 1,
        }
    };
    assert_is_john(&streamed.value);
    assert!(partials > 3 && streamed.usage.output > 0);
}

#[tokio::test]
#[ignore = "needs LLAMA_SERVER and LLAMA_MODEL"]
async fn auto_ends_in_a_value_when_the_profile_wrongly_claims_only_tools() {
    let llama = Llama::start().await;
    let client = llama.builder().profile(Profile::text_only().with_tools(true)).build().unwrap();
    let extraction = client.extract::<Contact>(TEXT).detailed().await.unwrap();
    let strategies: Vec<_> = extraction.attempts.iter().map(|attempt| attempt.strategy).collect();
    println!("{strategies:?}");
    assert_is_john(&extraction.value);
    assert_eq!(strategies[0], Strategy::Tool);
    assert_ne!(strategies.last(), Some(&Strategy::Tool));
}

#[tokio::test]
#[ignore = "needs LLAMA_SERVER and LLAMA_MODEL"]
async fn input_past_the_context_is_an_error() {
    let llama = Llama::start().await;
    let client = llama.builder().build().unwrap();
    let error = client.extract::<Contact>(TEXT.repeat(500)).await.unwrap_err();
    assert_eq!(error.kind(), ExtractErrorKind::Model(ModelErrorKind::ContextLength));
}

#[tokio::test]
#[ignore = "needs LLAMA_SERVER and LLAMA_MODEL"]
async fn tools_that_the_template_drops_are_an_error() {
    let llama = Llama::start().await;
    let parameters = serde_json::value::to_raw_value(&serde_json::json!({"type": "object"}));
    let mut request = Request::from("What time is it?");
    request.tools = vec![ToolDefinition::new("now", "Tells the time.", parameters.unwrap())];
    request.options.max_tokens = Some(8);
    let error = llama.builder().build().unwrap().complete(request).await.unwrap_err();
    assert_eq!(error.kind(), ModelErrorKind::Unsupported(Mechanism::Tools));
}
