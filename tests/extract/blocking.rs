use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Barrier};
use std::time::Duration;

use typed_llm::{ExtractErrorKind, StreamEvent, blocking};

use super::server::{Response, Server};
use super::*;

#[test]
fn the_blocking_client_mirrors_the_async_one() {
    let server = Server::with(|request| match request.is_stream() {
        true => Response::chat_stream(GOOD, 8),
        false => Response::chat(GOOD),
    });
    let client = blocking::Client::from(server.client("vllm:model"));
    assert_eq!(client.complete("text").unwrap().text(), GOOD);
    assert_eq!(client.extract::<Movie>("text").max_repairs(0).wait().unwrap(), inception());
    assert_eq!(
        client.extractor::<Movie>().run("text").detailed().wait().unwrap().usage.total(),
        15
    );

    let mut stream = client.extract::<Movie>("text").stream();
    assert!(matches!(stream.wait_next(), Some(Ok(StreamEvent::Partial(_)))));
    let last = blocking::iter(stream.snapshots()).last();
    assert!(matches!(last, Some(Ok(StreamEvent::Done(got))) if got.value == inception()));
}

#[tokio::test]
async fn waiting_inside_a_runtime_does_not_panic() {
    let client = blocking::Client::from(ScriptedModel::new().reply(GOOD).client());
    assert_eq!(client.extract::<Movie>("text").wait().unwrap(), inception());
}

#[test]
fn threads_share_a_client_with_each_other_and_with_async_code() {
    let server = Server::with(|request| {
        Response::chat(request.json()["messages"][0]["content"].as_str().unwrap())
    });
    let client = blocking::Client::from(server.client("vllm:model"));
    std::thread::scope(|scope| {
        for thread in 0..24 {
            let client = &client;
            scope.spawn(move || {
                for text in (0..10).map(|turn| format!("{thread}.{turn}")) {
                    assert_eq!(client.complete(&*text).unwrap().text(), text);
                }
            });
        }
    });
    // The client is also dropped there.
    tokio::runtime::Runtime::new().unwrap().block_on(async move {
        assert_eq!(typed_llm::Client::complete(&client, "async").await.unwrap().text(), "async");
    });
}

#[test]
fn a_connection_that_closed_between_calls_costs_no_retry() {
    let closed = Arc::new(Barrier::new(2));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let builder = typed_llm::Client::builder("vllm:model").max_retries(0);
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let client = blocking::Client::from(builder.base_url(url).build().unwrap());
    let turns = closed.clone();
    std::thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            let mut request = Vec::new();
            BufReader::new(&socket).read_until(b']', &mut request).unwrap();
            let body = r#"{"choices": [{"message": {"content": "yes"}, "finish_reason": "stop"}]}"#;
            write!(socket, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len())
                .unwrap();
            turns.wait();
            drop(socket);
            turns.wait();
        }
    });
    for _ in 0..20 {
        assert_eq!(client.complete("text").unwrap().text(), "yes");
        closed.wait();
        closed.wait();
    }
}

#[test]
fn a_timeout_ends_the_request() {
    let server = Server::with(|_| Response::stall());
    let client = blocking::Client::from(server.client("vllm:model"));
    let waited = client.extract::<Movie>("text").timeout(Duration::from_millis(300)).wait();
    assert_eq!(waited.unwrap_err().kind(), ExtractErrorKind::Timeout);
    let mut patience = (0..3000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
    assert!(patience.any(|_| server.hang_ups() == server.requests().len()));
}

#[test]
fn a_runtime_that_stands_still_holds_up_no_other() {
    let server = Server::with(|_| Response::chat(GOOD));
    let client = server.builder("vllm:model").max_retries(0).build().unwrap();
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let runtimes = [runtime(), runtime()];
    for runtime in runtimes.iter().cycle().take(4) {
        runtime.block_on(async {
            assert_eq!(client.extract::<Movie>("text").await.unwrap(), inception());
            assert_eq!(client.extract::<Movie>("text").wait().unwrap(), inception());
        });
    }
    let results = client.extractor::<Movie>().batch(["one", "two"]).wait();
    assert!(results.len() == 2 && results.iter().all(Result::is_ok));
}

#[test]
fn awaiting_with_no_runtime_is_an_error() {
    use futures_util::FutureExt;
    let server = Server::with(|_| Response::chat(GOOD));
    let client = server.client("vllm:model");
    let extraction = client.extract::<Movie>("text").detailed().now_or_never().unwrap();
    let reply = client.complete("text").now_or_never().unwrap();
    for error in [extraction.unwrap_err().to_string(), reply.unwrap_err().to_string()] {
        assert!(error.contains("no tokio runtime"), "{error}");
    }
}
