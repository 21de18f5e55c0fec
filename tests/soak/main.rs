//! 10,000 extractions, 200 at a time, against a server that fails in every way it can.
//! It has a process to itself, so that its memory can be watched.

#[path = "../support/server.rs"]
mod server;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde_json::json;
use typed_llm::{Client, ExtractError, LlmOutput, Strategy, StreamEvent};

use server::{Received, Response, Server};

const EXTRACTIONS: u32 = 10_000;
const AT_ONCE: usize = 200;
/// Three replies, each with three retries.
const MOST_REQUESTS: u32 = 12;

#[derive(Debug, PartialEq, LlmOutput)]
struct Order {
    id: u32,
    #[llm(range = 1..=9)]
    quantity: u32,
    /// Last and optional, so that a reply cut anywhere in it could pass for a whole one.
    cents: Option<u32>,
}

fn order(id: u32) -> Order {
    Order { id, quantity: id % 9 + 1, cents: Some(id * 7 + 1000) }
}

/// Half of the answers are faults, chosen by the order and the number of its request.
fn answer(request: &Received, counts: &[AtomicU32]) -> Response {
    let (_, id) = request.body.split_once("Order #").unwrap();
    let id: u32 = id.split('.').next().unwrap().parse().unwrap();
    let mut dice = DefaultHasher::new();
    (id, counts[id as usize].fetch_add(1, Relaxed)).hash(&mut dice);
    let dice = dice.finish() as usize;

    let say = |text: &str| match request.body.contains("\"stream\":true") {
        true => Response::chat_stream(text, 8),
        false => Response::chat(text),
    };
    let Order { quantity, cents, .. } = order(id);
    let right = json!({"id": id, "quantity": quantity, "cents": cents}).to_string();
    let cut = || say(&right).cut((dice >> 8) % say(&right).body_len());
    match dice % 100 {
        0..3 => Response::error(429, "slow down").header("retry-after-ms", "2"),
        3..5 => Response::error(429, "slow down"),
        5..12 => Response::error([500, 503, 529][(dice >> 8) % 3], "overloaded"),
        12..17 => Response::new(502, "text/html", "<html><title>502 Bad Gateway</title></html>"),
        17 => Response::new(200, "text/html", "<html><title>Sign in</title></html>"),
        18..23 => Response::reset(),
        23 => Response::stall(),
        24 => cut().then_stall(),
        25..30 => cut().then_reset(),
        30..37 => cut(),
        37..42 => say(&json!({"id": id, "quantity": 0, "cents": cents}).to_string()),
        42..46 => say("I could not find the order."),
        46..49 => say(&right[..right.len() - 3]),
        49 => Response::chat_message(json!({"content": right[..right.len() - 3]}), "length"),
        _ => say(&right),
    }
}

async fn extract(client: Client, id: u32) -> Result<Order, ExtractError> {
    let extract = client.extract::<Order>(format!("Order #{id}.")).strategy(Strategy::Provider);
    if id.is_multiple_of(2) {
        return extract.await;
    }
    let mut events = extract.stream();
    loop {
        if let StreamEvent::Done(extraction) = events.next().await.expect("it ends in Done")? {
            return Ok(extraction.value);
        }
    }
}

/// The resident memory of this process, where Linux shows it.
fn resident_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "takes ten seconds"]
async fn every_extraction_ends_in_its_own_value_or_a_typed_error() {
    let counts: Arc<[AtomicU32]> = (0..EXTRACTIONS).map(|_| AtomicU32::new(0)).collect();
    let seen = counts.clone();
    let server = Server::with(move |request| answer(request, &seen)).forgetful();
    let limit = Duration::from_secs(1);
    let client = server.builder("openai:gpt-4o").idle_timeout(limit).request_timeout(limit);
    let client = client.build().unwrap();

    let spawn = |id| {
        let task = tokio::spawn(extract(client.clone(), id));
        async move { (id, tokio::time::timeout(Duration::from_secs(120), task).await) }
    };
    let mut results = stream::iter(0..EXTRACTIONS).map(spawn).buffer_unordered(AT_ONCE).enumerate();
    let (mut endings, mut memory) = (BTreeMap::<String, u32>::new(), Vec::new());
    while let Some((done, (id, result))) = results.next().await {
        let ending = match result.expect("it ends").expect("it does not panic") {
            Ok(value) => {
                assert_eq!(value, order(id));
                "value".into()
            }
            Err(error) => format!("{:?}", error.kind()),
        };
        *endings.entry(ending).or_default() += 1;
        if (done + 1).is_multiple_of(2000) {
            memory.extend(resident_kib());
        }
    }

    let requests = || counts.iter().map(|count| count.load(Relaxed));
    let (all, most) = (requests().sum::<u32>(), requests().max().unwrap());
    println!("{endings:?}\n{all} requests, at most {most} each\nKiB at every 2,000: {memory:?}");
    assert!(most <= MOST_REQUESTS);
    assert!(endings["value"] > EXTRACTIONS * 8 / 10);
    if let [_, settled, .., last] = memory[..] {
        assert!(last < settled + 4096, "memory grew");
    }
}
