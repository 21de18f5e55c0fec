//! What a field repair costs, in a real model's tokens.

use serde_json::{Value, json};
use typed_llm::{Backend, Client, LlmOutput, Profile, Reply, ReplyFuture, Request, Role};

use super::Llama;

#[derive(Debug, LlmOutput)]
struct Invoice {
    lines: Vec<Line>,
}

#[derive(Debug, LlmOutput)]
struct Line {
    sku: String,
    #[llm(range = 1..=9)]
    quantity: u32,
}

/// Gives a prepared first answer, and leaves its repair to the model.
struct FlawedAtFirst {
    answer: String,
    model: Client,
}

impl Backend for FlawedAtFirst {
    fn complete<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
        match request.messages.iter().any(|message| message.role == Role::Assistant) {
            true => Box::pin(self.model.complete(request.clone())),
            false => Box::pin(async { Ok(Reply::from(&*self.answer)) }),
        }
    }

    fn profile(&self) -> Profile {
        self.model.profile()
    }
}

async fn count_tokens(llama: &Llama, text: &str) -> usize {
    let _ = provider().install_default();
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let post = http.post(llama.url.replace("/v1", "/tokenize"));
    let reply = post.body(json!({"content": text}).to_string()).send().await.unwrap();
    let reply: Value = reply.text().await.unwrap().parse().unwrap();
    reply["tokens"].as_array().unwrap().len()
}

#[allow(deprecated, reason = "the client uses ring too")]
fn provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

#[tokio::test]
#[ignore = "needs LLAMA_SERVER and LLAMA_MODEL"]
async fn one_bad_field_of_fifty_lines_costs_under_a_tenth_of_the_tokens() {
    let llama = Llama::start().await;
    let line = |n| json!({"sku": format!("P{n}"), "quantity": if n == 17 { 0 } else { 2 }});
    let answer = json!({"lines": Vec::from_iter((0..50).map(line))}).to_string();
    let whole = count_tokens(&llama, &answer).await as u64;

    let model = llama.builder().build().unwrap();
    let client = Client::from_backend(FlawedAtFirst { answer, model });
    let order = "Two each of the parts P0 to P49.";
    let got = client.extract::<Invoice>(order).detailed().await.unwrap();
    println!("{} tokens against {whole}: {}", got.usage.output, got.replies()[1]);
    assert!((1..=whole / 10).contains(&got.usage.output));
    let mut others = got.value.lines.iter().enumerate().filter(|(n, _)| *n != 17);
    assert!(others.all(|(n, line)| line.sku == format!("P{n}") && line.quantity == 2));
    assert_eq!(got.value.lines.len(), 50);
}
