use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::time::{Instant, sleep, timeout};
use typed_llm::{
    Backend, Client, LlmOutput, ModelError, ModelErrorKind, Reply, ReplyFuture, Request, Strategy,
};

use crate::server::{Response, Server};

#[derive(Debug, PartialEq, LlmOutput)]
struct Number {
    n: u64,
}

/// Echoes its input as `n`, after that many seconds. "busy" is rate-limited the first time.
#[derive(Clone, Default)]
struct Echo {
    running: Arc<AtomicUsize>,
    most: Arc<AtomicUsize>,
    starts: Arc<Mutex<Vec<Instant>>>,
}

impl Backend for Echo {
    fn complete<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
        Box::pin(async move {
            let text = request.messages.last().unwrap().text().into_owned();
            self.starts.lock().unwrap().push(Instant::now());
            if text == "busy" && self.starts.lock().unwrap().len() == 1 {
                let error = ModelError::new(ModelErrorKind::RateLimit, "slow down");
                sleep(Duration::from_millis(1)).await;
                return Err(error.with_retry_after(Duration::from_secs(30)));
            }
            self.most.fetch_max(self.running.fetch_add(1, SeqCst) + 1, SeqCst);
            sleep(Duration::from_secs(text.parse().unwrap_or(0))).await;
            self.running.fetch_sub(1, SeqCst);
            Ok(Reply::from(format!(r#"{{"n": {}}}"#, text.replace("busy", "0"))))
        })
    }
}

impl Echo {
    fn extractor(&self) -> typed_llm::Extractor<'static, Number> {
        Client::from_backend(self.clone()).extractor().strategy(Strategy::Prompted).max_repairs(0)
    }
}

#[tokio::test(start_paused = true)]
async fn awaiting_gives_one_result_for_each_input_in_order() {
    let batch = Echo::default().extractor().batch(["9", "oops", "1"]);
    let results = tokio::spawn(async { batch.await }).await.unwrap();
    let numbers: Vec<_> = results.iter().map(|result| result.as_ref().ok().map(|v| v.n)).collect();
    assert_eq!(numbers, [Some(9), None, Some(1)]);
    assert!(Echo::default().extractor().batch([""; 0]).await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_slow_input_holds_up_only_its_own_slot() {
    let echo = Echo::default();
    let inputs = ["100", "1", "2", "3"].map(String::from);
    let batch = echo.extractor().batch(&inputs).concurrency(2).detailed();
    let order: Vec<_> =
        batch.map(|(index, result)| (index, result.unwrap().value.n)).collect().await;
    assert_eq!(order, [(1, 1), (2, 2), (3, 3), (0, 100)]);
    assert_eq!(echo.most.load(SeqCst), 2);
}

#[tokio::test(start_paused = true)]
async fn inputs_are_taken_only_as_the_eight_slots_come_free() {
    let (echo, taken) = (Echo::default(), AtomicUsize::new(0));
    let endless = std::iter::repeat("1").inspect(|_| _ = taken.fetch_add(1, SeqCst));
    let mut batch = echo.extractor().batch(endless);
    for finished in 0..50 {
        batch.next().await.unwrap().1.unwrap();
        assert_eq!(taken.load(SeqCst), finished + 8);
    }
    assert_eq!(echo.most.load(SeqCst), 8);
}

#[tokio::test(start_paused = true)]
async fn a_stream_of_inputs_may_pause_and_keeps_its_keys() {
    let slow = stream::iter([("a", "1"), ("b", "2")]).then(async |input| {
        sleep(Duration::from_secs(10)).await;
        input
    });
    let batch = Echo::default().extractor().batch_keyed(slow);
    let results: Vec<_> = batch.map(|(key, result)| (key, result.unwrap().n)).collect().await;
    assert_eq!(results, [("a", 1), ("b", 2)]);
}

#[tokio::test(start_paused = true)]
async fn one_rate_limit_pauses_every_slot() {
    let echo = Echo::default();
    let results = echo.extractor().batch(["busy", "1", "1", "1", "1"]).concurrency(2).await;
    assert!(results.iter().all(Result::is_ok));
    let starts = echo.starts.lock().unwrap();
    let before_the_pause_ended =
        starts.iter().filter(|&&at| at < starts[0] + Duration::from_secs(30));
    assert_eq!((before_the_pause_ended.count(), starts.len()), (2, 6));
}

#[tokio::test]
async fn over_http_a_429_is_retried_and_a_400_costs_one_result() {
    let count = AtomicUsize::new(0);
    let server = Server::with(move |request| match count.fetch_add(1, SeqCst) {
        0 => Response::error(429, "slow down").header("retry-after", "0"),
        _ if request.body.contains("poison") => Response::error(400, "no"),
        _ => Response::chat(r#"{"n": 1}"#),
    });
    let extractor = server.client("openai:gpt-5.5").extractor::<Number>();
    let inputs = (0..20).map(|n| if n == 13 { "poison" } else { "fine" });
    let results = timeout(Duration::from_secs(60), extractor.batch(inputs)).await.unwrap();
    let failed: Vec<_> = (0..20).filter(|&n| results[n].is_err()).collect();
    assert_eq!(failed, [13]);
}
