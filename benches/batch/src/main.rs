//! Runs one batch against a loopback server that takes 20 ms for each reply.
//!
//! A slot is busy while the server holds its request, by the server's own clock.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use axum::routing::post;
use futures_util::{StreamExt, stream};
use typed_llm::{Client, LlmOutput};

#[derive(LlmOutput)]
struct Contact {
    #[llm(verbatim)]
    name: String,
    age: u8,
}

const REPLY: &str = r#"{"id":"1","model":"gpt-5.5","choices":[{"index":0,"finish_reason":"stop",
    "message":{"role":"assistant","content":"{\"name\":\"Mira Holt\",\"age\":41}"}}],
    "usage":{"prompt_tokens":60,"completion_tokens":12}}"#;

static BUSY_NANOS: AtomicU64 = AtomicU64::new(0);

async fn reply(_request: String) -> ([(&'static str, &'static str); 1], &'static str) {
    let start = Instant::now();
    tokio::time::sleep(Duration::from_millis(20)).await;
    BUSY_NANOS.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
    ([("content-type", "application/json")], REPLY)
}

/// On a thread and runtime of its own, so that the client's work does not count as the server's.
fn serve() -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(|| {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let app = axum::Router::new().route("/v1/chat/completions", post(reply));
            axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), app).await
        })
    });
    url
}

async fn ours(url: String, inputs: impl Iterator<Item = String> + Send, slots: usize) -> usize {
    let client = Client::builder("openai:gpt-5.5").base_url(url).api_key("none").build().unwrap();
    let batch = client.extractor::<Contact>().batch(inputs).concurrency(slots);
    let contacts = batch.map(|(_, contact)| contact.unwrap());
    contacts.map(|c| assert_eq!((c.name.as_str(), c.age), ("Mira Holt", 41))).count().await
}

/// The ceiling for this machine: the same round trips, with nothing built or parsed.
#[allow(deprecated, reason = "no TLS is spoken, but reqwest demands a provider")]
async fn bare(url: String, inputs: impl Iterator<Item = String>, slots: usize) -> usize {
    rustls::crypto::ring::default_provider().install_default().unwrap();
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let post = async |input| {
        let response = client.post(format!("{url}/chat/completions")).body(input).send().await;
        assert_eq!(response.unwrap().bytes().await.unwrap(), REPLY);
    };
    stream::iter(inputs).map(post).buffer_unordered(slots).count().await
}

#[tokio::main]
async fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [client, count, slots] = &arguments[..] else { panic!("usage: ours|reqwest INPUTS SLOTS") };
    let (count, slots): (usize, usize) = (count.parse().unwrap(), slots.parse().unwrap());
    let inputs = (0..count).map(|n| format!("Message {n}. I am Mira Holt, and I am 41."));

    let (url, start) = (serve(), Instant::now());
    let finished = match client.as_str() {
        "ours" => ours(url, inputs, slots).await,
        _ => bare(url, inputs, slots).await,
    };
    let seconds = start.elapsed().as_secs_f64();
    assert_eq!(finished, count);

    let busy = BUSY_NANOS.load(Relaxed) as f64 / 1e9;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown");
    println!(
        "{client:<8}{count:>7} inputs, {slots:>3} slots: {seconds:5.1} s, {:.1} ms a reply, \
         {:.1}% busy (target 95%), peak memory {}",
        1e3 * busy / count as f64,
        100.0 * busy / (seconds * slots as f64),
        peak.trim()
    );
}
